//===- Executable.cpp - A compiled function, loaded into this process -----===//

#include "vox/Compiler/Executable.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Compiler/MemoryPool.h"
#include "Target/Exports.h"
#include "Target/MachineCode.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <dlfcn.h>

extern "C" {
#include "Runtime/Threads.h"

/// Processor.c comes along with the pool of threads, and asks for this.
extern const char __vox_features[] = "";
}

using namespace mlir;
using namespace mlir::vox;
namespace orc = llvm::orc;

Executable::Executable() = default;

Executable::~Executable() {
  if (unload)
    unload();
}

void Executable::releaseMemory() { drainPool(); }

/// Gives compiled code what it calls outside itself.
static llvm::Error addLibraries(orc::LLJIT &jit) {
  orc::JITDylib &main = jit.getMainJITDylib();
  // A host such as Python has not loaded these for all to see.
  for (const char *library : {"libm.so.6", "libgcc_s.so.1"}) {
    auto generator = orc::DynamicLibrarySearchGenerator::Load(
        library, jit.getDataLayout().getGlobalPrefix());
    if (!generator)
      return generator.takeError();
    main.addGenerator(std::move(*generator));
  }
  auto define = [&](StringRef name, auto *function) {
    return orc::SymbolMap::value_type(
        jit.mangleAndIntern(name), orc::ExecutorSymbolDef::fromPtr(function));
  };
  // dlopen searches the run path of the library that calls it, and compiled
  // code is in no library. Through this function the caller is Vox, whose run
  // path has the emulator. The volatile keeps it from being a tail call.
  auto *open = +[](const char *name, int flags) {
    void *volatile handle = dlopen(name, flags);
    return handle;
  };
  return main.define(orc::absoluteSymbols({define("malloc", allocatePooled),
                                           define("free", freePooled),
                                           define("dlopen", open)}));
}

llvm::Expected<std::unique_ptr<Executable>> Executable::load(StringRef object,
                                                             StringRef symbol) {
  initializeTargets();
  std::unique_ptr<Executable> loaded(new Executable);
  if (llvm::Error error = orc::LLJITBuilder()
                              .setPlatformSetUp(orc::setUpInactivePlatform)
                              .create()
                              .moveInto(loaded->jit))
    return error;
  orc::LLJIT &jit = *loaded->jit;
  // By default the session prints why an object doesn't link.
  auto problems = std::make_shared<SmallVector<std::string>>();
  auto note = [problems](llvm::Error error) {
    if (error)
      problems->push_back(toString(std::move(error)));
  };
  jit.getExecutionSession().setErrorReporter(note);
  note(addLibraries(jit));
  note(jit.addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));

  auto find = [&](const Twine &name, auto *&function) {
    orc::ExecutorAddr address;
    note(jit.lookup(name.str()).moveInto(address));
    function = address.toPtr<std::remove_reference_t<decltype(function)>>();
  };
  const VoxSignature *(*describe)() = nullptr;
  find(symbol, loaded->body);
  find(symbol + kShapesExportSuffix, loaded->shapes);
  find(symbol + kSignatureExportSuffix, describe);
  find(kUnloadSymbol, loaded->unload);
  if (!problems->empty())
    return llvm::createStringError("the compiled code doesn't load: " +
                                   problems->front());
  loaded->signature = describe();
  return loaded;
}

int Executable::invoke(Function *function, const DLTensor *args,
                       DLTensor *results, VoxCall *call) {
  if (!call || call->size < offsetof(VoxCall, lends) || __vox_is_lending(call))
    return function(args, results, call);
  // Each executable has its own copy of the runtime, and would start a thread
  // pool of its own. So the call is lent the one that this library has.
  VoxCall lending;
  lending.size = sizeof(lending);
  lending.threads = call->threads;
  lending.stream = call->stream;
  lending.lends = VOX_LENDS_THREADS;
  lending.parallel_for = [](void *, int64_t count, VoxTask *task, void *job) {
    __vox_run_with_helpers(count, task, job);
  };
  lending.pool = nullptr;
  int status = function(args, results, &lending);
  std::memcpy(call->error, lending.error, std::strlen(lending.error) + 1);
  return status;
}
