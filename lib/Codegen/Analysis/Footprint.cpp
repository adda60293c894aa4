//===- Footprint.cpp - What an access reads along one axis ----------------===//

#include "Codegen/Analysis/Footprint.h"

using namespace mlir;
using namespace mlir::vox;

Span Footprint::follow(function_ref<Span(unsigned)> getSpan) const {
  Span span = offsets;
  for (auto [dim, slope] : llvm::enumerate(slopes)) {
    if (slope == 0)
      continue;
    Span from = getSpan(dim);
    span.low = span.low + (slope > 0 ? from.low : from.high) * slope;
    span.high = span.high + (slope > 0 ? from.high : from.low) * slope;
  }
  return span;
}

std::optional<Footprint> vox::findFootprint(const Nest &reader,
                                            const Nest::Access &access,
                                            const Index &index) {
  ArrayRef<Nest::Variable> loops = access.loops;
  auto linear = reader.decompose(index, reader.getVariables(access));
  if (!linear || llvm::any_of(linear->first, [](int64_t slope) {
        return slope > kMaxSlope || slope < -kMaxSlope;
      }))
    return std::nullopt;

  ArrayRef<int64_t> slopes = linear->first;
  Footprint footprint{llvm::to_vector(slopes.take_front(reader.dims.size())),
                      {linear->second, linear->second}};
  for (auto [slope, loop] :
       llvm::zip_equal(slopes.drop_front(reader.dims.size()), loops)) {
    Index tripCount = loop.extent;
    // If the trip count varies with the position, take the most that it can be.
    if (slope != 0 && !reader.decompose(tripCount, {})) {
      int64_t most = reader.indices.getInterval(tripCount).high;
      if (most > kMaxSlope)
        return std::nullopt;
      tripCount = most;
    }
    Index &end = slope > 0 ? footprint.offsets.high : footprint.offsets.low;
    end = end + (tripCount - 1) * slope;
  }
  return footprint;
}
