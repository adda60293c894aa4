//===- Jit.cpp - Compiled code, loaded into this process ------------------===//

#include "Execution/Jit.h"
#include "Target/MachineCode.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;
using namespace mlir::vox;

Jit::Jit() = default;
Jit::~Jit() = default;

llvm::Error Jit::load(CompiledProgram &program) {
  std::string problem, object;
  if (program.usesOpenMP() && llvm::sys::DynamicLibrary::LoadLibraryPermanently(
                                  "libomp.so.5", &problem))
    return llvm::createStringError(problem + "; use --threads=1 to do without");
  if (llvm::Error error =
          emitFile(program, OutputKind::Object).moveInto(object))
    return error;
  if (llvm::Error error = llvm::orc::LLJITBuilder().create().moveInto(jit))
    return error;
  return jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object));
}

llvm::Expected<Jit::Function *> Jit::lookup(const Twine &symbol) {
  llvm::Expected<llvm::orc::ExecutorAddr> address = jit->lookup(symbol.str());
  if (!address)
    return address.takeError();
  return address->toPtr<Function>();
}
