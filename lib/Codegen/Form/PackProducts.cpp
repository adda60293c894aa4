//===- PackProducts.cpp - Contractions, with one factor in panels ---------===//
//
// The columns of the rhs are cut into panels, as wide as a block of registers.
// A panel's elements then lie in the order in which they are multiplied.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Index.h"
#include "Codegen/Analysis/Nest.h"
#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Form/Views.h"
#include "Codegen/Passes.h"
#include "Codegen/Schedule/Machine.h"
#include "Utils/Structured.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::vox {
#define GEN_PASS_DEF_PACKPRODUCTSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

using LoopList = SmallVector<unsigned>;

/// The elements of `shape`, at typical sizes.
static double estimateVolume(ArrayRef<int64_t> shape) {
  double volume = 1;
  for (int64_t size : shape)
    volume *= static_cast<double>(
        ShapedType::isDynamic(size) ? IndexContext::kTypicalSize : size);
  return volume;
}

/// Whether only a few elements of `tensor` are used, as of a diagonal. Those
/// are better computed where they are read.
static bool isBarelyRead(Value tensor, int depth = 0) {
  constexpr int kMaxDepth = 8;
  constexpr double kFew = 1.0 / 8;
  auto getVolume = [](Value of) {
    return estimateVolume(cast<ShapedType>(of.getType()).getShape());
  };
  return depth < kMaxDepth &&
         llvm::all_of(
             tensor.getUses(),
             [&](OpOperand &use) {
               Operation *user = use.getOwner();
               auto op = dyn_cast<linalg::LinalgOp>(user);
               if (isa<tensor::DimOp>(user))
                 return true;
               if (isa<tensor::CastOp>(user) ||
                   (op && op->getNumResults() == 1 &&
                    op.getNumReductionLoops() == 0 &&
                    op.getMatchingIndexingMap(&use).isIdentity()))
                 return isBarelyRead(user->getResult(0), depth + 1);
               if (isa<tensor::ExtractSliceOp>(user))
                 return getVolume(user->getResult(0)) <=
                            kFew * getVolume(tensor) &&
                        cast<ShapedType>(user->getResult(0).getType())
                                .hasStaticShape() ==
                            cast<ShapedType>(tensor.getType()).hasStaticShape();
               if (isa<tensor::ExtractOp>(user) &&
                   !user->getParentOfType<scf::ForOp>())
                 op = user->getParentOfType<linalg::LinalgOp>();
               return op && estimateVolume(op.getStaticLoopRanges()) <=
                                kFew * getVolume(tensor);
             });
}

namespace {
struct Multiplicand {
  bool has(unsigned loop) const { return map.isFunctionOfDim(loop); }
  /// The last of its dimensions that `loop` moves along, or -1.
  int64_t findDim(unsigned loop) const {
    int64_t dim = static_cast<int64_t>(map.getNumResults()) - 1;
    while (dim >= 0 && !map.getResult(dim).isFunctionOfDim(loop))
      --dim;
    return dim;
  }

  Value tensor;
  AffineMap map;
  /// What is applied to each element before it is multiplied, if anything.
  Operation *conversion = nullptr;
};

class Contraction {
public:
  /// Without a `cpu`, it is for a GPU.
  Contraction(TensorBuilder &b, linalg::LinalgOp op, const Cpu *cpu)
      : b(b), op(op), cpu(cpu), ranges(op.getStaticLoopRanges()) {}

  /// Fails unless `op` is a product that is worth blocks.
  LogicalResult match();
  Value build();

private:
  LogicalResult findFactors();
  LogicalResult sortLoops();
  double estimate(ArrayRef<unsigned> loops) const {
    return estimateVolume(
        llvm::map_to_vector(loops, [&](unsigned i) { return ranges[i]; }));
  }
  Shape getSizes(ArrayRef<unsigned> loops) const {
    return llvm::map_to_vector<5>(loops, [&](unsigned i) { return sizes[i]; });
  }
  Value convert(const Multiplicand &factor, Value element);
  bool isReadAcrossRows() const;
  Size isOffPadding(ArrayRef<Size> point);

