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

static_assert(MlirVoxCombinerXor == llvm::to_underlying(Combiner::Xor));

/// A caller's options may end before `blocks`.
static constexpr size_t kLeastOptions = offsetof(MlirVoxCompileOptions, blocks);

namespace {
/// Owns what an MlirVoxSweep points to.
struct CompiledSweep {
  std::unique_ptr<MlirVoxProgram> regions, block;
  std::vector<unsigned> reads, writes;
  std::vector<MlirVoxCombiner> combiners;
};
} // namespace

struct MlirVoxProgram {
  std::vector<Message> messages;
  std::unique_ptr<Executable> executable;
  std::vector<CompiledSweep> sweeps;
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

/// Leaves the entry as the only public function, or else cuts it into sweeps.
static FailureOr<std::vector<BlockSweep>>
prepare(Program &program, StringRef source,
        const MlirVoxCompileOptions &given) {
  if (failed(program.parse(source, given.name ? given.name : "<source>")))
    return failure();
  FailureOr<func::FuncOp> entry = program.select(getEntryOptions(given));
  if (failed(entry))
    return failure();
  if (given.blocks)
    return program.cut(*entry, given.blocks);
  program.exportOnly(*entry);
  return std::vector<BlockSweep>();
}

/// `function` is one of a sweep, or empty for the entry.
static std::unique_ptr<MlirVoxProgram>
compile(StringRef source, const MlirVoxCompileOptions &given,
        const std::string &function) {
  Program program;
  auto compiled = std::make_unique<MlirVoxProgram>();
  if (succeeded(prepare(program, source, given)) &&
      succeeded(program.select({function, std::nullopt, std::nullopt})))
    compiled->executable =
        program.compile(getCompileOptions(given), getCacheOptions(given));
  compiled->messages = program.getMessages();
  return compiled;
}

static std::unique_ptr<MlirVoxProgram>
compileSweeps(StringRef source, const MlirVoxCompileOptions &given) {
  Program program;
  std::optional<std::vector<BlockSweep>> sweeps =
      prepare(program, source, given);
  auto compiled = std::make_unique<MlirVoxProgram>();
  compiled->messages = program.getMessages();
  for (const BlockSweep &sweep : sweeps.value_or(std::vector<BlockSweep>())) {
    CompiledSweep &added = compiled->sweeps.emplace_back();
    added.regions = compile(source, given, sweep.getRegionsName());
    added.block = compile(source, given, sweep.name);
    for (const BlockSweep::Read &read : sweep.reads)
      added.reads.push_back(read.tensor);
    for (const BlockSweep::Write &write : sweep.writes) {
      added.writes.push_back(write.tensor);
      added.combiners.push_back(static_cast<MlirVoxCombiner>(write.combiner));
    }
    llvm::append_range(compiled->messages, added.regions->messages);
    llvm::append_range(compiled->messages, added.block->messages);
    if (!added.regions->executable || !added.block->executable) {
      compiled->sweeps.clear();
      break;
    }
  }
  return compiled;
}

static MlirVoxProgram *refuse(const Twine &text) {
  auto *program = new MlirVoxProgram;
  program->messages.emplace_back().text = text.str();
  return program;
}

MlirVoxProgram *mlirVoxCompile(const char *source, size_t length,
                               const MlirVoxCompileOptions *options) {
  MlirVoxCompileOptions given{};
  if (options && options->size < kLeastOptions)
    return refuse("the size of the options must be " + Twine(kLeastOptions) +
                  " or more, but is " + Twine(options->size));
  if (options)
    std::memcpy(&given, options,
                options->size < sizeof(given) ? kLeastOptions : sizeof(given));
  if (given.target > MlirVoxTargetCudaEmulated)
    return refuse("there is no target " + Twine(unsigned{given.target}));
  return (given.blocks ? compileSweeps({source, length}, given)
                       : compile({source, length}, given, ""))
      .release();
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

size_t mlirVoxProgramGetNumSweeps(const MlirVoxProgram *program) {
  return program->sweeps.size();
}

MlirVoxSweep mlirVoxProgramGetSweep(const MlirVoxProgram *program,
                                    size_t index) {
  const CompiledSweep &sweep = ArrayRef(program->sweeps)[index];
  return {sweep.regions.get(),   sweep.block.get(),  sweep.reads.data(),
          sweep.writes.data(),   sweep.reads.size(), sweep.writes.size(),
          sweep.combiners.data()};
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
