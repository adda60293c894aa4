//===- SinkTransposes.cpp - Computing in the order that data is stored ----===//
//
// An array in Fortran order reaches a program as a row-major tensor behind a
// linalg.transpose. Computing on the transposed tensor would read memory
// against its grain. So each transposition is moved past its users:
//
//   pool(transpose(x))  ->  transpose(pool'(x))
//
// where pool' has its clauses permuted to match. Ops are visited in order, so a
// transposition travels on until it cancels another, meets an op that it can't
// pass, or reaches a result. There the caller can apply it for nothing, by
// permuting strides.
//
//===----------------------------------------------------------------------===//

#include "Arrays/ArrayBuilder.h"
#include "Conversion/Passes.h"
#include "vox/Dialect/Vox/IR/Vox.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SINKTRANSPOSESPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Place `i` of a stored tensor holds dimension `order[i]` of the tensor that
/// the program sees. For a matrix in Fortran order, that is [1, 0].
using Order = SmallVector<int64_t>;

static ArrayRef<int64_t> getSizes(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

/// Returns the order that sorts the dimensions that have a key. The others stay
/// in place: the keys [2, none, 0] give [2, 1, 0].
static Order sortByKeys(ArrayRef<std::optional<int64_t>> keys) {
  Order order = llvm::to_vector(llvm::seq<int64_t>(keys.size()));
  Order slots = llvm::filter_to_vector(
      order, [&](int64_t dim) { return keys[dim].has_value(); });
  Order sorted = slots;
  llvm::sort(sorted, [&](int64_t a, int64_t b) {
    return std::tie(keys[a], a) < std::tie(keys[b], b);
  });
  for (auto [slot, dim] : llvm::zip_equal(slots, sorted))
    order[slot] = dim;
  return order;
}

/// Nothing unless `tensor` is a transposition.
static std::optional<Order> getOrder(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::TransposeOp>();
  if (!op)
    return std::nullopt;
  return invertPermutationVector(op.getPermutation());
}

namespace {
/// A transposed tensor that a linalg op reads.
struct TransposedInput {
  /// For each loop, the place in storage of the dimension that it moves along.
  SmallVector<std::optional<int64_t>> places;
  /// How many of its dimensions have more than one element.
  int64_t dims = 0;

  void add(int64_t place, int64_t size, ArrayRef<unsigned> loops) {
    if (size == 1)
      return;
    ++dims;
    for (unsigned loop : loops)
      places[loop] = place;
  }
};

class Sinker {
public:
  explicit Sinker(OpBuilder &builder)
      : b(builder, ArrayBuilder::DynamicSizes::MustMatch) {}

  void visit(Operation *op);

private:
  Value transpose(Value tensor, ArrayRef<int64_t> permutation);
  /// `stored` is the result of `op` in `order`, and takes its place.
  void replace(Operation *op, Value stored, ArrayRef<int64_t> order);
  /// Makes `op` itself give its result in `order`.
  void retype(OpResult result, ArrayRef<int64_t> order);
  /// For an op that takes its first `count` operands in the same order.
  void permuteInPlace(Operation *op, unsigned count, ArrayRef<int64_t> order);

  void sink(linalg::GenericOp op);
  void sink(tensor::PadOp op, const Order &order);
  void sink(tensor::ExtractSliceOp op, const Order &order);
  void sink(tensor::ExpandShapeOp op, const Order &order);
  void sink(tensor::CollapseShapeOp op, const Order &order);
  template <typename Pool>
  void sinkPool(Pool op, const Order &order);

  ArrayBuilder b;
};
} // namespace

/// The result is as static as `tensor`, and no more, so that it fits its users.
Value Sinker::transpose(Value tensor, ArrayRef<int64_t> permutation) {
  auto type = cast<RankedTensorType>(tensor.getType());
  type = type.clone(applyPermutation(type.getShape(), permutation));
  if (auto op = tensor.getDefiningOp<linalg::TransposeOp>())
    return b.cast(transpose(op.getInput(),
                            applyPermutation(op.getPermutation(), permutation)),
                  type);
  if (isIdentityPermutation(permutation))
    return tensor;
  Shape shape = b.getShape(tensor);
  SmallVector<Value> dynamicSizes;
  for (auto [dim, size] : llvm::zip_equal(permutation, type.getShape()))
    if (ShapedType::isDynamic(size))
      dynamicSizes.push_back(b.getValue(shape[dim]));
  Value empty = b.create<tensor::EmptyOp>(type, dynamicSizes);
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return empty;
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>())
    return b.create<linalg::FillOp>(fill.value(), empty).getResult(0);
  return b.create<linalg::TransposeOp>(tensor, empty, permutation)
      ->getResult(0);
}

