//===- LinkRuntime.cpp - Give a program its own copy of the runtime -------===//

#include "Target/LinkRuntime.h"

#include "Runtime/Driver.h"
#include "Target/Emulation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::vox;

alignas(4) static constexpr unsigned char kCall[] = {
#include "Runtime/Call.bc.inc"
};
alignas(4) static constexpr unsigned char kContext[] = {
#include "Runtime/Context.bc.inc"
};
alignas(4) static constexpr unsigned char kCores[] = {
#include "Runtime/Cores.bc.inc"
};
alignas(4) static constexpr unsigned char kCuda[] = {
#include "Runtime/Cuda.bc.inc"
};
alignas(4) static constexpr unsigned char kDefaults[] = {
#include "Runtime/Defaults.bc.inc"
};
alignas(4) static constexpr unsigned char kGather[] = {
#include "Runtime/Gather.bc.inc"
};
alignas(4) static constexpr unsigned char kPages[] = {
#include "Runtime/Pages.bc.inc"
};
alignas(4) static constexpr unsigned char kPool[] = {
#include "Runtime/Pool.bc.inc"
};
alignas(4) static constexpr unsigned char kResidence[] = {
#include "Runtime/Residence.bc.inc"
};
alignas(4) static constexpr unsigned char kStack[] = {
#include "Runtime/Stack.bc.inc"
};
alignas(4) static constexpr unsigned char kStrides[] = {
#include "Runtime/Strides.bc.inc"
};
alignas(4) static constexpr unsigned char kThreads[] = {
#include "Runtime/Threads.bc.inc"
};
alignas(4) static constexpr unsigned char kGatherPtx[] = {
#include "Runtime/Gather.ptx.inc"
};
alignas(4) static constexpr unsigned char kAArch64[] = {
#include "Runtime/aarch64.bc.inc"
};
alignas(4) static constexpr unsigned char kPowerPC[] = {
#include "Runtime/powerpc64.bc.inc"
};
alignas(4) static constexpr unsigned char kSystemZ[] = {
#include "Runtime/s390x.bc.inc"
};
alignas(4) static constexpr unsigned char kX86[] = {
#include "Runtime/x86_64.bc.inc"
};

using Bitcode = ArrayRef<unsigned char>;

void vox::runOnAnyProcessor(llvm::Function &function) {
  bool isX86 = function.getParent()->getTargetTriple().isX86();
  function.addFnAttr("target-cpu", isX86 ? "x86-64" : "generic");
  function.addFnAttr("target-features", "");
  function.removeFnAttr("tune-cpu");
  function.removeFnAttr("min-legal-vector-width");
}

static void link(llvm::Module &module, Bitcode bitcode,
                 llvm::Linker::Flags flags = llvm::Linker::None) {
  std::unique_ptr<llvm::Module> runtime = llvm::cantFail(llvm::parseBitcodeFile(
      {llvm::toStringRef(bitcode), "runtime"}, module.getContext()));
  runtime->setTargetTriple(module.getTargetTriple());
  runtime->setDataLayout(module.getDataLayout());
  llvm::for_each(*runtime, runOnAnyProcessor);
  for (StringRef name : {"llvm.module.flags", "llvm.ident"})
    if (llvm::NamedMDNode *node = runtime->getNamedMetadata(name))
      node->eraseFromParent();
  llvm::Linker::linkModules(module, std::move(runtime), flags);
}

static Bitcode getProcessorPart(const llvm::Triple &triple) {
  if (triple.isX86())
    return kX86;
  if (triple.isAArch64())
    return kAArch64;
  return triple.isSystemZ() ? Bitcode(kSystemZ) : kPowerPC;
}

/// Empty where the runtime has no way to ask for them.
static std::string listFeatures(const llvm::TargetMachine &machine) {
  const llvm::Triple &triple = machine.getTargetTriple();
  if (!triple.isX86() && !triple.isOSLinux())
    return "";
  std::string list = ",";
  for (const llvm::SubtargetFeatureKV &feature :
       machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
    list.append(feature.Key).append(",");
  return list;
}

static llvm::Constant *getText(llvm::Module &module, StringRef text) {
  return llvm::IRBuilder<>(module.getContext())
      .CreateGlobalString(text, "", 0, &module);
}

static void define(llvm::Module &module, StringRef name,
                   llvm::Constant *value) {
  llvm::GlobalVariable *declaration = module.getNamedGlobal(name);
  declaration->replaceAllUsesWith(value);
  declaration->eraseFromParent();
}

static void linkCuda(llvm::Module &module, StringRef kernels, bool isEmulated) {
  link(module, kCuda);
  link(module, kResidence);
  auto getImage = [&](StringRef image) {
    return isEmulated ? linkEmulatedKernels(module, image)
                      : getText(module, image);
  };
  define(module, "__vox_cuda_image", getImage(kernels));
  define(
      module, "__vox_cuda_gather_image",
      getImage(llvm::toStringRef(isEmulated ? Bitcode(kGather) : kGatherPtx)));
  define(module, "__vox_cuda_driver",
         getText(module, isEmulated ? VOX_CUDA_EMULATOR : VOX_CUDA_DRIVER));
}

void vox::linkRuntime(llvm::Module &module, const llvm::TargetMachine &machine,
                      Backend backend, StringRef kernels) {
  const llvm::Triple &triple = machine.getTargetTriple();
  bool hasThreads = module.getFunction("__vox_share");
  for (Bitcode part : {Bitcode(kCall), Bitcode(kContext), Bitcode(kStrides),
                       getProcessorPart(triple)})
    link(module, part);
  if (hasThreads)
    link(module, kThreads);
  if (triple.isOSLinux()) {
    link(module, kPages);
    link(module, kStack);
    if (hasThreads) {
      link(module, kCores);
      link(module, kPool);
    }
  }
  link(module, kDefaults, llvm::Linker::LinkOnlyNeeded);
  define(module, "__vox_features", getText(module, listFeatures(machine)));
  if (isCuda(backend))
    linkCuda(module, kernels, backend == Backend::CudaEmulated);
}
