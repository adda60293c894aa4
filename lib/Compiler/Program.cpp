//===- Program.cpp - From text or bytecode to machine code ----------------===//

#include "vox/Compiler/Program.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Compiler/Cache.h"
#include "Compiler/Source.h"
#include "Conversion/TFToVox/Export.h"
#include "Differentiation/Passes.h"
#include "Target/ArgShapes.h"
#include "Target/Header.h"
#include "Target/MachineCode.h"
#include "Utils/Entry.h"
#include "vox/Dialect/Vox/IR/Vox.h"
#include "vox/InitAll.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::vox;

std::string Message::str() const {
  static constexpr StringLiteral kSeverities[] = {"note", "warning", "error",
                                                  "remark"};
  std::string where;
  if (line)
    where = llvm::formatv("{0}:{1}:{2}: ", file, line, column);
  return (where + kSeverities[llvm::to_underlying(severity)] + ": " + text)
      .str();
}

Program::Program(raw_ostream &log)
    : log(log), context(MLIRContext::Threading::DISABLED),
      sources(std::make_shared<llvm::SourceMgr>()) {
  // The printer opens the files that locations name, so it is left out if
  // nobody reads along.
  if (&log != &llvm::nulls())
    printer.emplace(*sources, &context, log);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { return record(diagnostic); });

  DialectRegistry registry;
  registerVoxDialects(registry);
  registerAllToLLVMIRTranslations(registry);
  context.appendDialectRegistry(registry);
  // It verifies the vox.* attributes even of a program with no vox op.
  context.loadDialect<VoxDialect, tensor::TensorDialect>();
  context.printOpOnDiagnostic(false);
  context.allowUnregisteredDialects();
  module = ModuleOp::create(UnknownLoc::get(&context));
}

Program::~Program() = default;

static Message toMessage(const Diagnostic &diagnostic) {
  Message message{diagnostic.getSeverity(), diagnostic.str(), "", 0, 0};
  if (auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>()) {
    message.file = place.getFilename().str();
    message.line = place.getLine();
    message.column = place.getColumn();
  }
  return message;
}

/// Keeps `diagnostic` as messages. Returning failure passes it on to the next
/// handler, which is the printer that shows source lines.
LogicalResult Program::record(Diagnostic &diagnostic) {
  size_t first = messages.size();
  messages.push_back(toMessage(diagnostic));
  llvm::append_range(messages,
                     llvm::map_range(diagnostic.getNotes(), toMessage));
  if (printer && !isa<UnknownLoc>(diagnostic.getLocation()))
    return failure();
  for (const Message &message : ArrayRef(messages).drop_front(first))
    log << message.str() << "\n";
  return success();
}

LogicalResult Program::report(const Message &message) {
  log << messages.emplace_back(message).str() << "\n";
  return failure();
}

LogicalResult Program::report(llvm::Error error) {
  if (!error)
    return success();
  return emitError(UnknownLoc::get(&context), llvm::toString(std::move(error)));
}

LogicalResult Program::requireUnused() {
  return isUsedUp ? report(llvm::createStringError(
                        "the program has been compiled already"))
                  : success();
}

LogicalResult Program::parse(StringRef source, StringRef name) {
  // Resources in bytecode are read in place, and may ask for any alignment.
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source.size(), name, llvm::Align(4096));
  if (!copy)
    return report(llvm::createStringError("out of memory for the source"));
  llvm::copy(source, copy->getBufferStart());
  return parse(std::move(copy));
}

LogicalResult Program::parse(std::unique_ptr<llvm::MemoryBuffer> source) {
  if (sources->getNumBuffers())
    return report(llvm::createStringError("a program has only one source"));
  if (std::optional<Message> problem = prepareSource(source))
    return report(*problem);
  sources->AddNewSourceBuffer(std::move(source), SMLoc());
  OwningOpRef<ModuleOp> parsed = parseSourceFile<ModuleOp>(sources, &context);
  if (!parsed)
    return failure();
  module = std::move(parsed);
  return tf::isExport(*module) ? tf::prepareExport(*module) : success();
}

