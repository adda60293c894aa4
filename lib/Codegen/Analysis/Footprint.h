//===- Footprint.h - What an access reads along one axis ------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_FOOTPRINT_H
#define VOX_LIB_CODEGEN_ANALYSIS_FOOTPRINT_H

#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

/// Larger steps could overflow when they are multiplied along a chain.
constexpr int64_t kMaxSlope = int64_t{1} << 30;

/// From `low` to `high`, both included.
struct Span {
  Index low, high;
};

/// The indices along one axis that a position of the reader reads: a multiple
/// of each of its dimensions, plus `offsets`. A window of 3 with stride 2 and
/// one cell of padding has the step 2 and the offsets -1 to 1.
struct Footprint {
  /// What is read by all positions in the span `getSpan(dim)` of each
  /// dimension.
  Span follow(function_ref<Span(unsigned)> getSpan) const;

  SmallVector<int64_t> slopes;
  Span offsets;
};

/// Returns nothing unless `index` is linear in the dimensions of `reader` and
/// in `loops`, which stand around the access.
std::optional<Footprint> findFootprint(const Nest &reader,
                                       const Nest::Access &access,
                                       const Index &index);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_FOOTPRINT_H
