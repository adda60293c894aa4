//===- StageReductions.cpp - Long reductions by parts ---------------------===//
//
// A sum over a whole volume is one long loop with one result, which gives
// threads nothing to share. So it is split into a stage of partial results, and
// one that combines them. That also gives vectors adjacent elements, and the
// stages before it a small step. The parts depend on the sizes alone, so the
// result has the same bits for any number of threads.
//
//   the sum of x[n, d, h, w, c] over    first sums over    and keeps
//   d, h, w, c                          w, c as one row    n, d, h
//   d, h, w, for many c                 w                  n, d, h, c
//   d, h, w, for few c                  h                  n, d, w, c
//   d, h and a few c                    h                  n, d, w, c
//
// The first of these reduces rows, with vectors along the terms. The others
// reduce columns, with vectors along what is kept.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Elements.h"
#include "Codegen/Analysis/Nest.h"
#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Form/Views.h"
#include "Codegen/Passes.h"

namespace mlir::vox {
#define GEN_PASS_DEF_STAGEREDUCTIONSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Fewer elements aren't worth a second stage.
static constexpr int64_t kSmall = 1 << 14;
/// A row that pays for the joining of its lanes, and a part of a very long one.
static constexpr int64_t kLongRow = 64, kRowBlock = 1 << 12;
/// A row that hides the cost of that joining, and the most that it grows to.
static constexpr int64_t kIdealRow = 1 << 10, kMaxRow = 1 << 16;
/// Fewer rows can't keep threads busy.
static constexpr int64_t kEnoughRows = 64;
/// The rows that are read side by side, and the columns that fill vectors.
static constexpr int64_t kColumnBlock = 32, kWideColumns = 16;

static bool isBroadcast(linalg::LinalgOp op, AffineMap map) {
  return llvm::any_of(
      llvm::enumerate(op.getStaticLoopRanges()), [&](auto loop) {
        return loop.value() != 1 && !map.isFunctionOfDim(loop.index());
      });
}

/// Whether `root` reads whole tensors through no window. Its rows then follow
/// each other in memory, and no tile has to cut between them.
static bool isPointwise(linalg::LinalgOp root) {
  constexpr size_t kMaxOps = 64;
  llvm::SetVector<Operation *> ops;
  ops.insert(root);
  for (size_t i = 0; i < ops.size(); ++i) {
    auto op = dyn_cast<linalg::LinalgOp>(ops[i]);
    if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(ops[i]))
      continue;
    if (!op || i == kMaxOps || op.hasIndexSemantics())
      return false;
    for (OpOperand *input : op.getDpsInputOperands()) {
      AffineMap map = op.getMatchingIndexingMap(input);
      if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
        return false;
      // What is broadcast is small, or has been waited for.
      Operation *producer = input->get().getDefiningOp();
      if (producer && !isBroadcast(op, map))
        ops.insert(producer);
    }
  }
  return true;
}

namespace {
class Reduction {
public:
  Reduction(TensorBuilder &b, linalg::LinalgOp op, Operation *combiner)
      : b(b), op(op), combiner(combiner) {}

  /// Returns null if `op` is best left as it is. `isFirst` unless it finishes
  /// the parts of another. Only `withBlocks` is a loop cut in two.
  Value split(bool isFirst, bool withBlocks);

private:
  LogicalResult findLoops();
  bool isReduced(unsigned loop) {
    return op.getIteratorTypesArray()[loop] == utils::IteratorType::reduction;
  }
  Shape getSizes(ArrayRef<unsigned> which) const {
    return llvm::map_to_vector<5>(which, [&](unsigned i) { return sizes[i]; });
  }
  /// The iterations of some loops together, or kMaxElements if that is dynamic.
  int64_t count(ArrayRef<unsigned> which) const;
  /// The innermost loops, as far as they are reduced.
  ArrayRef<unsigned> getRow();
  void planRows(bool isFirst, bool withBlocks);
  void planColumns(bool isFirst, bool withBlocks);
  Value reducePart(Shape point, Size whichBlock, Size whichWay);
  Value build();

  TensorBuilder &b;
  linalg::LinalgOp op;
  Operation *combiner;
  Shape sizes;
  /// Those with several iterations, in the order of the largest input's
  /// dimensions.
  SmallVector<unsigned> loops;
  bool endsInChannels = false;

