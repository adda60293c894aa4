//===- Partials.cpp - A stage of which only the total matters -------------===//

#include "Codegen/Analysis/Partials.h"
#include "Dialect/Kernel/Kernel.h"

using namespace mlir;
using namespace mlir::vox;

/// Looks through a loop and its guard for the op that takes in a term.
static std::optional<Partial> findPartial(Value result) {
  while (isa_and_present<scf::ForOp, scf::IfOp>(result.getDefiningOp()))
    result = result.getDefiningOp()->getRegion(0).front().back().getOperand(
        cast<OpResult>(result).getResultNumber());
  Operation *combiner = result.getDefiningOp();
  if (!combiner || combiner->getNumOperands() != 2 ||
      !arith::getNeutralElement(combiner))
    return std::nullopt;
  for (Value operand : combiner->getOperands())
    if (auto read = operand.getDefiningOp<tensor::ExtractOp>())
      return Partial{read.getTensor(), combiner};
  return std::nullopt;
}

SmallVector<Partial, 0> Partial::match(const Nest &nest) {
  if (!cast<kernel::StageOp>(nest.op).getPartial())
    return {};
  SmallVector<Partial, 0> partials;
  for (Value result : nest.getBody().back().getOperands()) {
    std::optional<Partial> partial = findPartial(result);
    if (!partial)
      return {};
    partials.push_back(*partial);
    auto terms = partial->terms.getDefiningOp<kernel::StageOp>();
    if (terms != partials.front().terms.getDefiningOp() ||
        terms.getShape().size() + 1 != nest.dims.size())
      return {};
  }
  return partials;
}