  /// A factor as [outer..., panel, terms..., place in the panel].
  struct Panels {
    Value tensor;
    LoopList outer, across;
    int64_t width;
  };
  Panels pack(const Multiplicand &factor, ArrayRef<unsigned> across,
              int64_t width);
  Value read(const Panels &panels, ArrayRef<Size> point, Size index);
  Value finish(Value sums);

  TensorBuilder &b;
  linalg::LinalgOp op;
  const Cpu *cpu;
  SmallVector<int64_t> ranges;
  Shape sizes;
  arith::MulFOp multiply;
  Multiplicand lhs, rhs;
  /// In the order of the result: the loops that only the rhs has, and the rest.
  LoopList columns, others;
  /// The loops that are summed over, in the order of the lhs.
  LoopList terms;
};
} // namespace

LogicalResult Contraction::findFactors() {
  auto add = dyn_cast_if_present<arith::AddFOp>(findCombiner(op));
  if (!add || op.hasIndexSemantics())
    return failure();
  Value term = add->getOperand(add.getLhs() == op.getRegionOutputArgs()[0]);
  Value unwidened = getUnwidenedTerm(term);
  multiply = (unwidened ? unwidened : term).getDefiningOp<arith::MulFOp>();
  if (!multiply || !isa<Float32Type, Float64Type>(multiply.getType()))
    return failure();
  for (auto [factor, x] :
       {std::pair(&lhs, multiply.getLhs()), {&rhs, multiply.getRhs()}}) {
    factor->conversion = x.getDefiningOp<CastOpInterface>();
    auto element = dyn_cast<BlockArgument>(
        factor->conversion ? factor->conversion->getOperand(0) : x);
    if (!element || element.getOwner() != op.getBlock())
      return failure();
    OpOperand *input = op.getMatchingOpOperand(element);
    if (!isa<RankedTensorType>(input->get().getType()))
      return failure();
    factor->tensor = input->get();
    factor->map = op.getMatchingIndexingMap(input);
  }
  return success();
}

/// Fails unless the rhs is a matrix for each position of the batch.
LogicalResult Contraction::sortLoops() {
  columns.clear();
  others.clear();
  AffineMap output = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  for (unsigned dim : llvm::seq(output.getNumResults())) {
    unsigned loop = output.getDimPosition(dim);
    (rhs.has(loop) && !lhs.has(loop) ? columns : others).push_back(loop);
  }
  terms.clear();
  op.getReductionDims(terms);
  llvm::erase_if(terms, [&](unsigned loop) { return ranges[loop] == 1; });
  llvm::sort(terms, [&](unsigned x, unsigned y) {
    return std::pair(lhs.findDim(x), x) < std::pair(lhs.findDim(y), y);
  });
  return success(rhs.map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
                 estimate(columns) > 1 && !terms.empty() &&
                 llvm::all_of(terms, [&](unsigned loop) {
                   return lhs.has(loop) && rhs.has(loop);
                 }));
}

LogicalResult Contraction::match() {
  // Less than this isn't worth the calls, or the copy into panels.
  constexpr double kLeastPanel = 32, kLeastProduct = 4096, kLeastRows = 4;
  if (failed(findFactors()) || llvm::is_contained(ranges, 0) ||
      isBarelyRead(op->getResult(0)))
    return failure();
  // Vectors should go along the result's adjacent elements.
  auto endsInColumns = [&] {
    AffineMap output = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
    return columns.back() == output.getDimPosition(output.getNumResults() - 1);
  };
  if (bool fits = succeeded(sortLoops()); !fits || !endsInColumns()) {
    std::swap(lhs, rhs);
    if (failed(sortLoops())) {
      std::swap(lhs, rhs);
      if (failed(sortLoops()))
        return failure();
    }
  }
  double rows = estimate(llvm::filter_to_vector(
      others, [&](unsigned loop) { return !rhs.has(loop); }));
  double panel = estimate(columns) * estimate(terms);
  // A GPU's blocks share the results but not the terms, and have tall tiles.
  constexpr double kLeastTileRows = 16;
  if (!cpu &&
      (rows < kLeastTileRows || estimate(others) * estimate(columns) <
                                    Gpu::kProductDepth * estimate(terms)))
    return failure();
  bool isConstant = matchPattern(getReshapedSource(rhs.tensor), m_Constant());
  return success(panel >= kLeastPanel && rows * panel >= kLeastProduct &&
                 (rows >= kLeastRows || isConstant));
}

