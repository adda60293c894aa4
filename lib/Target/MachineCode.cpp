//===- MachineCode.cpp - From LLVM IR to objects and libraries ------------===//

#include "Target/MachineCode.h"
#include "Codegen/LLVM/TargetMachine.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::vox;

void vox::optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  module.setPICLevel(llvm::PICLevel::BigPIC);
  for (llvm::Function &function : module) {
    // The runtime's functions have a processor already.
    if (function.isDeclaration() || function.hasFnAttribute("target-cpu"))
      continue;
    // A call of memset would cost more than the few elements of a border.
    function.addFnAttr("no-builtin-memset");
    function.addFnAttr("no-builtin-memcpy");
    function.addFnAttr("no-builtin-memmove");
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", machine.getTargetFeatureString());
  }

  runOptimizer(module, machine);
}

static std::string generateCode(CompiledProgram &program,
                                llvm::CodeGenFileType type) {
  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  {
    llvm::legacy::PassManager passes;
    program.machine->addPassesToEmitFile(passes, stream, nullptr, type);
    passes.run(*program.module);
  }
  return std::string(bytes);
}

static llvm::Expected<std::string> linkLibrary(CompiledProgram &program) {
  SmallString<128> folder;
  if (std::error_code code =
          llvm::sys::fs::createUniqueDirectory("vox", folder))
    return llvm::createFileError(folder, code);
  llvm::scope_exit cleanUp(
      [&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  std::string object = (folder + "/program.o").str();
  std::string library = (folder + "/program.so").str();
  std::string target = "--target=" + program.module->getTargetTriple().str();
  SmallVector<StringRef> command{
      VOX_CLANG, target,           "-fuse-ld=lld",
      "-shared", "-static-libgcc", "-Wl,--as-needed,-z,defs",
      "-o",      library,          object,
      "-lm",     "-pthread"};

  if (llvm::Error error = llvm::writeToOutput(object, [&](raw_ostream &stream) {
        stream << generateCode(program, llvm::CodeGenFileType::ObjectFile);
        return llvm::Error::success();
      }))
    return error;
  std::string problem;
  if (llvm::sys::ExecuteAndWait(VOX_CLANG, command, std::nullopt, {}, 0, 0,
                                &problem))
    return llvm::createStringError("linking failed" +
                                   (problem.empty() ? "" : ": " + problem));
  auto linked = llvm::MemoryBuffer::getFile(library);
  if (!linked)
    return llvm::createFileError(library, linked.getError());
  return (*linked)->getBuffer().str();
}

llvm::Expected<std::string> vox::emitFile(CompiledProgram &program,
                                          OutputKind kind) {
  if (kind == OutputKind::Ptx)
    return program.ptx;
  if (kind == OutputKind::SharedLibrary)
    return linkLibrary(program);
  if (kind != OutputKind::LLVM)
    return generateCode(program, kind == OutputKind::Object
                                     ? llvm::CodeGenFileType::ObjectFile
                                     : llvm::CodeGenFileType::AssemblyFile);
  std::string text;
  llvm::raw_string_ostream(text) << *program.module;
  return text;
}
