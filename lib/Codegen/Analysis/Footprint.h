//===- Footprint.h - What an access reads along one axis ------------------===//
//
// This is the one fact about an access that bounds inference needs. For
//
//   y[i] = the sum of x[2 * i + k - 1] over k from 0 to 2
//
// the footprint along the axis of `x` has the slope 2 and the offsets -1 to 1.
// So the positions 4 to 7 of `y` read 2 * 4 - 1 to 2 * 7 + 1 of `x`. Guards are
// ignored, so a footprint may reach past the ends of its source, and its users
// clip it.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_FOOTPRINT_H
#define VOX_LIB_CODEGEN_ANALYSIS_FOOTPRINT_H

#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

/// Larger slopes could overflow when they are multiplied along a chain of
/// stages.
constexpr int64_t kMaxSlope = int64_t{1} << 30;

/// From `low` to `high`, both included.
struct Span {
  Index low, high;
};

/// The indices along one axis that a position of the reader reads: the sum of
/// each dimension times its slope, plus any of `offsets`.
struct Footprint {
  /// What is read by all positions in the span `getSpan(dim)` of each
  /// dimension.
  Span follow(function_ref<Span(unsigned)> getSpan) const;

  SmallVector<int64_t> slopes;
  Span offsets;
};

/// The footprint of `index`, which is one of the indices of `access`. Returns
/// nothing unless it is linear in the dimensions of `reader` and in the loops
/// around the access.
std::optional<Footprint> findFootprint(const Nest &reader,
                                       const Nest::Access &access,
                                       const Index &index);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_FOOTPRINT_H
