//===- Lowering.cpp - From a module to optimized LLVM IR ------------------===//

#include "Target/Lowering.h"
#include "Blocks/Passes.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Conversion/Passes.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Pipelines/SubPipelines.h"
#include "Target/Exports.h"
#include "Target/MachineCode.h"

#include "mlir/Support/Timing.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::vox;

CompiledProgram::CompiledProgram()
    : context(std::make_unique<llvm::LLVMContext>()) {}
CompiledProgram::CompiledProgram(CompiledProgram &&) noexcept = default;
CompiledProgram::~CompiledProgram() = default;

void vox::addImportAndPreparation(OpPassManager &pm) {
  pm.addPass(createImportFunctionsPass());
  pm.addPass(createSymbolDCEPass());
  addPreparation(pm, Abi::C);
}

/// Notes the signature of each public function, while it still has its types.
static LogicalResult collectSignatures(ModuleOp module, DLDeviceType device,
                                       SmallVectorImpl<Signature> &signatures) {
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      return function.emitError("@")
             << function.getName() << " is called, but has no body";
    if (!function.isPublic())
      continue;
    FailureOr<Signature> signature = Signature::get(function, device);
    if (failed(signature))
      return failure();
    signatures.push_back(*signature);
  }
  if (signatures.empty())
    return emitError(module.getLoc(), "there is no public function to compile");
  return success();
}

FailureOr<std::vector<BlockSweep>> vox::cutEntry(ModuleOp module,
                                                 StringRef axes) {
  SmallVector<Signature, 1> signatures;
  if (failed(collectSignatures(module, kDLCPU, signatures)))
    return failure();
  assert(signatures.size() == 1 && "expected one public function");
  std::string name = signatures.front().name;
  auto entry = module.lookupSymbol<func::FuncOp>(name);
  FunctionType declared = entry.getFunctionType();
  if (llvm::any_of(declared.getInputs(), hasStrings))
    return emitError(entry.getLoc(), "@")
           << name << " can't be split into blocks: it takes strings, where "
           << "it could take rows of bytes";
  nameLocations(entry);
  PassManager pm(module.getContext());
  addBlockPreparation(pm);
  if (failed(pm.run(module)))
    return failure();
  return cutIntoBlocks(module.lookupSymbol<func::FuncOp>(name), declared, axes);
}

static void addLowering(PassManager &pm, const CompileOptions &options) {
  if (options.backend == Backend::Reference)
    return addReferenceLowering(pm);
  if (isCuda(options.backend)) {
    CudaPipelineOptions cuda;
    cuda.arch = options.gpuArch;
    cuda.explain = options.explain;
    return addCudaLowering(pm, cuda, options.backend == Backend::CudaEmulated);
  }
  CpuPipelineOptions cpu;
  cpu.triple = options.triple;
  cpu.cpu = options.cpu;
  cpu.threads = options.useThreads;
  cpu.explain = options.explain;
  addCpuLowering(pm, cpu);
}

std::optional<CompiledProgram>
vox::lowerToLLVM(ModuleOp module, const CompileOptions &options, bool isCut,
                 std::optional<StringRef> exportName) {
  MLIRContext *context = module.getContext();
  CompiledProgram compiled;
  if (llvm::Error error = createMachine(options.triple, options.cpu)
                              .moveInto(compiled.machine)) {
    emitError(UnknownLoc::get(context), llvm::toString(std::move(error)));
    return std::nullopt;
  }

  PassManager preparation(context), lowering(context);
  if (isCut) {
    // Only the unsigned types of the signatures are left to go.
    lowering.addPass(createLowerOpsPass());
  } else {
    addImportAndPreparation(preparation);
    addToUpstream(lowering, Abi::C);
  }
  addLowering(lowering, options);
  DLDeviceType device = isCuda(options.backend) ? kDLCUDA : kDLCPU;

  DefaultTimingManager timer;
  if (options.hasPassFlags)
    applyDefaultTimingManagerCLOptions(timer);
  TimingScope timing = timer.getRootScope();
  for (PassManager *pm : {&preparation, &lowering}) {
    if (options.hasPassFlags && failed(applyPassManagerCLOptions(*pm)))
      return std::nullopt;
    pm->enableTiming(timing);
  }

  if (failed(preparation.run(module)) ||
      failed(collectSignatures(module, device, compiled.signatures)) ||
      failed(lowering.run(module)) ||
      failed(translateWithExports(module, options, exportName, compiled)))
    return std::nullopt;
  // Every access of an emulated kernel is a call, so tuning it gains little.
  if (options.backend == Backend::CudaEmulated)
    compiled.machine->setOptLevel(llvm::CodeGenOptLevel::None);
  TimingScope optimizing = timing.nest("LLVM's optimizer");
  optimize(*compiled.module, *compiled.machine);
  return compiled;
}
