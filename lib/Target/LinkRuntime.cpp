//===- LinkRuntime.cpp - Give a program its own copy of the runtime -------===//

#include "Target/LinkRuntime.h"

#include "Runtime/Driver.h"
#include "Target/Emulation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace mlir;
using namespace mlir::vox;

alignas(4) static constexpr unsigned char kRuntimeBitcode[] = {
#include "Runtime/Runtime.bc.inc"
};
alignas(4) static constexpr unsigned char kCudaBitcode[] = {
#include "Runtime/Cuda.bc.inc"
};

static void link(llvm::Module &module, ArrayRef<unsigned char> bitcode) {
  std::unique_ptr<llvm::Module> runtime = llvm::cantFail(llvm::parseBitcodeFile(
      {llvm::toStringRef(bitcode), "runtime"}, module.getContext()));
  runtime->setTargetTriple(module.getTargetTriple());
  runtime->setDataLayout(module.getDataLayout());
  for (llvm::Function &function : *runtime)
    for (StringRef name : {"target-cpu", "target-features", "tune-cpu",
                           "min-legal-vector-width"})
      function.removeFnAttr(name);
  for (StringRef name : {"llvm.module.flags", "llvm.ident"})
    if (llvm::NamedMDNode *node = runtime->getNamedMetadata(name))
      node->eraseFromParent();
  llvm::Linker::linkModules(module, std::move(runtime));
}

void vox::linkRuntime(llvm::Module &module, Backend backend,
                      StringRef kernels) {
  link(module, kRuntimeBitcode);
  if (!isCuda(backend))
    return;
  link(module, kCudaBitcode);
  auto getText = [&](StringRef text) -> llvm::Constant * {
    return llvm::IRBuilder<>(module.getContext())
        .CreateGlobalString(text, "", 0, &module);
  };
  auto define = [&](StringRef name, llvm::Constant *value) {
    llvm::GlobalVariable *declaration = module.getNamedGlobal(name);
    declaration->replaceAllUsesWith(value);
    declaration->eraseFromParent();
  };
  bool isEmulated = backend == Backend::CudaEmulated;
  define("__vox_cuda_image",
         isEmulated ? linkEmulatedKernels(module, kernels) : getText(kernels));
  define("__vox_cuda_driver",
         getText(isEmulated ? VOX_CUDA_EMULATOR : VOX_CUDA_DRIVER));
}