void Sinker::replace(Operation *op, Value stored, ArrayRef<int64_t> order) {
  b.replace(op, transpose(stored, invertPermutationVector(order)));
}

void Sinker::retype(OpResult result, ArrayRef<int64_t> order) {
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  auto type = cast<RankedTensorType>(result.getType());
  result.setType(type.clone(applyPermutation(type.getShape(), order)));
  b.builder.setInsertionPointAfterValue(result);
  Value seen = transpose(result, invertPermutationVector(order));
  for (OpOperand *use : uses)
    use->set(seen);
}

void Sinker::permuteInPlace(Operation *op, unsigned count,
                            ArrayRef<int64_t> order) {
  for (OpOperand &operand : op->getOpOperands().take_front(count))
    if (isa<TensorType>(operand.get().getType()))
      operand.set(transpose(operand.get(), order));
  for (OpResult result : op->getResults())
    retype(result, order);
}

/// The loops of `op` that `index`, a value in its body, depends on.
static SmallVector<unsigned> findLoops(linalg::GenericOp op, Value index) {
  BackwardSliceOptions options(
      [&](Operation *source) { return op->isProperAncestor(source); });
  options.inclusive = options.omitBlockArguments = true;
  llvm::SetVector<Operation *> sources;
  (void)getBackwardSlice(index, &sources, options);
  SmallVector<unsigned> loops;
  for (Operation *source : sources)
    if (auto loop = dyn_cast<linalg::IndexOp>(source))
      loops.push_back(loop.getDim());
  return loops;
}

/// Makes `op` read the stored tensors instead of their transpositions, through
/// `maps` and in its body. Returns the one with the most dimensions.
static TransposedInput readStored(linalg::GenericOp op,
                                  MutableArrayRef<AffineMap> maps) {
  TransposedInput largest;
  auto read = [&](OpOperand &operand, auto permute, auto getLoops) {
    std::optional<Order> order = getOrder(operand.get());
    if (!order)
      return;
    operand.set(operand.get().getDefiningOp<linalg::TransposeOp>().getInput());
    permute(*order);
    TransposedInput own{decltype(TransposedInput::places)(op.getNumLoops())};
    for (auto [place, size] : llvm::enumerate(getSizes(operand.get())))
      own.add(static_cast<int64_t>(place), size, getLoops(place));
    largest = own.dims > largest.dims ? own : largest;
  };

  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap &map = maps[input->getOperandNumber()];
    read(
        *input,
        [&](const Order &order) {
          map = map.getSubMap(llvm::to_vector_of<unsigned>(order));
        },
        [&](size_t place) {
          return llvm::filter_to_vector(
              llvm::seq(op.getNumLoops()), [&](unsigned loop) {
                return map.getResult(place).isFunctionOfDim(loop);
              });
        });
  }
  op.walk([&](tensor::ExtractOp extract) {
    read(
        extract.getTensorMutable(),
        [&](const Order &order) {
          extract.getIndicesMutable().assign(applyPermutation(
              llvm::to_vector_of<Value>(extract.getIndices()), order));
        },
        [&](size_t place) {
          return findLoops(op, extract.getIndices()[place]);
        });
  });
  return largest;
}

static bool takesTermsInAnyOrder(linalg::GenericOp op) {
  SmallVector<Operation *> combiners;
  return op.getNumDpsInits() == 1 &&
         matchReduction(op.getRegionOutputArgs(), 0, combiners) &&
         combiners.size() == 1 &&
         combiners.front()->hasTrait<OpTrait::IsCommutative>();
}

