//===- Device.h - Tensors on a GPU, for vox-run ---------------------------===//

#ifndef VOX_LIB_TOOLS_DEVICE_H
#define VOX_LIB_TOOLS_DEVICE_H

#include "Runtime/Driver.h"
#include "Runtime/Emulator/Counts.h"
#include "Tools/Tensor.h"

namespace mlir::vox {

/// The first GPU, or the emulator. Its memory is freed with it.
class Device {
public:
  Device() = default;
  Device(const Device &) = delete;
  ~Device();

  llvm::Error open(bool isEmulated);
  /// Points `view` at new device memory for `tensor`.
  llvm::Error allocate(Tensor &tensor, DLTensor &view);
  llvm::Error upload(Tensor &tensor, DLTensor &view);
  llvm::Error download(Tensor &tensor, const DLTensor &view);
  llvm::Error wait() { return check(driver.cuStreamSynchronize(nullptr)); }
  /// What the emulator, which must be open, counts during `work`.
  static emulator::Counts count(llvm::function_ref<void()> work);

private:
  llvm::Error check(int error);

  VoxDriver driver{};
  SmallVector<uint64_t> allocations;
};

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_DEVICE_H
