//===- Program.h - From text or bytecode to machine code ------------------===//
//
//   Program program;
//   std::unique_ptr<Executable> executable;
//   if (succeeded(program.parse(text, "smooth.mlir")))
//     executable = program.compile();
//   for (const Message &message : program.getMessages())
//     llvm::errs() << message.str() << "\n";
//
//===----------------------------------------------------------------------===//

#ifndef VOX_COMPILER_PROGRAM_H
#define VOX_COMPILER_PROGRAM_H

#include "vox/Compiler/Blocks.h"
#include "vox/Compiler/Executable.h"
#include "vox/Compiler/Options.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::vox {

/// A diagnostic, as a value that outlives its context.
struct Message {
  /// As in "smooth.mlir:3:12: error: the window must fit".
  std::string str() const;

  DiagnosticSeverity severity = DiagnosticSeverity::Error;
  std::string text;
  /// The line is 0 where there is no location.
  std::string file;
  unsigned line = 0, column = 0;
};

/// What vox-compile writes.
struct Artifact {
  std::string code, header;
};

/// A module with a context of its own. One thread at a time may use a program,
/// and any number of programs may be compiled at once. Whatever fails leaves an
/// error among the messages.
class Program {
public:
  /// Starts empty. Messages go to `log` too, with their source lines.
  explicit Program(raw_ostream &log = llvm::nulls());
  Program(const Program &) = delete;
  ~Program();

  /// Reads text, bytecode or a TensorFlow export. Messages call it `name`.
  LogicalResult parse(StringRef source, StringRef name);
  /// The same, without a copy.
  LogicalResult parse(std::unique_ptr<llvm::MemoryBuffer> source);

  /// Applies `options`, and returns the entry or else its gradient. If they
  /// name a function, no other stays public but that gradient.
  FailureOr<func::FuncOp> select(const EntryOptions &options);
  /// Makes `entry` the only public function.
  void exportOnly(func::FuncOp entry);
  /// Imports, inlines and infers shapes, which gives the public functions their
  /// final types. No handle to a function stays valid.
  LogicalResult prepare();
  /// Replaces `entry` and all other public functions with the two of each of
  /// its sweeps. `axes` is the value of --blocks. What is left to do with the
  /// program is to select one by name, to emit and to compile.
  FailureOr<std::vector<BlockSweep>> cut(func::FuncOp entry, StringRef axes);

  /// Uses up the program, and gives a file with all its public functions.
  std::optional<Artifact> emit(OutputKind kind,
                               const CompileOptions &options = {});
  /// Uses up the program, and loads its entry. Null after an error.
  std::unique_ptr<Executable> compile(const CompileOptions &options = {},
                                      const CacheOptions &cache = {});

  /// The errors, notes and remarks so far.
  ArrayRef<Message> getMessages() const { return messages; }
  ModuleOp getModule() { return *module; }
  MLIRContext &getContext() { return context; }

private:
  LogicalResult record(Diagnostic &diagnostic);
  LogicalResult report(const Message &message);
  LogicalResult report(llvm::Error error);
  /// Fails once the program is used up.
  LogicalResult requireUnused();

  raw_ostream &log;
  std::vector<Message> messages;
  MLIRContext context;
  std::shared_ptr<llvm::SourceMgr> sources;
  std::optional<SourceMgrDiagnosticHandler> printer;
  OwningOpRef<ModuleOp> module;
  /// Once the program has been cut: the type that its entry had, and its
  /// sweeps.
  FunctionType cutType;
  std::vector<BlockSweep> sweeps;
  bool isUsedUp = false;
};

} // namespace mlir::vox

#endif // VOX_COMPILER_PROGRAM_H
