//===- Scheduler.h - What the CPU and GPU schedulers share ------*- C++ -*-===//

#ifndef VOX_CODEGEN_COMMON_SCHEDULER_H
#define VOX_CODEGEN_COMMON_SCHEDULER_H

#include "Codegen/Common/Buffer.h"

namespace mlir::vox {

/// What a kernel would cost at typical sizes.
struct KernelEstimate {
  /// Instructions for each element of the root, stages included.
  double costPerElement = 0;
  int64_t scratchBytes = 0;
  /// A stage that is better stored whole, if there is one, and why.
  Operation *unfitStage = nullptr;
  StringRef reason;
};

struct Scheduler {
  /// Replaces each bufferized op in gather form by a kernel, or by a stage of
  /// one.
  void run(ModuleOp module) const;

  function_ref<KernelEstimate(IndexBuilder &, const Kernel &)> estimate;
  /// Only kernels that have elements are run.
  function_ref<void(IndexBuilder &, const Kernel &, const KernelEstimate &)>
      emit;
  /// Whether to report each kernel, and what to call its scratch memory then.
  bool explain;
  StringRef scratchName;
};

/// Views the memory that `kernel` reads, which leaves out its stages.
Buffers viewInputs(IndexBuilder &b, const Kernel &kernel);

/// The product of constant sizes.
double getVolume(const Indices &sizes);

} // namespace mlir::vox

#endif // VOX_CODEGEN_COMMON_SCHEDULER_H
