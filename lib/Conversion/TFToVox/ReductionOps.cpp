//===- ReductionOps.cpp - Reductions and matrix products ------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Conversion/TFToVox/Scalar.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

namespace {
enum class Reduction : uint8_t { Sum, Mean, Product, Min, Max };
} // namespace

static Scalar getNeutral(Reduction kind, Scalar like) {
  if (kind == Reduction::Min || kind == Reduction::Max)
    return getExtreme(like, kind == Reduction::Min);
  return like.like(kind == Reduction::Product ? 1 : 0);
}

static Scalar apply(Reduction kind, Scalar x, Scalar y) {
  switch (kind) {
  case Reduction::Product:
    return x * y;
  case Reduction::Min:
    return min(x, y);
  case Reduction::Max:
    return max(x, y);
  default:
    return x + y;
  }
}

/// The type that keeps `count` elements of `type` from losing accuracy.
static Type getAccumulator(Importer &b, Reduction kind, Type type, Size count) {
  if (kind == Reduction::Mean && type.isInteger())
    return b.builder.getI64Type();
  bool isSum = kind == Reduction::Sum || kind == Reduction::Mean;
  if (isSum && isa<FloatType>(type) && !(count <= kMaxF32Terms).is(1))
    return b.builder.getF64Type();
  return widen(type);
}

/// Leaves a size of 1 along `axis`.
static void reduceAxis(Importer &b, Reduction kind, Tensor &tensor,
                       unsigned axis) {
  bool isUnsigned = b.isUnsigned(0);
  Size count = std::exchange(tensor.shape[axis], 1);
  Type type = getAccumulator(b, kind, tensor.getElement(), count);
  Value neutral = getNeutral(kind, {&b, b.zero(type), isUnsigned}).value;
  SmallVector<AffineExpr> position(
      b.builder.getMultiDimIdentityMap(tensor.getRank()).getResults());
  position[axis] = b.builder.getAffineDimExpr(tensor.getRank());
  tensor.value = b.combine(
      tensor.value, {position}, b.fill(tensor.shape, neutral), [&](ValueRange x) {
        Scalar next = convert({&b, x[0], isUnsigned}, type, isUnsigned);
        return apply(kind, {&b, x[1], isUnsigned}, next).value;
      });
}

static LogicalResult importReduction(Importer &b, Reduction kind,
                                     unsigned kinds) {
  Tensor tensor = b.operands[0];
  auto axes = b.getAxes(b.getConstants(1, "axis"), tensor.getRank());
  FailureOr<bool> keepsDims = b.getBool("keep_dims", false);
  if (failed(axes) || failed(keepsDims) || failed(b.requireKind(0, kinds)))
    return failure();

  // One axis at a time, from the outside in, leaves work for every lane.
  Shape shape;
  Size count = 1;
  for (auto [axis, isReduced] : llvm::enumerate(*axes)) {
    if (isReduced) {
      count = count * tensor.shape[axis];
      reduceAxis(b, kind, tensor, axis);
    }
    if (!isReduced || *keepsDims)
      shape.push_back(tensor.shape[axis]);
  }

  Type type = b.operands[0].getElement();
  bool isUnsigned = b.isUnsigned(0);
  if (kind == Reduction::Mean || tensor.getElement() != type)
    tensor.value = b.map(tensor.value, type, [&](Value element) {
      Scalar total{&b, element, isUnsigned};
      if (kind == Reduction::Mean)
        total = total / convert({&b, b.fromSize(count, b.builder.getI64Type()), false},
                                total.getType(), isUnsigned);
      return convert(total, type, isUnsigned).value;
    });
  return b.define(*keepsDims ? tensor.value : b.reshape(tensor.value, shape),
                  shape);
}

static LogicalResult importProduct(Importer &b, bool isBatched) {
  FailureOr<bool> flips[] = {b.getBool(isBatched ? "adj_x" : "transpose_a", false),
                             b.getBool(isBatched ? "adj_y" : "transpose_b", false)};
  if (failed(flips[0]) || failed(flips[1]) || failed(b.requireKind(0, Numbers)) ||
      failed(b.requireKind(1, Numbers)))
    return failure();
  SmallVector<Shape, 0> batches;
  SmallVector<std::pair<Size, Size>> matrices;
  for (auto [input, flip] : llvm::zip_equal(b.operands, flips)) {
    if (input.getRank() < 2 || (!isBatched && input.getRank() > 2))
      return b.error() << "needs matrices, but has " << input.value.getType();
    Shape &batch = batches.emplace_back(input.shape);
    Size columns = batch.pop_back_val(), rows = batch.pop_back_val();
    matrices.emplace_back(*flip ? columns : rows, *flip ? rows : columns);
  }
  FailureOr<Shape> shape = b.broadcastShapes(batches);
  if (failed(shape) ||
      failed(b.require(matrices[0].second == matrices[1].first,
                       "the inner sizes must be equal, but are {} and {}",
                       {matrices[0].second, matrices[1].first})))
    return failure();

  auto loop = [&](unsigned i) { return b.builder.getAffineDimExpr(shape->size() + i); };
  AffineExpr loops[][2] = {{loop(0), loop(2)}, {loop(2), loop(1)}};
  SmallVector<Value> sources(2);
  SmallVector<SmallVector<AffineExpr>> positions(2);
  for (int i : {0, 1}) {
    std::tie(sources[i], positions[i]) = b.broadcast(b.operands[i], *shape, 2);
    positions[i].append({loops[i][*flips[i]], loops[i][!*flips[i]]});
  }
  shape->append({matrices[0].first, matrices[1].second});

  Type type = b.getResultElement(), wide = widen(type);
  Value sums = b.combine(
      sources, positions, b.fill(*shape, b.zero(wide)), [&](ValueRange x) {
        auto read = [&](unsigned i) {
          Scalar factor = convert({&b, x[i], b.isUnsigned(i)}, wide, false);
          return isBatched && *flips[i] ? conjugate(factor) : factor;
        };
        Scalar first = read(0);
        return (Scalar{&b, x[2], false} + first * read(1)).value;
      });
  if (wide != type)
    sums = b.map(sums, type, [&](Value sum) {
      return convert({&b, sum, false}, type, false).value;
    });
  return b.define(sums, *shape);
}

void tf::addReductionRules(OpRules &rules) {
  auto reduction = [](Reduction kind, unsigned kinds) {
    return OpRule{2, [=](Importer &b) { return importReduction(b, kind, kinds); }};
  };
  auto product = [](bool isBatched) {
    return OpRule{2, [=](Importer &b) { return importProduct(b, isBatched); }};
  };
  rules.insert({
      {"Sum", reduction(Reduction::Sum, Numbers)},
      {"Mean", reduction(Reduction::Mean, Numbers)},
      {"Prod", reduction(Reduction::Product, Numbers)},
      {"Min", reduction(Reduction::Min, Reals)},
      {"Max", reduction(Reduction::Max, Reals)},
      {"All", reduction(Reduction::Min, Bools)},
      {"Any", reduction(Reduction::Max, Bools)},
      {"MatMul", product(false)},
      {"BatchMatMul", product(true)},
      {"BatchMatMulV2", product(true)},
      {"BatchMatMulV3", product(true)},
  });
}