Value Contraction::convert(const Multiplicand &factor, Value element) {
  if (!factor.conversion)
    return element;
  Operation *copy = b.builder.clone(*factor.conversion);
  copy->setOperands(element);
  return copy->getResult(0);
}

/// Whether each term of the lhs is far from the last, as in a transposed
/// matrix. Such addresses compete for the same few places in a cache.
bool Contraction::isReadAcrossRows() const {
  constexpr double kFar = 128;
  ArrayRef<int64_t> shape = cast<ShapedType>(lhs.tensor.getType()).getShape();
  if (!lhs.map.isProjectedPermutation() ||
      estimateVolume(shape.drop_front(lhs.findDim(terms.back()) + 1)) < kFar)
    return false;
  unsigned last = lhs.map.getDimPosition(shape.size() - 1);
  return llvm::is_contained(others, last) && !rhs.has(last);
}

/// Whether the outermost of the terms reads anything but a plane of zeros that
/// pads the lhs. It is true if the planes are too small to be taken one by one.
Size Contraction::isOffPadding(ArrayRef<Size> point) {
  constexpr int64_t kLeastPlane = 96;
  auto pad = lhs.tensor.getDefiningOp<tensor::PadOp>();
  Value padding = pad ? pad.getConstantPaddingValue() : nullptr;
  int64_t dim = lhs.findDim(terms.front());
  if (!cpu || !padding || !matchPattern(padding, m_AnyZeroFloat()) ||
      terms.size() < 2 || lhs.findDim(terms[1]) == dim ||
      (isZeroInteger(pad.getMixedLowPad()[dim]) &&
       isZeroInteger(pad.getMixedHighPad()[dim])))
    return true;
  Size plane =
      product(getSizes(llvm::filter_to_vector(others, [&](unsigned loop) {
        return lhs.findDim(loop) > dim && !rhs.has(loop);
      })));
  if (plane.getConstant().value_or(0) < kLeastPlane)
    return true;
  Size index = b.apply(lhs.map, point)[dim] - b.get(pad.getMixedLowPad()[dim]);
  return (0 <= index) & (index < b.getShape(pad.getSource())[dim]);
}

Contraction::Panels Contraction::pack(const Multiplicand &factor,
                                      ArrayRef<unsigned> across,
                                      int64_t width) {
  LoopList outer = llvm::filter_to_vector(others, [&](unsigned loop) {
    return factor.has(loop) && !llvm::is_contained(across, loop);
  });
  Size length = product(getSizes(across));
  Shape shape = getSizes(outer);
  shape.push_back(ceilDiv(length, width));
  shape.append(getSizes(terms));
  shape.push_back(width);
  Value zero = b.zero(multiply.getType());
  Value tensor = b.generate(shape, zero.getType(), [&](ArrayRef<Size> at) {
    Shape point(sizes.size(), 0);
    for (unsigned loop : outer)
      point[loop] = at.consume_front();
    Size index = at.consume_front() * width + at.back();
    for (unsigned loop : terms)
      point[loop] = at.consume_front();
    auto readOne = [&] {
      for (auto [loop, place] : llvm::zip_equal(
               across, reshapePosition(b, index, Size(), getSizes(across))))
        point[loop] = place;
      return convert(factor,
                     b.extract(factor.tensor, b.apply(factor.map, point)));
    };
    return b.guard((length % width).is(0) ? true : index < length, readOne,
                   zero);
  });
  return {tensor, outer, LoopList(across), width};
}

Value Contraction::read(const Panels &panels, ArrayRef<Size> point,
                        Size index) {
  auto [panel, place] = b.divideUnsigned(index, panels.width);
  Shape at;
  for (unsigned loop : panels.outer)
    at.push_back(point[loop]);
  at.push_back(panel);
  for (unsigned loop : terms)
    at.push_back(point[loop]);
  at.push_back(place);
  return b.extract(panels.tensor, at);
}

