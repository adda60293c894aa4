//===- PlannedStage.cpp - A stage as it will be emitted -------------------===//

#include "Codegen/Schedule/PlannedStage.h"

using namespace mlir;
using namespace mlir::vox;

BoxedStage vox::getPlannedStage(const Sweep::Part &part, const Indices &step,
                                const Buffers &buffers) {
  Box box;
  for (auto [axis, extent] : llvm::zip_equal(part.axes, part.node->extents)) {
    box.low.push_back(0);
    box.size.push_back(axis.count(axis.fresh, step));
    // The ends of the stage clip such a box, so its size isn't always that of
    // the scratch, and a run can't go on past it.
    Index &size = box.size.back();
    if (axis.moves() && size != 1 && part.hasScratch())
      size = part.node->nest->indices.createVariable(
          {1, std::max<int64_t>(
                  size.getConstant().value_or(Interval::kInfinity), 2)});
  }
  return {*part.node->nest, box, buffers};
}

Buffers vox::getPlannedMemory(IndexContext &indices, const Sweep &sweep) {
  Buffers buffers;
  for (const Sweep::Part &part : sweep.parts)
    for (Value value : part.node->values) {
      Buffer buffer = Buffer::getRowMajor(part.node->extents);
      auto type = dyn_cast<MemRefType>(value.getType());
      if (type && !type.getLayout().isIdentity())
        for (auto [stride, given] :
             llvm::zip_equal(buffer.strides, type.getStridesAndOffset().first))
          stride =
              ShapedType::isStatic(given) ? given : indices.createVariable({});
      buffers.try_emplace(value, buffer);
    }
  return buffers;
}