  /// The loops of a part, of which the last `merged` are taken as one.
  SmallVector<unsigned> folded;
  size_t merged = 1;
  /// If not 0, a part has so many iterations of its first loop, `ways` apart.
  int64_t block = 0;
  Size ways = 1;
};
} // namespace

int64_t Reduction::count(ArrayRef<unsigned> which) const {
  int64_t tripCount = 1;
  for (unsigned loop : which)
    tripCount = static_cast<int64_t>(std::min<uint64_t>(
        llvm::SaturatingMultiply<uint64_t>(
            tripCount, sizes[loop].getConstant().value_or(kMaxElements)),
        kMaxElements));
  return tripCount;
}

/// Fails for a product of matrices, where no input has all the loops.
LogicalResult Reduction::findLoops() {
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  size_t needed = ranges.size() - llvm::count(ranges, 1);
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
      return failure();
    if (loops.size() == needed)
      continue;
    loops.clear();
    for (AffineExpr index : map.getResults()) {
      auto loop = dyn_cast<AffineDimExpr>(index);
      endsInChannels = loop && ranges[loop.getPosition()] != 1;
      if (endsInChannels)
        loops.push_back(loop.getPosition());
    }
    endsInChannels &= map.getNumResults() >= 4;
  }
  return success(needed > 0 && loops.size() == needed &&
                 !llvm::is_contained(ranges, 0));
}

ArrayRef<unsigned> Reduction::getRow() {
  ArrayRef<unsigned> row = loops;
  while (!llvm::all_of(row, [&](unsigned loop) { return isReduced(loop); }))
    row = row.drop_front();
  return row;
}

/// The innermost loops are reduced. A part takes as many of them as make a long
/// row, and a very long row is cut into blocks if there are few.
void Reduction::planRows(bool isFirst, bool withBlocks) {
  auto getMerged = [&] { return ArrayRef(loops).take_back(merged); };
  auto isBetterLonger = [&] {
    return withBlocks && count(getMerged()) < kIdealRow &&
           count(ArrayRef(loops).take_back(merged + 1)) <= kMaxRow &&
           count(ArrayRef(loops).drop_back(merged + 1)) >= kEnoughRows &&
           count(loops) < kMaxElements && isPointwise(op);
  };
  auto isShort = [&] {
    return !isFirst || count(getMerged()) < kLongRow || isBetterLonger() ||
           (merged == 1 && endsInChannels &&
            count(getMerged()) == kMaxElements);
  };
  while (merged < loops.size() && isReduced(loops.rbegin()[merged]) &&
         isShort())
    ++merged;
  for (auto [i, loop] : llvm::enumerate(loops))
    if (i + merged >= loops.size() || (!isFirst && isReduced(loop)))
      folded.push_back(loop);

  int64_t inner = count(getMerged().drop_front());
  if (withBlocks && count(ArrayRef(loops).drop_back(merged)) < kEnoughRows &&
      count(getMerged()) > 2 * kRowBlock && inner < kLongRow)
    block = floorToPowerOf2(kRowBlock / inner);
}

/// The innermost loops are kept. A part takes a few rows, which it reads side
/// by side.
void Reduction::planColumns(bool isFirst, bool withBlocks) {
  SmallVector<unsigned> reduced =
      llvm::filter_to_vector(ArrayRef(loops).drop_back(getRow().size()),
                             [&](unsigned loop) { return isReduced(loop); });
  if (count(reduced) <= 2 * kColumnBlock) {
    folded = reduced;
    return;
  }
  ArrayRef<unsigned> columns(llvm::find(loops, reduced.back()) + 1,
                             loops.end());
  // Vectors go on from a few columns into the next row, which has to be kept.
  bool isNarrow =
      count(columns) < kWideColumns || count(columns) == kMaxElements;
  if (isNarrow && reduced.size() > 1)
    reduced.pop_back();
  else if (isNarrow && withBlocks)
    ways = min(max(4 * kWideColumns / max(product(getSizes(columns)), 1), 1),
               kWideColumns);

  size_t taken = isFirst ? 1 : reduced.size();
  while (taken < reduced.size() &&
         count(ArrayRef(reduced).take_back(taken + 1)) <= 2 * kColumnBlock)
    ++taken;
  folded.assign(reduced.end() - taken, reduced.end());
  if (withBlocks && count(folded) > 2 * kColumnBlock)
    block = kColumnBlock;
}