void Program::exportOnly(func::FuncOp entry) {
  for (func::FuncOp function : module->getOps<func::FuncOp>())
    function.setPrivate();
  entry.setPublic();
}

LogicalResult Program::prepare() {
  PassManager pm(&context);
  addImportAndPreparation(pm);
  return pm.run(*module);
}

FailureOr<func::FuncOp> Program::select(const EntryOptions &options) {
  if (failed(requireUnused()))
    return failure();
  FailureOr<func::FuncOp> entry =
      findEntry(*module, options.function, "--function");
  ArgShapes shapes;
  if (failed(entry) ||
      (options.argShapes &&
       (failed(report(parseArgShapes(*options.argShapes).moveInto(shapes))) ||
        failed(pinArgShapes(*entry, shapes)))))
    return failure();
  if (!options.function.empty())
    exportOnly(*entry);
  if (!options.vjp)
    return entry;

  std::string name = entry->getName().str();
  PassManager pm(&context);
  addImportAndPreparation(pm);
  pm.addPass(createAddVjpPass(
      {name, llvm::to_vector(options.vjp->wrt), options.vjp->withResults}));
  if (failed(pm.run(*module)))
    return failure();
  return module->lookupSymbol<func::FuncOp>((name + kVjpSuffix).str());
}

FailureOr<std::vector<BlockSweep>> Program::cut(func::FuncOp entry,
                                                StringRef axes) {
  exportOnly(entry);
  FunctionType type = entry.getFunctionType();
  if (failed(requireUnused()) || failed(prepare()))
    return failure();
  FailureOr<std::vector<BlockSweep>> found = cutEntry(*module, axes);
  isUsedUp = failed(found);
  if (succeeded(found))
    std::tie(cutType, sweeps) = std::pair(type, *found);
  return found;
}

std::optional<Artifact> Program::emit(OutputKind kind,
                                      const CompileOptions &options) {
  if (kind == OutputKind::Ptx && options.backend != Backend::Cuda) {
    (void)report(llvm::createStringError("--emit=ptx needs --target=cuda"));
    return std::nullopt;
  }
  if (failed(requireUnused()))
    return std::nullopt;
  isUsedUp = true;
  std::optional<CompiledProgram> compiled =
      lowerToLLVM(*module, options, /*isCut=*/cutType != nullptr);
  Artifact artifact;
  if (!compiled ||
      failed(report(emitFile(*compiled, kind).moveInto(artifact.code))))
    return std::nullopt;
  artifact.header = cutType ? emitSweepsHeader(compiled->signatures,
                                               options.prefix, cutType, sweeps)
                            : emitHeader(compiled->signatures, options.prefix);
  return artifact;
}

std::unique_ptr<Executable> Program::compile(const CompileOptions &options,
                                             const CacheOptions &cache) {
  FailureOr<func::FuncOp> entry = select({});
  if (failed(entry))
    return nullptr;
  if (getTriple(options.triple).getArch() != getTriple("").getArch()) {
    (void)report(llvm::createStringError("code for " + options.triple +
                                         " can't run in this process"));
    return nullptr;
  }
  exportOnly(*entry);
  isUsedUp = true;
  // The function's own name need not be an identifier.
  constexpr StringLiteral kName = "main";
  CacheEntry cached(cache, *module, options);
  std::optional<std::string> object = cached.read();
  if (!object) {
    std::optional<CompiledProgram> compiled =
        lowerToLLVM(*module, options, /*isCut=*/cutType != nullptr, kName);
    if (!compiled)
      return nullptr;
    cached.write(object.emplace(emitObjectForJit(*compiled)));
  }
  std::unique_ptr<Executable> executable;
  (void)report(Executable::load(*object, (options.prefix + kName).str())
                   .moveInto(executable));
  return executable;
}
