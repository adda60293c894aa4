//===- Jit.cpp - Compiled code, loaded into this process ------------------===//

#include "Execution/Jit.h"
#include "Target/MachineCode.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir;
using namespace mlir::vox;

Jit::Jit() = default;

Jit::~Jit() {
  for (void (*destructor)() : destructors)
    destructor();
}

/// The JIT runs no destructors of an object, so they are exported instead.
static SmallVector<std::string> exportDestructors(llvm::Module &module) {
  SmallVector<std::string> names;
  for (auto destructor : llvm::orc::getDestructors(module)) {
    destructor.Func->setLinkage(llvm::GlobalValue::ExternalLinkage);
    names.push_back(destructor.Func->getName().str());
  }
  if (llvm::GlobalVariable *list = module.getNamedGlobal("llvm.global_dtors"))
    list->eraseFromParent();
  return names;
}

llvm::Error Jit::load(CompiledProgram &program) {
  SmallVector<std::string> names = exportDestructors(*program.module);
  std::string object;
  if (llvm::Error error =
          emitFile(program, OutputKind::Object).moveInto(object))
    return error;
  if (llvm::Error error = llvm::orc::LLJITBuilder().create().moveInto(jit))
    return error;
  if (llvm::Error error =
          jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;
  for (StringRef name : names) {
    llvm::Expected<llvm::orc::ExecutorAddr> address = jit->lookup(name);
    if (!address)
      return address.takeError();
    destructors.push_back(address->toPtr<void()>());
  }
  return llvm::Error::success();
}

llvm::Expected<Jit::Function *> Jit::lookup(const Twine &symbol) {
  llvm::Expected<llvm::orc::ExecutorAddr> address = jit->lookup(symbol.str());
  if (!address)
    return address.takeError();
  return address->toPtr<Function>();
}
