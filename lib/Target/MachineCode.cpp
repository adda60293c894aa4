//===- MachineCode.cpp - From LLVM IR to objects and libraries ------------===//

#include "Target/MachineCode.h"
#include "Codegen/LLVM/TargetMachine.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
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

/// LLVM writes an array of floats one at a time, and one of bytes at once.
static void storeWeightsAsBytes(llvm::Module &module) {
  constexpr size_t kLargeBytes = 1 << 12;
  if (module.getDataLayout().isLittleEndian() != llvm::sys::IsLittleEndianHost)
    return;
  for (llvm::GlobalVariable &global : module.globals()) {
    auto *array = llvm::dyn_cast_if_present<llvm::ConstantDataArray>(
        global.hasInitializer() ? global.getInitializer() : nullptr);
    if (array && global.getAlign() &&
        array->getRawDataValues().size() >= kLargeBytes)
      global.replaceInitializer(llvm::ConstantDataArray::getString(
          module.getContext(), array->getRawDataValues(), /*AddNull=*/false));
  }
}

static std::string generateCode(CompiledProgram &program,
                                llvm::CodeGenFileType type) {
  storeWeightsAsBytes(*program.module);
  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  {
    llvm::legacy::PassManager passes;
    program.machine->addPassesToEmitFile(passes, stream, nullptr, type);
    passes.run(*program.module);
  }
  return std::string(bytes);
}

std::string vox::emitObjectForJit(CompiledProgram &program) {
  llvm::Module &module = *program.module;
  llvm::IRBuilder<> ir(module.getContext());
  ir.SetInsertPoint(llvm::BasicBlock::Create(
      ir.getContext(), "",
      llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), false),
                             llvm::GlobalValue::ExternalLinkage, kUnloadSymbol,
                             module)));
  for (auto destructor : llvm::orc::getDestructors(module))
    ir.CreateCall(destructor.Func);
  ir.CreateRetVoid();
  if (llvm::GlobalVariable *list = module.getNamedGlobal("llvm.global_dtors"))
    list->eraseFromParent();
  return generateCode(program, llvm::CodeGenFileType::ObjectFile);
}

/// The start of a command that links for `triple`. Vox's own clang and lld link
/// for any target, but the wheel may be where they aren't.
static llvm::Expected<SmallVector<std::string>>
findLinker(const llvm::Triple &triple) {
  if (llvm::sys::fs::can_execute(VOX_CLANG) &&
      llvm::sys::findProgramByName("ld.lld",
                                   llvm::sys::path::parent_path(VOX_CLANG)))
    return SmallVector<std::string>{VOX_CLANG, "--target=" + triple.str(),
                                    "-fuse-ld=lld"};
  std::string name = triple.getArch() == getTriple("").getArch()
                         ? "cc"
                         : (triple.getArchName() + "-linux-gnu-gcc").str();
  if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
    return SmallVector<std::string>{*path};
  return llvm::createStringError("linking a library needs '" + name +
                                 "' on the PATH; --emit=obj needs nothing");
}

static llvm::Expected<std::string> linkLibrary(CompiledProgram &program) {
  auto linker = findLinker(program.module->getTargetTriple());
  if (!linker)
    return linker.takeError();
  SmallString<128> folder;
  if (std::error_code code =
          llvm::sys::fs::createUniqueDirectory("vox", folder))
    return llvm::createFileError(folder, code);
  llvm::scope_exit cleanUp(
      [&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  std::string object = (folder + "/program.o").str();
  std::string library = (folder + "/program.so").str();
  std::string log = (folder + "/log").str();
  auto command = llvm::to_vector_of<StringRef>(*linker);
  command.append({"-shared", "-static-libgcc", "-Wl,--as-needed,-z,defs", "-o",
                  library, object, "-lm", "-pthread"});

  if (llvm::Error error = llvm::writeToOutput(object, [&](raw_ostream &stream) {
        stream << generateCode(program, llvm::CodeGenFileType::ObjectFile);
        return llvm::Error::success();
      }))
    return error;
  std::string problem;
  if (llvm::sys::ExecuteAndWait(command.front(), command, std::nullopt,
                                {std::nullopt, log, log}, 0, 0, &problem)) {
    if (auto output = llvm::MemoryBuffer::getFile(log))
      problem += (*output)->getBuffer().rtrim();
    return llvm::createStringError("linking failed: " + problem);
  }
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
