//===- Compiler.cpp - Compiling and running programs, from C --------------===//

#include "vox-c/Compiler.h"
#include "Runtime/Runtime.h"
#include "vox/Compiler/Program.h"

using namespace mlir;
using namespace mlir::vox;

static_assert(MlirVoxTargetCudaEmulated ==
              llvm::to_underlying(Backend::CudaEmulated));
static_assert(MlirVoxSeverityRemark ==
              llvm::to_underlying(DiagnosticSeverity::Remark));

struct MlirVoxProgram {
  std::vector<Message> messages;
  std::unique_ptr<Executable> executable;
};

static EntryOptions getEntryOptions(const MlirVoxCompileOptions &given) {
  EntryOptions options;
  options.function = StringRef(given.function);
  if (given.argShapes)
    options.argShapes = given.argShapes;
  if (given.vjp || given.withResults || given.numWrt)
    options.vjp = {ArrayRef(given.wrt, given.numWrt), given.withResults};
  return options;
}

static CompileOptions getCompileOptions(const MlirVoxCompileOptions &given) {
  CompileOptions options;
  options.backend = static_cast<Backend>(given.target);
  options.cpu = StringRef(given.cpu);
  if (given.gpuArch)
    options.gpuArch = given.gpuArch;
  options.explain = given.explain;
  return options;
}

static CacheOptions getCacheOptions(const MlirVoxCompileOptions &given) {
  CacheOptions options;
  options.folder = StringRef(given.cacheFolder);
  if (given.cacheBytes)
    options.maxBytes = given.cacheBytes;
  return options;
}

static std::unique_ptr<Executable> compile(Program &program, StringRef source,
                                           const MlirVoxCompileOptions &given) {
  if (failed(program.parse(source, given.name ? given.name : "<source>")))
    return nullptr;
  FailureOr<func::FuncOp> entry = program.select(getEntryOptions(given));
  if (failed(entry))
    return nullptr;
  program.exportOnly(*entry);
  return program.compile(getCompileOptions(given), getCacheOptions(given));
}

MlirVoxProgram *mlirVoxCompile(const char *source, size_t length,
                               const MlirVoxCompileOptions *options) {
  MlirVoxCompileOptions given{};
  Program program;
  std::unique_ptr<Executable> executable;
  Location nowhere = UnknownLoc::get(&program.getContext());
  if (options && options->size < sizeof(given))
    emitError(nowhere, "the size of the options must be ")
        << sizeof(given) << " or more, but is " << options->size;
  else if (options && options->target > MlirVoxTargetCudaEmulated)
    emitError(nowhere, "there is no target ") << unsigned{options->target};
  else
    executable = compile(program, {source, length}, options ? *options : given);
  return new MlirVoxProgram{program.getMessages(), std::move(executable)};
}

void mlirVoxProgramDestroy(MlirVoxProgram *program) { delete program; }

size_t mlirVoxProgramGetNumMessages(const MlirVoxProgram *program) {
  return program->messages.size();
}

MlirVoxMessage mlirVoxProgramGetMessage(const MlirVoxProgram *program,
                                        size_t index) {
  const Message &message = ArrayRef(program->messages)[index];
  return {static_cast<MlirVoxSeverity>(message.severity), message.text.c_str(),
          message.file.c_str(), message.line, message.column};
}

const VoxSignature *mlirVoxProgramGetSignature(const MlirVoxProgram *program) {
  return program->executable ? &program->executable->getSignature() : nullptr;
}

int mlirVoxProgramGetShapes(const MlirVoxProgram *program, const DLTensor *args,
                            DLTensor *results, VoxCall *call) {
  return program->executable
             ? program->executable->getShapes(args, results, call)
             : VoxBadCall;
}

int mlirVoxProgramRun(const MlirVoxProgram *program, const DLTensor *args,
                      DLTensor *results, VoxCall *call) {
  return program->executable ? program->executable->run(args, results, call)
                             : VoxBadCall;
}

void mlirVoxReleaseMemory() { Executable::releaseMemory(); }
