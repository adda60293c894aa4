//===- SlidingWindows.cpp - What a step can reuse of the last -------------===//
//
// The second half of bounds inference (Sweep.h). From what each part needs, it
// finds what is fresh in each step, and what a ring has to hold.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Sweep.h"

using namespace mlir;
using namespace mlir::vox;

using kernel::Storage;

/// What one step adds to the last must be a box. So a dimension slides only if
/// each stage has at most one axis that moves with it, and with nothing else.
void Sweep::findSlidingAxes() {
  auto getSlidingDims = [&](const Part &part) {
    llvm::SmallBitVector dims = stepped, seen(getRank());
    for (const Axis &axis : part.axes) {
      bool canSlide = getSingleDim(axis.slopes) &&
                      (axis.needed.high - axis.needed.low).getConstant() >= 0;
      for (auto [dim, slope] : llvm::enumerate(axis.slopes))
        if (slope != 0) {
          dims[dim] = dims[dim] && canSlide && !seen[dim];
          seen.set(dim);
        }
    }
    return dims;
  };
  llvm::SmallBitVector sliding = stepped;
  for (const Part &part : getMembers())
    sliding &= getSlidingDims(part);
  for (Part &part : parts) {
    llvm::SmallBitVector dims = sliding & getSlidingDims(part);
    for (Axis &axis : part.axes) {
      axis.held = axis.fresh = axis.needed;
      if (auto dim = getSingleDim(axis.slopes); dim && dims[*dim])
        axis.sliding = dim;
    }
  }
}

/// Finds what is held and fresh along the sliding axes. A part holds what the
/// fresh boxes of its readers read. Of that, the `slope` leading elements are
/// fresh, since the previous step held all the others.
void Sweep::inferHeld() {
  // Spans start out as their leading end, and each reader stretches them back.
  auto getTrailingEnd = [](const Axis &axis, auto &span) -> auto & {
    return axis.slopes[*axis.sliding] > 0 ? span.low : span.high;
  };
  for (Part &part : parts)
    for (Axis &axis : part.axes) {
      if (!axis.sliding)
        continue;
      bool isForward = axis.slopes[*axis.sliding] > 0;
      getTrailingEnd(axis, axis.held) =
          isForward ? axis.needed.high : axis.needed.low;
      if (part.isInMemory())
        axis.held = *unite(axis.held, axis.owned);
    }
  auto complete = [&](Part &part) {
    for (Axis &axis : part.axes) {
      if (!axis.sliding)
        continue;
      int64_t slope = axis.slopes[*axis.sliding];
      int64_t width = *(axis.held.high - axis.held.low + 1).getConstant();
      axis.fresh = axis.held;
      if (part.store != Storage::Step && width > std::abs(slope)) {
        Index &end = getTrailingEnd(axis, axis.fresh);
        end = end + (slope > 0 ? width - slope : -width - slope);
      }
    }
  };

  for (size_t i : llvm::reverse(llvm::seq(numMembers))) {
    complete(parts[i]);
    for (const StageGraph::Read &read : parts[i].node->reads)
      for (auto [footprint, axis] :
           llvm::zip_equal(read.axes, parts[positions.at(read.source)].axes))
        if (axis.sliding)
          axis.held =
              unite(axis.held, follow(parts[i], *footprint, &Axis::fresh))
                  .value_or(axis.needed);
  }
  llvm::for_each(llvm::drop_begin(parts, numMembers), complete);
}

int64_t Sweep::Axis::getWarmUp() const {
  if (!sliding)
    return 0;
  Index missing = needed.high - needed.low - (fresh.high - fresh.low);
  return llvm::divideCeilSigned(*missing.getConstant(),
                                std::abs(slopes[*sliding]));
}

int64_t Sweep::getWarmUp(unsigned dim) const {
  int64_t positions = 0;
  for (const Part &part : getMembers())
    for (const Axis &axis : part.axes)
      if (axis.sliding == dim)
        positions = std::max(positions, axis.getWarmUp());
  return positions;
}
