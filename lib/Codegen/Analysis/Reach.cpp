//===- Reach.cpp - What an access reads along one axis --------------------===//

#include "Codegen/Analysis/Reach.h"

using namespace mlir;
using namespace mlir::vox;

Span Reach::follow(function_ref<Span(unsigned)> getSpan) const {
  Span span = offsets;
  for (auto [dim, step] : llvm::enumerate(steps)) {
    if (step == 0)
      continue;
    Span from = getSpan(dim);
    span.low = span.low + (step > 0 ? from.low : from.high) * step;
    span.high = span.high + (step > 0 ? from.high : from.low) * step;
  }
  return span;
}

std::optional<Reach> vox::findReach(const Nest &reader,
                                    ArrayRef<Nest::Variable> loops,
                                    const Index &index) {
  SmallVector<Nest::Variable, 0> variables = reader.dims;
  llvm::append_range(variables, loops);
  auto linear = reader.decompose(index, variables);
  if (!linear || llvm::any_of(linear->first, [](int64_t step) {
        return step > kMaxStep || step < -kMaxStep;
      }))
    return std::nullopt;

  ArrayRef<int64_t> steps = linear->first;
  Reach reach{llvm::to_vector(steps.take_front(reader.dims.size())),
              {linear->second, linear->second}};
  for (auto [step, loop] :
       llvm::zip_equal(steps.drop_front(reader.dims.size()), loops)) {
    Index turns = loop.extent;
    if (step != 0 && !reader.decompose(turns, {})) {
      int64_t most = reader.indices.getInterval(turns).high;
      if (most > kMaxStep)
        return std::nullopt;
      turns = most;
    }
    Index &end = step > 0 ? reach.offsets.high : reach.offsets.low;
    end = end + (turns - 1) * step;
  }
  return reach;
}