/// Takes `sums`, with all their columns last, to the result's own order, and
/// adds what that started as.
Value Contraction::finish(Value sums) {
  LoopList order = others;
  order.append(columns);
  SmallVector<ReassociationIndices> groups(others.size() + 1);
  for (size_t dim : llvm::seq(order.size()))
    groups[std::min(dim, others.size())].push_back(static_cast<int64_t>(dim));
  Shape shape = getSizes(order);
  Type type = getElementTypeOrSelf(sums);
  if (columns.size() > 1)
    sums = b.expand(sums, RankedTensorType::get(getStaticShape(shape), type),
                    groups, shape);

  OpOperand *init = op.getDpsInitOperand(0);
  AffineMap output = op.getMatchingIndexingMap(init);
  auto position = llvm::map_to_vector(order, [&](unsigned loop) {
    return b.builder.getAffineDimExpr(
        *output.getResultPosition(b.builder.getAffineDimExpr(loop)));
  });
  auto fill = init->get().getDefiningOp<linalg::FillOp>();
  bool isZero =
      matchPattern(fill ? fill.value() : init->get(), m_AnyZeroFloat());
  if (isZero && position == b.getIdentity(sums))
    return sums;
  return b.combine(sums, {position}, init->get(), [&](ValueRange x) {
    return isZero ? x[0] : b.add(x[1], x[0]);
  });
}

Value Contraction::build() {
  sizes = b.getLoopSizes(op);
  Size length = product(getSizes(columns));
  int64_t most = length.getConstant().value_or(kMaxElements);
  Cpu::RegisterBlock block =
      cpu ? cpu->chooseRegisterBlock(
                multiply.getType().getIntOrFloatBitWidth() / 8, most)
          : Cpu::RegisterBlock{1, 1, Gpu::choosePanelWidth(most)};
  Panels panels = pack(rhs, columns, block.getWidth());
  std::optional<Panels> rowPanels;
  Value rows = lhs.tensor;
  if (cpu && isReadAcrossRows())
    rowPanels = pack(lhs, lhs.map.getDimPosition(lhs.map.getNumResults() - 1),
                     std::lcm(block.rows, 4));
  else if (lhs.conversion)
    rows = b.map(rows, multiply.getType(),
                 [&](Value x) { return convert(lhs, x); });

  Shape shape = getSizes(others);
  shape.push_back(length);
  Type type = getElementTypeOrSelf(op->getResult(0));
  return finish(b.generate(shape, type, [&](ArrayRef<Size> at) {
    Shape point(sizes.size(), 0);
    for (auto [loop, index] : llvm::zip(others, at))
      point[loop] = index;
    auto step = [&](ValueRange partial,
                    ArrayRef<Size> iteration) -> SmallVector<Value> {
      for (auto [loop, index] :
           llvm::zip_equal(llvm::drop_begin(terms), iteration))
        point[loop] = index;
      Value x = rowPanels
                    ? read(*rowPanels, point, point[rowPanels->across.front()])
                    : b.extract(rows, b.apply(lhs.map, point));
      Value term = b.create<arith::MulFOp>(x, read(panels, point, at.back()));
      return {b.add(partial.front(), b.convertTerm(term, type))};
    };
    return b.fold(sizes[terms.front()], b.zero(type),
                  [&](Value partial, Size i) {
                    point[terms.front()] = i;
                    auto addInner = [&] {
                      return b
                          .foldPositions(getSizes(ArrayRef(terms).drop_front()),
                                         partial, step)
                          .front();
                    };
                    return b.guard(isOffPadding(point), addInner, partial);
                  });
  }));
}

namespace {
struct PackProducts final : vox::impl::PackProductsPassBase<PackProducts> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<Cpu> machine = Cpu::describe(triple, cpu);
    if (!machine) {
      emitError(getOperation().getLoc(), toString(machine.takeError()));
      return signalPassFailure();
    }
    getOperation().walk([&](linalg::LinalgOp op) {
      OpBuilder builder(op);
      TensorBuilder b(builder, op.getLoc());
      if (Contraction contraction(b, op, isForGpu ? nullptr : &*machine);
          succeeded(contraction.match()))
        b.replace(op, contraction.build());
    });
  }
};
} // namespace
