//===- Scheduler.cpp - What the CPU and GPU schedulers share --------------===//

#include "Codegen/Common/Scheduler.h"

#include "Codegen/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::vox;

Buffers vox::viewInputs(IndexBuilder &b, const Kernel &kernel) {
  DenseSet<Value> staged;
  for (const Stage &stage : kernel.stages)
    staged.insert(stage.nest->getResult());
  Buffers buffers;
  for (const Stage &stage : kernel.stages)
    for (const Nest::Access &access : stage.nest->accesses)
      if (!staged.contains(access.source) && !buffers.contains(access.source))
        buffers.try_emplace(access.source, Buffer::get(b, access.source));
  return buffers;
}

double vox::getVolume(const Indices &sizes) {
  double volume = 1;
  for (const Index &size : sizes)
    volume *= static_cast<double>(*size.getConstant());
  return volume;
}

/// Reports the source locations whose work `kernel` does.
static void explainKernel(const Kernel &kernel, int64_t scratchBytes,
                          StringRef scratchName) {
  llvm::SetVector<Location> places;
  for (const Stage &stage : kernel.stages)
    stage.nest->op.getLoc()->walk([&](Location loc) {
      if (isa<FileLineColLoc>(loc))
        places.insert(loc);
      return WalkResult::advance();
    });
  Nest &root = kernel.getRoot();
  InFlightDiagnostic remark =
      emitRemark(places.empty() ? root.op.getLoc() : places.front())
      << "one pass over memory writes " << root.getResult().getType();
  if (kernel.stages.size() > 1)
    remark << ", with about " << scratchBytes << " bytes of " << scratchName;
  for (Location loc : llvm::drop_begin(places, !places.empty()))
    remark.attachNote(loc) << "fused into that pass";
}

static void erase(const Kernel &kernel) {
  for (const Stage &stage : kernel.stages) {
    Value buffer = stage.nest->getResult();
    stage.nest->op.erase();
    if (&stage == &kernel.stages.front())
      continue;
    for (Operation *dealloc : llvm::make_early_inc_range(buffer.getUsers()))
      dealloc->erase();
    buffer.getDefiningOp()->erase();
  }
}

void Scheduler::run(ModuleOp module) const {
  SmallVector<linalg::GenericOp> ops;
  module.walk([&](linalg::GenericOp op) {
    if (isGather(op))
      ops.push_back(op);
  });
  // Readers come first, and take in their stages.
  DenseSet<Operation *> done;
  for (linalg::GenericOp root : llvm::reverse(ops)) {
    if (done.contains(root))
      continue;
    IndexContext indices;
    IndexBuilder b(indices, root);
    bool isReported =
        explain && !root->getParentOfType<func::FuncOp>().getName().ends_with(
                       kShapesSuffix);
    DenseSet<Operation *> stored;
    Kernel kernel(indices, root, stored);
    KernelEstimate cost = estimate(b, kernel);
    while (Operation *stage = cost.unfitStage) {
      if (isReported)
        emitRemark(stage->getLoc(), "a part of this is stored whole: ")
            << cost.reason;
      stored.insert(stage);
      kernel = Kernel(indices, root, stored);
      cost = estimate(b, kernel);
    }
    if (isReported)
      explainKernel(kernel, cost.scratchBytes, scratchName);

    Indices lasts = llvm::map_to_vector<0>(
        kernel.getRoot().dims, [](const auto &dim) { return dim.extent - 1; });
    b.emitIf(b.areNonNegative(lasts), [&] {
      for (const Nest::Variable &dim : kernel.getRoot().dims)
        indices.assumeAtLeast(dim.extent, 1);
      emit(b, kernel, cost);
    });
    for (const Stage &stage : kernel.stages)
      done.insert(stage.nest->op);
    erase(kernel);
  }
}
