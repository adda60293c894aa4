//===- LayoutOps.cpp - Ops that rearrange, join and pad -------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Conversion/VoxToLinalg/Adjoints.h"
#include "Conversion/VoxToLinalg/Lowerings.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importTranspose(Importer &b) {
  const Array &input = b.operands[0];
  auto order = b.getConstants(1, "perm");
  if (failed(order))
    return failure();
  for (int64_t &axis : *order)
    axis += axis < 0 ? input.getRank() : 0;
  if (order->size() != input.shape.size() || !isPermutationVector(*order))
    return b.error() << "perm must order " << input.getRank()
                     << " dimensions, but is [" << ArrayRef(*order) << "]";
  return b.define(b.transpose(input, *order));
}

static LogicalResult importConcat(Importer &b) {
  ArrayRef<Array> inputs = ArrayRef(b.operands).drop_back();
  auto axis =
      b.getAxis(b.getConstant(inputs.size(), "axis"), inputs.front().getRank());
  if (failed(axis) || failed(b.requireOneType(0, inputs.size())))
    return failure();
  return b.define(b.concatenate(inputs, *axis));
}

static LogicalResult importPack(Importer &b) {
  auto axis = b.getAxis(b.getInt("axis", 0), b.operands[0].getRank() + 1);
  if (failed(axis) || failed(b.requireOneType(0, b.operands.size())))
    return failure();
  return b.define(b.stack(b.operands, *axis));
}

/// Reads `pairs` pairs of what comes before and after a dimension.
static FailureOr<Shape> getPairs(Importer &b, unsigned operand, size_t pairs,
                                 StringRef name) {
  FailureOr<Shape> amounts = b.getSizes(operand, name);
  if (succeeded(amounts) && amounts->size() != 2 * pairs)
    return b.error() << name << " must have " << pairs << " pairs, but has "
                     << amounts->size() << " values";
  return amounts;
}

static LogicalResult importPad(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<Shape> amounts = getPairs(b, 1, input.getRank(), "paddings");
  FailureOr<Value> fill = b.operands.size() > 2
                              ? b.getScalar(2, input.getElement(), "the value")
                              : b.zero(input.getElement());
  if (failed(amounts) || failed(fill))
    return failure();
  return b.define(b.padWithConstant(input, *amounts, *fill));
}

/// How a MirrorPad continues each dimension. Its gradient has the padded sizes.
static FailureOr<SmallVector<Border, 0>> getBorders(Importer &b,
                                                    bool isPadded) {
  const Array &input = b.operands[0];
  FailureOr<PadMode> mode = b.getEnum<PadMode>("mode", std::nullopt);
  FailureOr<Shape> amounts = getPairs(b, 1, input.getRank(), "paddings");
  if (failed(mode) || failed(amounts))
    return failure();
  SmallVector<Border, 0> borders;
  for (auto [dim, size] : llvm::enumerate(input.shape)) {
    Border &border = borders.emplace_back((*amounts)[2 * dim],
                                          (*amounts)[2 * dim + 1], *mode, size);
    if (isPadded)
      border.size = size - border.low - border.high;
    if (failed(border.verify(b, dim)))
      return failure();
  }
  return borders;
}

static LogicalResult importMirrorPad(Importer &b) {
  const Array &input = b.operands[0];
  auto borders = getBorders(b, /*isPadded=*/false);
  if (failed(borders))
    return failure();
  SmallVector<int64_t> low, high;
  Shape shape;
  for (const Border &border : *borders) {
    low.push_back(border.low.getStatic());
    high.push_back(border.high.getStatic());
    shape.push_back(border.getPaddedSize());
  }
  if (shape.empty())
    return b.define(input);
  // vox.pad takes only constants, but a volume may be padded to a multiple.
  if (ShapedType::isDynamicShape(low) || ShapedType::isDynamicShape(high))
    return failed(b.requireValidShape(shape))
               ? failure()
               : b.define(padWithBorders(b, input.value, *borders), shape);
  return b.define(createVoxOp(b, vox::PadOp::getOperationName(), input.value,
                              {{"low", b.builder.getDenseI64ArrayAttr(low)},
                               {"high", b.builder.getDenseI64ArrayAttr(high)},
                               {"mode", b.getEnumAttr(borders->front().mode)}},
                              {nullptr, shape}, input.getRank()));
}

static LogicalResult importMirrorPadGrad(Importer &b) {
  auto borders = getBorders(b, /*isPadded=*/true);
  if (failed(borders) || failed(b.requireKind(0, Floats)))
    return failure();
  Array g = b.operands[0];
  for (auto [dim, border] : llvm::enumerate(*borders)) {
    g.value = unpad(b, g.value, dim, border);
    g.shape[dim] = border.size;
  }
  return b.define(g.value, g.shape);
}

namespace {
/// tf.nn.convolution dilates by moving the phases of each axis into the batch.
/// For one axis, [N, quotients, phases, C] becomes [phases, N, quotients, C].
struct Phases {
  static FailureOr<Phases> read(Importer &b, StringRef pairsName) {
    auto counts = b.getConstants(1, "block_shape");
    if (failed(counts))
      return failure();
    size_t rank = b.operands[0].shape.size(), axes = counts->size();
    if (axes >= rank || llvm::any_of(*counts, [](int64_t n) { return n < 1; }))
      return b.error() << "block_shape must have under " << rank
                       << " positive values, but is [" << ArrayRef(*counts)
                       << "]";
    FailureOr<Shape> pairs = getPairs(b, 2, axes, pairsName);
    Phases phases{llvm::to_vector_of<Size, 5>(*counts), {}, {}};
    if (failed(pairs) || failed(b.requireValidShape(phases.counts)))
      return failure();
    phases.pairs.assign(2 * rank, 0);
    llvm::copy(*pairs, phases.pairs.begin() + 2);
    for (int64_t first : {2, 1}) {
      for (int64_t axis : llvm::seq<int64_t>(axes))
        phases.order.push_back(first + 2 * axis);
      if (first == 2)
        phases.order.push_back(0);
    }
    llvm::append_range(phases.order,
                       llvm::seq<int64_t>(1 + 2 * axes, rank + axes));
    return phases;
  }

