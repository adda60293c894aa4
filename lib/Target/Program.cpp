//===- Program.cpp - A program on its way from a file to LLVM IR ----------===//

#include "Target/Program.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Conversion/Passes.h"
#include "Conversion/TFToVox/Export.h"

#include "Pipelines/Stages.h"
#include "Target/Exports.h"
#include "Target/MachineCode.h"
#include "Target/Source.h"
#include "Utils/Entry.h"
#include "vox/Dialect/Vox/IR/Vox.h"
#include "vox/InitAll.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/Timing.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult vox::report(llvm::Error error) {
  if (!error)
    return success();
  llvm::WithColor::error() << llvm::toString(std::move(error)) << "\n";
  return failure();
}

CompiledProgram::CompiledProgram()
    : context(std::make_unique<llvm::LLVMContext>()) {}
CompiledProgram::CompiledProgram(CompiledProgram &&) noexcept = default;
CompiledProgram::~CompiledProgram() = default;

Program::Program()
    : context(MLIRContext::Threading::DISABLED),
      sources(std::make_shared<llvm::SourceMgr>()),
      handler(*sources, &context) {
  DialectRegistry registry;
  registerVoxDialects(registry);
  registerAllToLLVMIRTranslations(registry);
  context.appendDialectRegistry(registry);
  // It verifies the vox.* attributes even of a program with no vox op.
  context.loadDialect<VoxDialect, tensor::TensorDialect>();
  context.printOpOnDiagnostic(false);
  context.allowUnregisteredDialects();
}

LogicalResult Program::load(StringRef path) {
  std::unique_ptr<llvm::MemoryBuffer> source = readSource(path);
  if (!source)
    return failure();
  sources->AddNewSourceBuffer(std::move(source), SMLoc());
  module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  return tf::isExport(*module) ? tf::prepareExport(*module) : success();
}

FailureOr<func::FuncOp> Program::findEntry(StringRef name) {
  return vox::findEntry(*module, name, "--function");
}

void Program::exportOnly(func::FuncOp entry) {
  for (func::FuncOp function : module->getOps<func::FuncOp>())
    function.setPrivate();
  entry.setPublic();
}

/// Moves the calls of `entry` to a copy, so that its own type can change.
static LogicalResult detachCallers(func::FuncOp entry) {
  Operation *module = entry->getParentOp();
  if (SymbolTable::symbolKnownUseEmpty(entry, module))
    return success();
  func::FuncOp copy = entry.clone();
  copy.setPrivate();
  return SymbolTable::replaceAllSymbolUses(
      entry, SymbolTable(module).insert(copy), module);
}

LogicalResult Program::pinShapes(func::FuncOp entry, StringRef text) {
  ArgShapes shapes;
  if (failed(report(parseArgShapes(text).moveInto(shapes))) ||
      failed(detachCallers(entry)))
    return failure();
  return pinArgShapes(entry, shapes);
}

static void addImportAndPreparation(PassManager &pm) {
  pm.addPass(createImportFunctionsPass());
  pm.addPass(createSymbolDCEPass());
  addPreparation(pm, Abi::C);
}

FailureOr<func::FuncOp> Program::differentiate(func::FuncOp entry,
                                               AddVjpPassOptions options) {
  options.function = entry.getName();
  PassManager pm(&context);
  addImportAndPreparation(pm);
  pm.addPass(createAddVjpPass(options));
  if (failed(pm.run(*module)))
    return failure();
  return findEntry((options.function + kVjpSuffix).str());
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

std::optional<CompiledProgram> Program::compile(const CompileOptions &options) {
  CompiledProgram compiled;
  if (failed(report(createMachine(options.triple, options.cpu)
                        .moveInto(compiled.machine))))
    return std::nullopt;

  PassManager preparation(&context), lowering(&context);
  addImportAndPreparation(preparation);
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

  if (failed(preparation.run(*module)) ||
      failed(collectSignatures(*module, device, compiled.signatures)) ||
      failed(lowering.run(*module)) ||
      failed(translateWithExports(*module, options, compiled)))
    return std::nullopt;
  // Every access of an emulated kernel is a call, so tuning it gains little.
  if (options.backend == Backend::CudaEmulated)
    compiled.machine->setOptLevel(llvm::CodeGenOptLevel::None);
  TimingScope optimizing = timing.nest("LLVM's optimizer");
  optimize(*compiled.module, *compiled.machine);
  return compiled;
}
