//===- Executable.h - A compiled function, loaded into this process -------===//

#ifndef VOX_COMPILER_EXECUTABLE_H
#define VOX_COMPILER_EXECUTABLE_H

#include "vox-c/ABI.h"

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::vox {

/// What Program::compile() gives. It outlives the program, and any number of
/// threads may call it at once.
///
/// All executables share one pool of threads, unless a call lends its own, and
/// one of memory for their intermediates.
class Executable {
public:
  ~Executable();

  const VoxSignature &getSignature() const { return *signature; }

  /// The C ABI's NAME_shapes: fills `results[i].shape`.
  int getShapes(const DLTensor *args, DLTensor *results, VoxCall *call) const {
    return invoke(shapes, args, results, call);
  }
  /// The C ABI's NAME: fills `results[i].data`.
  int run(const DLTensor *args, DLTensor *results, VoxCall *call) const {
    return invoke(body, args, results, call);
  }

  /// Returns to the system the memory that earlier calls have left for reuse.
  static void releaseMemory();

private:
  friend class Program;
  using Function = int(const DLTensor *, DLTensor *, VoxCall *);

  Executable();
  /// `object` exports its function as `symbol`.
  static llvm::Expected<std::unique_ptr<Executable>> load(StringRef object,
                                                          StringRef symbol);
  static int invoke(Function *function, const DLTensor *args, DLTensor *results,
                    VoxCall *call);

  std::unique_ptr<llvm::orc::LLJIT> jit;
  const VoxSignature *signature = nullptr;
  Function *shapes = nullptr, *body = nullptr;
  void (*unload)() = nullptr;
};

} // namespace mlir::vox

#endif // VOX_COMPILER_EXECUTABLE_H