  Shape counts, pairs;
  SmallVector<int64_t> order;
};
} // namespace

static LogicalResult importSpaceToBatch(Importer &b) {
  FailureOr<Phases> phases = Phases::read(b, "paddings");
  if (failed(phases))
    return failure();
  FailureOr<Array> input = b.padWithConstant(
      b.operands[0], phases->pairs, b.zero(b.operands[0].getElement()));
  if (failed(input))
    return failure();
  Shape shape = input->shape, split{shape.front()};
  for (auto [size, count] :
       llvm::zip(llvm::drop_begin(shape), phases->counts)) {
    if (failed(b.require(size % count == 0,
                         "a block of {} must divide the padded size {}",
                         {count, size})))
      return failure();
    size = size / count;
    split.append({size, count});
  }
  llvm::append_range(split, llvm::drop_begin(shape, 1 + phases->counts.size()));
  shape.front() = shape.front() * product(phases->counts);
  Array moved = b.transpose({b.reshape(*input, split), split}, phases->order);
  return b.define(b.reshape(moved, shape), shape);
}

static LogicalResult importBatchToSpace(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<Phases> phases = Phases::read(b, "crops");
  if (failed(phases))
    return failure();
  Shape shape = input.shape, split = phases->counts;
  Size blocks = product(phases->counts);
  if (failed(b.require(shape.front() % blocks == 0,
                       "the {} blocks must divide the batch of {}",
                       {blocks, shape.front()})))
    return failure();
  shape.front() = b.divideExactly(shape.front(), blocks);
  split.append(shape);
  for (auto [size, count] : llvm::zip(llvm::drop_begin(shape), phases->counts))
    size = size * count;
  Array moved = b.transpose({b.reshape(input, split), split},
                            invertPermutationVector(phases->order));
  Array whole{b.reshape(moved, shape), shape};
  Slice slice(whole);
  for (auto [dim, offset, size] : llvm::enumerate(slice.offsets, slice.sizes)) {
    Size low = phases->pairs[2 * dim], high = phases->pairs[2 * dim + 1];
    if (low.is(0) && high.is(0))
      continue;
    if (failed(b.require(
            (0 <= min(low, high)) & (low <= size) & (high <= size - low),
            "can't crop {} and {} from a size of {}", {low, high, size})))
      return failure();
    offset = low;
    size = size - low - high;
  }
  return b.define(slice.build(b, slice.sizes));
}

static LogicalResult importReverse(Importer &b) {
  const Array &input = b.operands[0];
  auto axes = b.getAxes(b.getConstants(1, "axis"), input.getRank());
  return failed(axes) ? failure() : b.define(b.flip(input, *axes));
}

static LogicalResult importTile(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<Shape> multiples = b.getSizes(1, "multiples");
  if (failed(multiples))
    return failure();
  if (multiples->size() != input.shape.size())
    return b.error() << "multiples must have " << input.getRank()
                     << " values, but has " << multiples->size();
  Shape split, shape;
  for (auto [count, size] : llvm::zip_equal(*multiples, input.shape)) {
    split.append({count, size});
    shape.push_back(count * size);
  }
  if (failed(b.requireValidShape(split)))
    return failure();
  // The gradient of a sum is spelled so. A broadcast needs no division.
  if (llvm::all_of(llvm::zip_equal(*multiples, input.shape), [](auto sizes) {
        return std::get<0>(sizes).is(1) || std::get<1>(sizes).is(1);
      }))
    return b.define(b.broadcastTo(input, shape));
  Value copies = b.generate(split, input.getElement(), [&](ArrayRef<Size> at) {
    Shape source;
    for (size_t dim : llvm::seq(shape.size()))
      source.push_back(at[2 * dim + 1]);
    return b.extract(input.value, source);
  });
  return b.define(b.reshape(copies, shape), shape);
}

static LogicalResult importBroadcastTo(Importer &b) {
  FailureOr<Shape> shape = b.getSizes(1, "shape");
  return failed(shape) ? failure()
                       : b.define(b.broadcastTo(b.operands[0], *shape));
}

void tf::addLayoutRules(OpRules &rules) {
  rules.insert({
      {"Transpose", {2, importTranspose}},
      {"ConcatV2", {2, importConcat, OpRule::Variadic}},
      {"Pack", {1, importPack, OpRule::Variadic}},
      {"Pad", {2, importPad}},
      {"PadV2", {3, importPad}},
      {"MirrorPad", {2, importMirrorPad}},
      {"MirrorPadGrad", {2, importMirrorPadGrad}},
      {"SpaceToBatchND", {3, importSpaceToBatch}},
      {"BatchToSpaceND", {3, importBatchToSpace}},
      {"ReverseV2", {2, importReverse}},
      {"Tile", {2, importTile}},
      {"BroadcastTo", {2, importBroadcastTo}},
  });
}