Value Reduction::reducePart(Shape point, Size whichBlock, Size whichWay) {
  unsigned first = folded.front();
  Shape tripCounts = getSizes(folded);
  Size rows = ceilDiv(sizes[first], ways);
  if (block != 0)
    tripCounts.front() =
        (rows % block).is(0) ? block : min(rows - whichBlock * block, block);
  Shape row(ArrayRef(tripCounts).take_back(merged));
  tripCounts.pop_back_n(merged);
  tripCounts.push_back(product(row));

  Value neutral = b.create<arith::ConstantOp>(getNeutralElement(combiner));
  auto step = [&](ValueRange partial,
                  ArrayRef<Size> iteration) -> SmallVector<Value> {
    Shape at(iteration.drop_back());
    at.append(reshapePosition(b, iteration.back(), Size(), row));
    for (auto [loop, index] : llvm::zip_equal(folded, at))
      point[loop] = index;
    if (block != 0)
      point[first] = (whichBlock * block + point[first]) * ways + whichWay;
    Size isInside = (sizes[first] % ways).is(0) || ways.is(1)
                        ? true
                        : point[first] < sizes[first];
    return {b.guard(
        isInside, [&] { return applyBody(b, op, point, partial).front(); },
        partial.front())};
  };
  return b.foldPositions(tripCounts, neutral, step).front();
}

Value Reduction::build() {
  Shape shape;
  SmallVector<AffineExpr> position;
  unsigned nextLoop = op.getNumLoops();
  auto addDim = [&](Size size, std::optional<unsigned> kept) {
    shape.push_back(size);
    position.push_back(b.builder.getAffineDimExpr(kept ? *kept : nextLoop++));
  };
  for (unsigned loop : loops) {
    if (!llvm::is_contained(folded, loop))
      addDim(sizes[loop], isReduced(loop) ? std::nullopt : std::optional(loop));
    if (block != 0 && loop == folded.front())
      addDim(ceilDiv(ceilDiv(sizes[loop], ways), block), std::nullopt);
    if (!ways.is(1) && loop == folded.front())
      addDim(ways, std::nullopt);
  }
  auto computePart = [&](ArrayRef<Size> at) {
    Shape point(sizes.size(), 0);
    Size whichBlock = 0, whichWay = 0;
    for (unsigned loop : loops) {
      if (!llvm::is_contained(folded, loop))
        point[loop] = at.consume_front();
      if (block != 0 && loop == folded.front())
        whichBlock = at.consume_front();
      if (!ways.is(1) && loop == folded.front())
        whichWay = at.consume_front();
    }
    return reducePart(point, whichBlock, whichWay);
  };
  Value partials =
      b.generate(shape, combiner->getResult(0).getType(), computePart);
  return combinePartials(b, op, partials, position);
}

Value Reduction::split(bool isFirst, bool withBlocks) {
  if (failed(findLoops()))
    return nullptr;
  size_t reduced =
      llvm::count_if(loops, [&](unsigned loop) { return isReduced(loop); });
  if (reduced == 0)
    return nullptr;
  sizes = b.getLoopSizes(op);
  isFirst &= count(loops) > kSmall;
  // An op that uses its position is mostly the search for a bad offset among a
  // few strings, which isn't worth threads.
  withBlocks &= !op.hasIndexSemantics();
  // A row that fills no vector waits until the columns have been summed.
  ArrayRef<unsigned> row = getRow();
  bool isPostponed =
      count(loops) > kSmall && row.size() < reduced && count(row) < kLongRow;
  if (!row.empty() && !isPostponed)
    planRows(isFirst, isFirst && withBlocks);
  else if (count(loops) > kSmall)
    planColumns(isFirst, isFirst && withBlocks);
  bool isUnchanged =
      folded.empty() || (folded.size() == reduced && merged == 1 && block == 0);
  return isUnchanged ? nullptr : build();
}

namespace {
struct StageReductions final
    : vox::impl::StageReductionsPassBase<StageReductions> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](linalg::LinalgOp op) {
      for (bool isFirst = true; Operation *combiner = findCombiner(op);
           isFirst = false) {
        OpBuilder builder(op);
        TensorBuilder b(builder, op.getLoc());
        Value result = Reduction(b, op, combiner).split(isFirst, withBlocks);
        if (!result)
          return;
        b.replace(op, result);
        op = result.getDefiningOp<linalg::LinalgOp>();
      }
    });
  }
};
} // namespace
