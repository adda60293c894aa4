//===- Kernel.cpp - A result and the stages that feed it ------------------===//

#include "Codegen/Common/Kernel.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::vox;

int64_t vox::getElementSize(Value shaped) {
  // An i24 takes four bytes.
  return static_cast<int64_t>(llvm::PowerOf2Ceil(
      DataLayout().getTypeSize(getElementTypeOrSelf(shaped)).getFixedValue()));
}

bool vox::hasVectorLayout(Value shaped) {
  Type element = getElementTypeOrSelf(shaped);
  return element.isIndex() ||
         (element.isIntOrFloat() &&
          element.getIntOrFloatBitWidth() == 8 * getElementSize(shaped));
}

/// Returns the op that fills the buffer that `read` reads, if nothing else
/// touches that buffer and the op can wait until `root` runs.
static linalg::GenericOp findWriter(const Nest::Access &read, Operation *root) {
  if (!read.source.getDefiningOp<memref::AllocOp>())
    return nullptr;
  Operation *writer = nullptr;
  for (Operation *user : read.source.getUsers())
    if (user != read.op && !isa<memref::DeallocOp>(user) &&
        std::exchange(writer, user))
      return nullptr;
  if (!isGather(writer) || writer->getBlock() != root->getBlock() ||
      root->hasAttr(kUpdateAttr))
    return nullptr;
  for (Operation *op = writer; op != root; op = op->getNextNode())
    if (!op || op->hasAttr(kUpdateAttr) ||
        !(isGather(op) ||
          isa<cf::AssertOp, memref::AllocOp, memref::LoadOp, rt::CheckOp>(op) ||
          isMemoryEffectFree(op)))
      return nullptr;
  return cast<linalg::GenericOp>(writer);
}

static std::optional<Stage::Axis> findAxis(const Stage &reader,
                                           const Nest::Access &read,
                                           const Index &index,
                                           const Index &extent) {
  const Nest &nest = *reader.nest;
  SmallVector<Nest::Variable, 0> variables = nest.dims;
  llvm::append_range(variables, read.loops);
  auto linear = nest.decompose(index, variables);
  if (!linear || llvm::any_of(linear->first, [](int64_t c) { return c < 0; }))
    return std::nullopt;

  ArrayRef<int64_t> steps =
      ArrayRef(linear->first).take_front(nest.dims.size());
  Index halo;
  for (auto [step, loop] : llvm::zip_equal(
           ArrayRef(linear->first).drop_front(steps.size()), read.loops))
    halo = halo + (loop.extent - 1) * step;
  if (halo.getConstant().value_or(-1) < 0)
    return std::nullopt;

  bool mayOverrun = read.isGuarded &&
                    llvm::none_of(nest.dims, [&](const Nest::Variable &dim) {
                      return dim.index == index && dim.extent == extent;
                    });
  for (auto [step, axis] : llvm::zip(steps, reader.axes))
    mayOverrun |= step != 0 && axis.mayOverrun;
  return Stage::Axis{llvm::to_vector(steps), linear->second,
                     *halo.getConstant(), mayOverrun};
}

Kernel::Kernel(IndexContext &indices, linalg::GenericOp root,
               const DenseSet<Operation *> &stored) {
  stages.push_back({std::make_unique<Nest>(indices, root)});
  for (size_t reader = 0; reader < stages.size(); ++reader) {
    for (const Nest::Access &read : stages[reader].nest->accesses) {
      linalg::GenericOp writer = findWriter(read, root);
      if (!writer || stored.contains(writer))
        continue;
      Stage stage{std::make_unique<Nest>(indices, writer), reader};
      for (auto [index, dim] : llvm::zip_equal(read.position, stage.nest->dims))
        if (auto axis = findAxis(stages[reader], read, index, dim.extent))
          stage.axes.push_back(*axis);
      if (stage.axes.size() == read.position.size())
        stages.push_back(std::move(stage));
    }
  }
}

SmallVector<Box, 0> Kernel::getBoxes(const Box &tile) const {
  SmallVector<Box, 0> boxes{tile};
  for (const Stage &stage : llvm::drop_begin(stages)) {
    Box box;
    const Box &reader = boxes[stage.reader];
    for (const Stage::Axis &axis : stage.axes) {
      Index low = axis.offset, size = axis.halo + 1;
      for (auto [dim, step] : llvm::enumerate(axis.steps)) {
        low = low + reader.low[dim] * step;
        size = size + (reader.size[dim] - 1) * step;
      }
      box.low.push_back(low);
      box.size.push_back(size);
    }
    boxes.push_back(box);
  }
  return boxes;
}

SmallVector<Indices, 0> Kernel::getSizes(const Indices &size) const {
  return llvm::map_to_vector<0>(getBoxes({Indices(size.size()), size}),
                                [](const Box &box) { return box.size; });
}

SmallVector<Indices, 0> Kernel::getSlopes(unsigned dim) const {
  Indices size(getRoot().dims.size(), 1);
  SmallVector<Indices, 0> before = getSizes(size);
  size[dim] = 2;
  SmallVector<Indices, 0> slopes = getSizes(size);
  for (auto [stageSlopes, sizes] : llvm::zip_equal(slopes, before))
    for (auto [slope, old] : llvm::zip_equal(stageSlopes, sizes))
      slope = slope - old;
  return slopes;
}
