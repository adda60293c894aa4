//===- CompileTool.cpp - What vox-compile does ----------------------------===//

#include "Tools/CommonFlags.h"
#include "Tools/OutputFiles.h"
#include "Tools/Report.h"
#include "Tools/Tools.h"
#include "vox/Compiler/Program.h"

#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::vox;
namespace cl = llvm::cl;

static std::optional<Artifact> compileFile(StringRef path,
                                           const EntryOptions &entry,
                                           std::optional<StringRef> blocks,
                                           OutputKind kind,
                                           const CompileOptions &options) {
  Program program(llvm::errs());
  std::unique_ptr<llvm::MemoryBuffer> source = readSource(path);
  if (!source || failed(program.parse(std::move(source))))
    return std::nullopt;
  // Otherwise there need not be an entry.
  if (!entry.function.empty() || entry.argShapes || entry.vjp || blocks) {
    FailureOr<func::FuncOp> selected = program.select(entry);
    if (failed(selected) || (blocks && failed(program.cut(*selected, *blocks))))
      return std::nullopt;
  }
  return program.emit(kind, options);
}

int vox::voxCompileMain(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CommonFlags flags;
  cl::opt<std::string> output("o", cl::Required, cl::value_desc("path"),
                              flags.in, cl::desc("The file to write"));
  cl::opt<OutputKind> kind(
      "emit", cl::desc("What to write"), cl::init(OutputKind::SharedLibrary),
      cl::values(clEnumValN(OutputKind::SharedLibrary, "so",
                            "A shared library (default)"),
                 clEnumValN(OutputKind::Object, "obj", "An object file"),
                 clEnumValN(OutputKind::LLVM, "llvm", "LLVM IR"),
                 clEnumValN(OutputKind::Assembly, "asm", "Assembly"),
                 clEnumValN(OutputKind::Ptx, "ptx", "The GPU's kernels")),
      flags.in);
  cl::opt<std::string> header("header", cl::value_desc("path"), flags.in,
                              cl::desc("Also write a C header"));
  cl::opt<std::string> prefix(
      "prefix", cl::init("vox_"), flags.in,
      cl::desc("What symbols start with (default: vox_)"));
  cl::opt<std::string> triple(
      "triple", flags.in,
      cl::desc("Cross-compile, for a target such as aarch64-linux-gnu"));
  cl::opt<int32_t> threads(
      "threads", cl::value_desc("1"), flags.in,
      cl::desc("Use only the calling thread (default: each call decides)"));
  cl::opt<std::string> blocks(
      "blocks", cl::ValueOptional, cl::value_desc("1:2:3,none"), flags.in,
      cl::desc("Export functions that compute the entry block by block, with "
               "these axes of each argument cut (default: all)"));
  flags.parse(argc, argv, "Compiles a Vox program to a library with a C ABI\n");
  if (threads != 0 && threads != 1)
    return failed(report("--threads can only be 1 here, but is " +
                         llvm::Twine(threads) +
                         "; other counts go in VoxCall::threads"));

  SmallVector<std::string> paths{output};
  if (!header.empty())
    paths.push_back(header);
  if (failed(report(checkOutputPaths(paths, flags.source))))
    return 1;
  CompileOptions options = flags.getCompileOptions();
  options.prefix = prefix;
  options.triple = triple;
  options.useThreads = threads != 1;
  std::optional<Artifact> artifact =
      compileFile(flags.source, flags.getEntryOptions(),
                  blocks.getNumOccurrences() ? std::optional<StringRef>(blocks)
                                             : std::nullopt,
                  kind, options);
  if (!artifact)
    return 1;
  SmallVector<OutputFile> files{
      {output, {artifact->code}, kind == OutputKind::SharedLibrary}};
  if (!header.empty())
    files.push_back({header, {artifact->header}});
  return failed(report(writeFiles(files)));
}
