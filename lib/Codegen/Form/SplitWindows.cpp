//===- SplitWindows.cpp - Windows as several shorter ones -----------------===//
//
// A pool is separable: a window of 7x7x7 has 343 taps, and three windows of 7,
// one along each axis, have 21.
//
// Along one axis, a long window is built from shorter ones, each of which is
// four of the last. A window of 39 then takes 14 reads:
//
//   a[i] = x[i] + x[i + 1] + x[i + 2] + x[i + 3]           4 wide
//   b[i] = a[i] + a[i + 4] + a[i + 8] + a[i + 12]          16 wide
//   y[i] = b[i] + b[i + 16] + a[i + 32] + x[i + 36] + x[i + 37] + x[i + 38]
//
// A running sum would take fewer. But nothing is subtracted here, so this suits
// maxima too, and a NaN stays in the windows that hold it.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Nest.h"
#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Passes.h"

#include "mlir/Analysis/FlatLinearValueConstraints.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SPLITWINDOWSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Blocks pay from this many reads of each element on.
static constexpr int64_t kLongWindow = 12;

namespace {
/// How a pool goes over one dimension of its source.
struct Axis {
  /// The parallel loop that it moves with, or else the constant 0.
  AffineExpr output;
  TensorBuilder::Slide slide;
  Size before = 0, after = 0;
  bool isPlain = true;
};

class Pool {
public:
  Pool(TensorBuilder &b, linalg::LinalgOp op, Operation *combiner)
      : b(b), op(op), combiner(combiner) {}

  /// Returns null if `op` is no pool, or is best left as it is.
  Value split();

private:
  LogicalResult findAxes();
  void lookThroughLayout();
  bool canPadEachAxis(Value value) const;
  bool isLong(const Axis &axis) const;
  Value pad(Value tensor, ArrayRef<Axis> which);
  /// Takes in an element of the source, or a partial result.
  Value take(Value partial, Value element, bool isOfSource);
  Value reduce(Value tensor, const TensorBuilder::Slide &slide, bool isSource);
  Value reduceByBlocks(Value tensor, const TensorBuilder::Slide &slide,
                       bool isSource);

  TensorBuilder &b;
  linalg::LinalgOp op;
  Operation *combiner;
  OpOperand *input = nullptr;
  Value source, padding, neutral;
  SmallVector<Axis, 0> axes;
};
} // namespace

LogicalResult Pool::findAxes() {
  auto used =
      llvm::filter_to_vector(op.getDpsInputOperands(), [&](OpOperand *operand) {
        return op.payloadUsesValueFromOperand(operand);
      });
  if (used.size() != 1 || op.hasIndexSemantics() ||
      !isa<TensorType>(used.front()->get().getType()))
    return failure();
  input = used.front();
  source = input->get();

  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  SmallVector<utils::IteratorType> kinds = op.getIteratorTypesArray();
  llvm::SmallBitVector isSeen(sizes.size());
  AffineMap map = op.getMatchingIndexingMap(input);
  for (AffineExpr index : map.getResults()) {
    SmallVector<int64_t> slopes;
    if (failed(getFlattenedAffineExpr(index, map.getNumDims(),
                                      map.getNumSymbols(), &slopes)) ||
        slopes.size() != sizes.size() + 1 || slopes.pop_back_val() != 0)
      return failure();
    Axis axis{b.builder.getAffineConstantExpr(0), {0, 1, 1, 1, 1}};
    for (auto [loop, slope] : llvm::enumerate(slopes)) {
      if (slope == 0)
        continue;
      bool isTap = kinds[loop] == utils::IteratorType::reduction;
      if (slope < 0 || isSeen[loop] ||
          (isTap ? sizes[loop] < 1 || axis.slide.taps > 1
                 : isa<AffineDimExpr>(axis.output)))
        return failure();
      isSeen.set(loop);
      (isTap ? axis.slide.dilation : axis.slide.stride) = slope;
      if (isTap)
        axis.slide.taps = sizes[loop];
      else
        axis.output = b.builder.getAffineDimExpr(loop);
    }
    axis.isPlain = index == axis.output && isa<AffineDimExpr>(index);
    axes.push_back(axis);
  }
  return success(isSeen.all());
}

/// Whether padding the partial results is the same as padding the source.
bool Pool::canPadEachAxis(Value value) const {
  linalg::LinalgOp pool = op;
  if (!value || isDefinedIn(value, source.getDefiningOp()) ||
      !llvm::is_contained(combiner->getOperands(),
                          pool.getMatchingBlockArgument(input)))
    return false;
  if (isa<arith::AddFOp, arith::AddIOp, arith::XOrIOp>(combiner))
    return matchPattern(value, m_AnyZeroFloat()) ||
           matchPattern(value, m_Zero());
  return !isa<arith::MulFOp, arith::MulIOp>(combiner);
}

/// PyTorch pads, and then moves the channels last. Partial results do better in
/// the layout of the source, with each axis padded just before its turn.
void Pool::lookThroughLayout() {
  while (Operation *producer = source.getDefiningOp()) {
    auto padOp = dyn_cast<tensor::PadOp>(producer);
    if (auto transpose = dyn_cast<linalg::TransposeOp>(producer)) {
      SmallVector<Axis, 0> moved = axes;
      for (auto [axis, from] :
           llvm::zip_equal(moved, transpose.getPermutation()))
        axes[from] = axis;
    } else if (padOp && !padding &&
               canPadEachAxis(padOp.getConstantPaddingValue())) {
      padding = padOp.getConstantPaddingValue();
      for (auto [axis, before, after] : llvm::zip_equal(
               axes, padOp.getMixedLowPad(), padOp.getMixedHighPad()))
        std::tie(axis.before, axis.after) =
            std::pair(b.get(before), b.get(after));
    } else {
      return;
    }
    source = producer->getOperand(0);
  }
}

