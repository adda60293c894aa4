//===- Jit.h - Compiled code, loaded into this process --------------------===//

#ifndef VOX_LIB_EXECUTION_JIT_H
#define VOX_LIB_EXECUTION_JIT_H

#include "Target/Program.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::vox {

/// Loads the same object that vox-compile would write.
class Jit {
public:
  using Function = int(const DLTensor *args, DLTensor *results, VoxCall *call);

  Jit();
  ~Jit();

  llvm::Error load(CompiledProgram &program);
  llvm::Expected<Function *> lookup(const Twine &symbol);

private:
  std::unique_ptr<llvm::orc::LLJIT> jit;
  SmallVector<void (*)()> destructors;
};

} // namespace mlir::vox

#endif // VOX_LIB_EXECUTION_JIT_H
