//===- BoxedStage.cpp - A box of a stage, and the buffers around it -------===//

#include "Codegen/Analysis/BoxedStage.h"

using namespace mlir;
using namespace mlir::vox;

Index BoxedStage::getAddress(const Nest::Access &access) const {
  Index address =
      buffers.at(access.source).getAddress(nest.indices, access.position);
  return known.empty() ? address : nest.indices.substitute(address, known);
}

Index BoxedStage::getResultAddress(Value result) const {
  return getAddress({nullptr, result, nest.getPosition(), {}, false});
}

BoxedStage BoxedStage::specialize(int64_t size) const {
  BoxedStage stage = *this;
  if (std::optional<Atom> atom = nest.dims.back().extent.getAtom())
    stage.known[*atom] = size;
  for (Index &index : llvm::concat<Index>(stage.box.low, stage.box.size))
    index = nest.indices.substitute(index, stage.known);
  return stage;
}