bool Pool::isLong(const Axis &axis) const {
  const TensorBuilder::Slide &slide = axis.slide;
  // A count of taps is constant away from the borders, and costs nothing there.
  constexpr int64_t kLongCount = 16;
  if (source.getDefiningOp<linalg::FillOp>() && slide.taps <= kLongCount)
    return false;
  int64_t windows = slide.taps / slide.stride;
  return isa<AffineDimExpr>(axis.output) &&
         std::min(windows, slide.outputs.getConstant().value_or(windows)) >=
             kLongWindow;
}

Value Pool::pad(Value tensor, ArrayRef<Axis> which) {
  Shape before(axes.size(), 0), after = before;
  bool isPadded = false;
  for (const Axis &axis : which) {
    before[axis.slide.dim] = axis.before;
    after[axis.slide.dim] = axis.after;
    isPadded |= !axis.before.is(0) || !axis.after.is(0);
  }
  return isPadded ? b.create<tensor::PadOp>(Type(), tensor, b.getMixed(before),
                                            b.getMixed(after), padding)
                  : tensor;
}

Value Pool::take(Value partial, Value element, bool isOfSource) {
  if (!isOfSource)
    return applyCombiner(b.builder, combiner, partial, element);
  // The other inputs give only the shape of the window.
  SmallVector<Value> arguments(op.getNumDpsInputs(), element);
  arguments.push_back(partial);
  return b.inlineBody(*op.getBlock(), arguments).front();
}

Value Pool::reduce(Value tensor, const TensorBuilder::Slide &slide,
                   bool isSource) {
  return b.reduceWindows(tensor, slide, neutral, [&](Value partial, Value x) {
    return take(partial, x, isSource);
  });
}

Value Pool::reduceByBlocks(Value tensor, const TensorBuilder::Slide &slide,
                           bool isSource) {
  Shape shape = b.getShape(tensor);
  int64_t radix = slide.taps < 16 ? 3 : 4;
  SmallVector<std::pair<Value, int64_t>> levels{{tensor, 1}};
  for (int64_t width = 1; slide.taps / width >= 2 * radix; width *= radix) {
    Size blocks =
        max(shape[slide.dim] - (width * radix - 1) * slide.dilation, 0);
    levels.emplace_back(
        reduce(levels.back().first,
               {slide.dim, blocks, radix, 1, width * slide.dilation},
               isSource && width == 1),
        width * radix);
  }
  shape[slide.dim] = slide.outputs;
  return b.generate(shape, neutral.getType(), [&](ArrayRef<Size> position) {
    Value result = neutral;
    int64_t done = 0;
    // The smallest blocks come last, so a ring keeps only a few of them.
    for (const auto &level : llvm::reverse(levels)) {
      int64_t width = level.second;
      int64_t count = (slide.taps - done) / width;
      result = b.fold(count, result, [&](Value partial, Size block) {
        Shape at(position);
        at[slide.dim] = at[slide.dim] * slide.stride +
                        (block * width + done) * slide.dilation;
        return take(partial, b.extract(level.first, at),
                    isSource && width == 1);
      });
      done += count * width;
    }
    return result;
  });
}

Value Pool::split() {
  if (failed(findAxes()))
    return nullptr;
  lookThroughLayout();
  Shape sizes = b.getLoopSizes(op);
  for (auto [dim, axis] : llvm::enumerate(axes)) {
    axis.slide.dim = dim;
    if (auto loop = dyn_cast<AffineDimExpr>(axis.output))
      axis.slide.outputs = sizes[loop.getPosition()];
  }
  auto hasTaps = [](const Axis &axis) { return axis.slide.taps > 1; };
  auto slides = [&](const Axis &axis) {
    return hasTaps(axis) && isa<AffineDimExpr>(axis.output);
  };
  if (llvm::none_of(axes, slides) ||
      (llvm::count_if(axes, hasTaps) == 1 &&
       llvm::none_of(axes, [&](const Axis &axis) { return isLong(axis); })))
    return nullptr;

  neutral = b.create<arith::ConstantOp>(getNeutralElement(combiner));
  Value partials =
      pad(source, llvm::filter_to_vector<0>(axes, std::mem_fn(&Axis::isPlain)));
  bool isSource = true;
  for (const Axis &axis : axes) {
    if (axis.isPlain)
      continue;
    partials = pad(partials, axis);
    partials = isLong(axis) ? reduceByBlocks(partials, axis.slide, isSource)
                            : reduce(partials, axis.slide, isSource);
    isSource = false;
  }
  return combinePartials(b, op, partials,
                         llvm::map_to_vector(axes, std::mem_fn(&Axis::output)));
}

namespace {
struct SplitWindows final : vox::impl::SplitWindowsPassBase<SplitWindows> {
  void runOnOperation() override {
    getOperation().walk([](linalg::LinalgOp op) {
      Operation *combiner = findCombiner(op);
      OpBuilder builder(op);
      TensorBuilder b(builder, op.getLoc());
      if (Value result = combiner ? Pool(b, op, combiner).split() : nullptr)
        b.replace(op, result);
    });
  }
};
} // namespace
