//===- SeparateTerms.cpp - Reductions that a march can end in -------------===//
//
// A GPU's thread blocks go over the terms of `sum(f(windows))`, and not over
// its few results. So the terms become a tensor of their own, which is never
// stored:
//
//   terms[n, d, h, w]       = f(windows)
//   partials[n, 0, 0, 0, p] = the sum of the p-th share of those  {vox.partial}
//   result[n]               = the sum over p
//
// If no march takes them in after all, a warp takes each share.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Nest.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Form/Views.h"
#include "Codegen/Passes.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SEPARATETERMSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// A slot is for a tile of so many terms, and one warp combines all slots.
static constexpr int64_t kTermsPerSlot = 1024, kMaxSlots = 1024;

static bool hasWindow(linalg::LinalgOp op) {
  return op.getNumReductionLoops() == 1 &&
         llvm::any_of(op.getIndexingMapsArray(), [](AffineMap map) {
           return !map.isProjectedPermutation(/*allowZeroInResults=*/true);
         });
}

/// Whether `root` is a formula of windows, with no other reduction between.
static bool followsWindows(linalg::LinalgOp root) {
  constexpr size_t kMaxOps = 256;
  llvm::SetVector<Operation *> ops;
  ops.insert(root);
  for (size_t i = 0; i < std::min(ops.size(), kMaxOps); ++i) {
    auto op = dyn_cast<linalg::LinalgOp>(ops[i]);
    if (op && hasWindow(op))
      return true;
    if (op && op != root && op.getNumReductionLoops() > 0)
      continue;
    for (Value operand : ops[i]->getOperands())
      // A table of divisors is made of windows too.
      if (auto type = dyn_cast<RankedTensorType>(operand.getType());
          type && type.getRank() > 1 && operand.getDefiningOp())
        ops.insert(operand.getDefiningOp());
  }
  return false;
}

/// Returns the loops of `op` in the order of its input, if it suits a march.
static SmallVector<unsigned> findLoops(linalg::LinalgOp op) {
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  llvm::erase_if(reduced, [&](unsigned loop) { return ranges[loop] == 1; });
  double terms = 1;
  for (unsigned loop : reduced)
    terms *= static_cast<double>(ShapedType::isDynamic(ranges[loop])
                                     ? IndexContext::kTypicalSize
                                     : ranges[loop]);
  if (reduced.size() < 2 || terms < kTermsPerSlot || op.hasIndexSemantics() ||
      op.getNumDpsInputs() == 0 || llvm::is_contained(ranges, 0))
    return {};
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInputOperand(0));
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return {};
  SmallVector<unsigned> loops;
  for (AffineExpr index : map.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      loops.push_back(loop.getPosition());
  for (auto [loop, range] : llvm::enumerate(ranges))
    if (range != 1 && !map.isFunctionOfDim(loop))
      return {};
  return followsWindows(op) ? loops : SmallVector<unsigned>();
}

static Value separate(TensorBuilder &b, linalg::LinalgOp op,
                      Operation *combiner, ArrayRef<unsigned> loops) {
  Shape sizes = b.getLoopSizes(op), shape, kept, reduced;
  SmallVector<AffineExpr> position;
  for (unsigned loop : loops) {
    bool isReduced =
        op.getIteratorTypesArray()[loop] == utils::IteratorType::reduction;
    shape.push_back(sizes[loop]);
    kept.push_back(isReduced ? 1 : sizes[loop]);
    reduced.push_back(isReduced ? sizes[loop] : 1);
    position.push_back(isReduced ? b.builder.getAffineConstantExpr(0)
                                 : b.builder.getAffineDimExpr(loop));
  }
  Type type = combiner->getResult(0).getType();
  Value neutral = b.create<arith::ConstantOp>(getNeutralElement(combiner));
  Value terms = b.generate(shape, type, [&](ArrayRef<Size> at) {
    Shape point(sizes.size(), 0);
    for (auto [loop, index] : llvm::zip_equal(loops, at))
      point[loop] = index;
    return applyBody(b, op, point, neutral).front();
  });

  Size count = product(reduced);
  Size slots = min(ceilDiv(count, kTermsPerSlot), kMaxSlots);
  kept.push_back(slots);
  position.push_back(b.builder.getAffineDimExpr(op.getNumLoops()));
  Size tripCount = ceilDiv(count, max(slots, 1));
  Value partials = b.generate(kept, type, [&](ArrayRef<Size> at) {
    return b.fold(tripCount, neutral, [&](Value partial, Size iteration) {
      Size i = at.back() * tripCount + iteration;
      auto addTerm = [&] {
        Shape point = reshapePosition(b, i, Size(), reduced);
        for (auto [index, own, size] : llvm::zip(point, at, kept))
          index = size.is(1) ? index : own;
        return applyCombiner(b.builder, combiner, partial,
                             b.extract(terms, point));
      };
      return b.guard(i < count, addTerm, partial);
    });
  });
  markAsGather(terms);
  markAsGather(partials).getDefiningOp()->setAttr(kPartialAttr,
                                                  b.builder.getUnitAttr());
  return combinePartials(b, op, partials, position);
}

namespace {
struct SeparateTerms final : vox::impl::SeparateTermsPassBase<SeparateTerms> {
  void runOnOperation() override {
    getOperation().walk([&](linalg::LinalgOp op) {
      Operation *combiner = findCombiner(op);
      SmallVector<unsigned> loops =
          combiner ? findLoops(op) : SmallVector<unsigned>();
      if (loops.empty())
        return;
      OpBuilder builder(op);
      TensorBuilder b(builder, op.getLoc());
      b.replace(op, separate(b, op, combiner, loops));
    });
  }
};
} // namespace
