//===- Device.cpp - Tensors on a GPU, for vox-run -------------------------===//

#include "Tools/Device.h"

using namespace mlir;
using namespace mlir::vox;

Device::~Device() {
  for (uint64_t memory : allocations)
    driver.cuMemFreeAsync(memory, nullptr);
}

llvm::Error Device::check(int error) {
  return error ? llvm::createStringError("CUDA: %s",
                                         describeError(&driver, error))
               : llvm::Error::success();
}

llvm::Error Device::open(bool isEmulated) {
  if (const char *problem =
          loadDriver(&driver, isEmulated ? VOX_CUDA_EMULATOR : VOX_CUDA_DRIVER))
    return llvm::createStringError("there is no usable CUDA driver: %s",
                                   problem);
  int device = 0, error = driver.cuInit(0);
  error = error ? error : driver.cuDeviceGet(&device, 0);
  if (error)
    return llvm::createStringError("there is no usable GPU: %s",
                                   describeError(&driver, error));
  void *context = nullptr;
  error = driver.cuDevicePrimaryCtxRetain(&context, device);
  return check(error ? error : driver.cuCtxPushCurrent(context));
}

llvm::Error Device::allocate(Tensor &tensor, DLTensor &view) {
  uint64_t memory = 0;
  size_t bytes = std::max<size_t>(tensor.getBytes().size(), 1);
  if (llvm::Error error =
          check(driver.cuMemAllocAsync(&memory, bytes, nullptr)))
    return error;
  allocations.push_back(memory);
  view.data = llvm::bit_cast<void *>(memory);
  view.device = {kDLCUDA, 0};
  return llvm::Error::success();
}

llvm::Error Device::upload(Tensor &tensor, DLTensor &view) {
  if (llvm::Error error = allocate(tensor, view))
    return error;
  ArrayRef<char> bytes = tensor.getBytes();
  return check(driver.cuMemcpyHtoDAsync(allocations.back(), bytes.data(),
                                        bytes.size(), nullptr));
}

llvm::Error Device::download(Tensor &tensor, const DLTensor &view) {
  MutableArrayRef<char> bytes = tensor.getMutableBytes();
  int error = driver.cuMemcpyDtoHAsync(
      bytes.data(), llvm::bit_cast<uint64_t>(view.data), bytes.size(), nullptr);
  return error ? check(error) : wait();
}

emulator::Counts Device::count(llvm::function_ref<void()> work) {
  void *library = dlopen(VOX_CUDA_EMULATOR, RTLD_NOW | RTLD_LOCAL);
  emulator::Counts counts{};
  reinterpret_cast<decltype(&voxEmulatorStartCounting)>(
      dlsym(library, "voxEmulatorStartCounting"))();
  work();
  reinterpret_cast<decltype(&voxEmulatorStopCounting)>(
      dlsym(library, "voxEmulatorStopCounting"))(&counts);
  dlclose(library);
  return counts;
}
