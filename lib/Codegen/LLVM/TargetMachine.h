//===- TargetMachine.h - The processor that code is generated for ---------===//

#ifndef VOX_LIB_CODEGEN_LLVM_TARGETMACHINE_H
#define VOX_LIB_CODEGEN_LLVM_TARGETMACHINE_H

#include "mlir/IR/Diagnostics.h"

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
class Triple;
} // namespace llvm

namespace mlir::vox {

/// An empty `name` is the host's.
llvm::Triple getTriple(StringRef name);

/// An empty `triple` is the host's. An empty `cpu` is the host's processor, or
/// a generic one for another architecture.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(StringRef triple, StringRef cpu);

/// For a pass: the value of `result`, or else failure, with its error at `loc`.
template <typename T>
FailureOr<T> getOrEmitError(llvm::Expected<T> result, Location loc) {
  if (!result)
    return emitError(loc, toString(result.takeError()));
  return std::move(*result);
}

/// Registers LLVM's back ends, once.
void initializeTargets();

/// Runs LLVM's optimizer, without its vectorizers.
void runOptimizer(llvm::Module &module, llvm::TargetMachine &machine);

/// Whether `machine` has instructions that convert vectors of f16.
bool convertsF16(const llvm::TargetMachine &machine);

/// Whether it has fused multiply-adds for vectors.
bool hasFma(const llvm::TargetMachine &machine);

/// The path of CUDA's maths functions. Empty if there is no toolkit.
std::string findLibdevice();

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_LLVM_TARGETMACHINE_H