/// Reorders the loops, and the dimensions of the results, so that the input
/// with the most dimensions is read in the order of its memory.
void Sinker::sink(linalg::GenericOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  TransposedInput read = readStored(op, maps);
  auto outputs = MutableArrayRef(maps).take_back(op.getNumDpsInits());
  auto isPlain = [](AffineMap map) { return map.isProjectedPermutation(); };
  bool isNested =
      op.getBody()
          ->walk([](linalg::LinalgOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  if (read.dims < 2 || isNested || !llvm::all_of(outputs, isPlain)) {
    op.setIndexingMapsAttr(b.builder.getAffineMapArrayAttr(maps));
    return;
  }

  // Each kind of loop is sorted among its own. Reordering a reduction's loops
  // reorders its terms, which only a commutative combiner allows.
  auto sortKind = [&](utils::IteratorType kind) {
    auto keys = read.places;
    for (auto [key, own] : llvm::zip_equal(keys, op.getIteratorTypesArray()))
      key = own == kind ? key : std::nullopt;
    return sortByKeys(keys);
  };
  Order loops = sortKind(utils::IteratorType::parallel);
  if (takesTermsInAnyOrder(op))
    loops = applyPermutation(loops, sortKind(utils::IteratorType::reduction));
  Order newLoops = invertPermutationVector(loops);

  for (auto [map, init, result] :
       llvm::zip_equal(outputs, op.getDpsInitsMutable(), op->getResults())) {
    Order order = sortByKeys(llvm::map_to_vector(
        llvm::seq(map.getNumResults()), [&, map = map](unsigned dim) {
          return read.places[map.getDimPosition(dim)];
        }));
    map = map.getSubMap(llvm::to_vector_of<unsigned>(order));
    b.builder.setInsertionPoint(op);
    init.set(transpose(init.get(), order));
    retype(result, order);
  }
  for (AffineMap &map : maps)
    map = map.compose(AffineMap::getPermutationMap(newLoops, op.getContext()));
  op.setIndexingMapsAttr(b.builder.getAffineMapArrayAttr(maps));
  op.walk(
      [&](linalg::IndexOp index) { index.setDim(newLoops[index.getDim()]); });
}

void Sinker::sink(tensor::PadOp op, const Order &order) {
  Value padding = op.getConstantPaddingValue();
  if (!padding || padding.getParentBlock() == op.getBody())
    return;
  replace(op,
          b.create<tensor::PadOp>(Type(), transpose(op.getSource(), order),
                                  applyPermutation(op.getMixedLowPad(), order),
                                  applyPermutation(op.getMixedHighPad(), order),
                                  padding),
          order);
}

void Sinker::sink(tensor::ExtractSliceOp op, const Order &order) {
  if (op.getDroppedDims().any())
    return;
  replace(op,
          b.create<tensor::ExtractSliceOp>(
              transpose(op.getSource(), order),
              applyPermutation(op.getMixedOffsets(), order),
              applyPermutation(op.getMixedSizes(), order),
              applyPermutation(op.getMixedStrides(), order)),
          order);
}

/// Sizes of 1 stay in place, where a pool expects its batch and its channel.
void Sinker::sink(tensor::ExpandShapeOp op, const Order &order) {
  Shape sizes = b.get(op.getMixedOutputShape()), expanded;
  SmallVector<std::optional<int64_t>> places(sizes.size());
  SmallVector<ReassociationIndices> groups;
  SmallVector<int64_t> declared;
  for (const auto &group :
       applyPermutation(op.getReassociationIndices(), order)) {
    groups.emplace_back();
    for (int64_t dim : group) {
      auto place = static_cast<int64_t>(expanded.size());
      groups.back().push_back(place);
      expanded.push_back(sizes[dim]);
      declared.push_back(op.getResultType().getDimSize(dim));
      if (!sizes[dim].is(1))
        places[dim] = place;
    }
  }
  Value stored = b.expand(transpose(op.getSrc(), order),
                          op.getResultType().clone(declared), groups, expanded);
  Order own = sortByKeys(places);
  replace(op, b.reshape({stored, expanded}, applyPermutation(sizes, own)), own);
}

/// Only sizes of 1 may go.
void Sinker::sink(tensor::CollapseShapeOp op, const Order &order) {
  Array stored = b.toArray(transpose(op.getSrc(), order));
  Order placeOf = invertPermutationVector(order);
  Shape sizes;
  SmallVector<std::optional<int64_t>> places;
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    auto kept = llvm::filter_to_vector(
        group, [&](int64_t dim) { return !stored.shape[placeOf[dim]].is(1); });
    if (kept.size() > 1)
      return;
    places.push_back(kept.empty() ? std::nullopt
                                  : std::optional(placeOf[kept.front()]));
    sizes.push_back(kept.empty() ? 1 : stored.shape[placeOf[kept.front()]]);
  }
  Order own = sortByKeys(places);
  replace(op, b.reshape(stored, applyPermutation(sizes, own)), own);
}

/// The batch and the channel may trade places, as in Fortran's order.
template <typename Pool>
void Sinker::sinkPool(Pool op, const Order &order) {
  Order placeOf = invertPermutationVector(order);
  auto [batch, channel] = std::minmax(
      {placeOf[0], placeOf[op.getDataFormat() == DataFormat::NDHWC ? 4 : 1]});
  if (batch != 0 || (channel != 1 && channel != 4))
    return;
  op.setDataFormat(channel == 1 ? DataFormat::NCDHW : DataFormat::NDHWC);
  op.setKsize(applyPermutation(op.getKsize(), order));
  op.setStrides(applyPermutation(op.getStrides(), order));
  op.setDilations(applyPermutation(op.getDilations(), order));
  if (ArrayRef<int64_t> pairs = op.getExplicitPaddings(); !pairs.empty()) {
    SmallVector<int64_t> permuted;
    for (int64_t dim : order)
      llvm::append_range(permuted, pairs.slice(2 * dim, 2));
    op.setExplicitPaddings(permuted);
  }
  permuteInPlace(op, 1, order);
}

void Sinker::visit(Operation *op) {
  b.builder.setInsertionPoint(op);
  b.moveTo(op->getLoc(), "");
  if (!llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>) ||
      op->getNumResults() == 0)
    return;
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return sink(generic);

  bool takesAll =
      isa<tensor::ConcatOp>(op) || op->hasTrait<OpTrait::Elementwise>();
  std::optional<Order> found;
  for (Value operand :
       op->getOperands().take_front(takesAll ? op->getNumOperands() : 1))
    found = found ? found : getOrder(operand);
  if (!found)
    return;
  const Order &order = *found;
  Order placeOf = invertPermutationVector(order);
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::TransposeOp own) {
        b.replace(op, transpose(own.getInput(), own.getPermutation()));
      })
      .Case<tensor::PadOp, tensor::ExtractSliceOp, tensor::ExpandShapeOp,
            tensor::CollapseShapeOp>([&](auto own) { sink(own, order); })
      .Case<AvgPool3DOp, MaxPool3DOp>([&](auto own) { sinkPool(own, order); })
      .Case([&](tensor::ConcatOp own) {
        own.setDim(placeOf[own.getDim()]);
        permuteInPlace(op, op->getNumOperands(), order);
      })
      .Case([&](Correlate1DOp own) {
        own.setAxis(placeOf[own.getAxis()]);
        permuteInPlace(op, 1, order);
      })
      .Case([&](PadOp own) {
        own.setLow(applyPermutation(own.getLow(), order));
        own.setHigh(applyPermutation(own.getHigh(), order));
        permuteInPlace(op, 1, order);
      })
      .Default([&](Operation *) {
        if (takesAll ||
            isa<StopGradientOp, tensor::BitcastOp, tensor::CastOp>(op))
          permuteInPlace(op, op->getNumOperands(), order);
      });
}

namespace {
struct SinkTransposes final
    : vox::impl::SinkTransposesPassBase<SinkTransposes> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    Sinker sinker(rewriter);
    for (Block &block : getOperation())
      for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
        sinker.visit(op);
    (void)runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
