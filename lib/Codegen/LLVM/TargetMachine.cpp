//===- TargetMachine.cpp - The processor that code is generated for -------===//

#include "Codegen/LLVM/TargetMachine.h"

#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

using namespace mlir;

void vox::initializeTargets() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
}

llvm::Triple vox::getTriple(StringRef name) {
  return llvm::Triple(name.empty() ? llvm::sys::getProcessTriple()
                                   : llvm::Triple::normalize(name));
}

/// Other architectures need an ABI to be chosen. By default, riscv64 would pass
/// floats as integers.
static bool hasKnownAbi(const llvm::Triple &triple) {
  return (triple.isX86() || triple.isAArch64() || triple.isSystemZ() ||
          triple.isPPC()) &&
         triple.isArch64Bit() && !triple.isX32() &&
         triple.getEnvironment() != llvm::Triple::GNUILP32;
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
vox::createMachine(StringRef tripleName, StringRef cpu) {
  initializeTargets();

  llvm::Triple host = getTriple("");
  llvm::Triple triple = getTriple(tripleName);
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target || !hasKnownAbi(triple))
    return llvm::createStringError(
        "the triple must be a 64-bit one for x86_64, aarch64, s390x or "
        "powerpc64, whose ABIs Vox follows, but is '" +
        tripleName + "'");

  llvm::SubtargetFeatures features;
  if ((cpu.empty() || cpu == "native") && triple.getArch() == host.getArch()) {
    cpu = llvm::sys::getHostCPUName();
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      features.AddFeature(feature.getKey(), feature.getValue());
  } else if (!cpu.empty()) {
    std::unique_ptr<llvm::MCSubtargetInfo> info(
        target->createMCSubtargetInfo(triple, "", ""));
    bool isKnown = info->isCPUStringValid(cpu);
    if (isKnown && triple.isX86())
      info.reset(target->createMCSubtargetInfo(triple, cpu, ""));
    if (!isKnown || (triple.isX86() && !info->checkFeatures("+64bit")))
      return llvm::createStringError("'" + cpu + "' is not a processor of " +
                                     triple.str());
  }

  llvm::TargetOptions options;
  // Nothing runs the destructors in the older .dtors.
  options.UseInitArray = true;
  // A fused multiply-add would round differently from one machine to the next.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu, features.getString(), options, llvm::Reloc::PIC_));
}

std::string vox::findLibdevice() {
  std::string path =
      llvm::sys::Process::GetEnv("CUDA_HOME").value_or("/usr/local/cuda") +
      "/nvvm/libdevice/libdevice.10.bc";
  return llvm::sys::fs::exists(path) ? path : "";
}

/// For what each AArch64 has, and an x86 only with `feature`.
static bool hasFeature(const llvm::TargetMachine &machine, StringRef feature) {
  const llvm::Triple &triple = machine.getTargetTriple();
  return triple.isAArch64() ||
         (triple.isX86() &&
          machine.getMCSubtargetInfo()->checkFeatures(feature));
}

bool vox::convertsF16(const llvm::TargetMachine &machine) {
  return hasFeature(machine, "+f16c");
}

bool vox::hasFma(const llvm::TargetMachine &machine) {
  return hasFeature(machine, "+fma");
}

/// Loops have been vectorized and unrolled already, or are meant to stay plain.
/// What is left of -O2 for them takes a third of its time.
static constexpr llvm::StringLiteral kCpuPipeline =
    "globaldce,function(lower-expect,sroa,early-cse,simplifycfg),ipsccp,"
    "cgscc(inline,function-attrs),globalopt,globaldce,"
    "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,reassociate,"
    "loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),"
    "loop(indvars,loop-deletion),correlated-propagation,gvn,vector-combine,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),div-rem-pairs,"
    "simplifycfg)";

void vox::runOptimizer(llvm::Module &module, llvm::TargetMachine &machine) {
  // A GPU needs its loops unrolled, to have several loads under way.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopInterleaving = tuning.LoopVectorization = tuning.SLPVectorization =
      false;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager graphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(graphs);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, graphs, modules);
  llvm::ModulePassManager passes;
  if (machine.getTargetTriple().isGPU())
    passes = builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  else
    llvm::cantFail(builder.parsePassPipeline(passes, kCpuPipeline));
  passes.run(module, modules);
}
