//===- Api.h - CUDA's driver API, on the CPU ------------------------------===//
//
// There are two devices, with one context each. Work is done at once, unless
// its stream is being captured.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_RUNTIME_EMULATOR_API_H
#define VOX_LIB_RUNTIME_EMULATOR_API_H

#include "Runtime/Driver.h"
#include "Runtime/Emulator/Emulator.h"

#include <functional>
#include <memory>
#include <mutex>

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
#define VOX_DECLARE(name, suffix, parameters)                                  \
  extern "C" int name##suffix parameters;
VOX_DRIVER_FUNCTIONS(VOX_DECLARE)
#undef VOX_DECLARE
// NOLINTEND(readability-identifier-naming)

namespace mlir::vox::emulator {

constexpr int kDevices = 2;

struct Context {
  /// Each reset gives it a new one, and what was loaded before is gone.
  uint64_t id;
  int device, references;
  /// After a kernel's fault, all that needs the context fails until a reset.
  Error fault;
};

/// What tests ask about.
struct Census {
  int64_t modulesLoaded, launches, waits;
  int64_t liveModules, livePools;
  /// The allocations for which a GPU would map memory again after each wait.
  int64_t unkeptAllocations;
  void *lastStream;
  Counts counts;
  bool isCounting;
};

/// It guards all of the emulator's state. A library's destructor may call after
/// the emulator's own have run, so none of that state is ever destroyed.
extern std::mutex mutex;
extern Census census;

/// Null if this thread has none.
Context *getCurrentContext();

/// Runs what needs a current context.
template <typename Body>
int inContext(Body body) {
  std::scoped_lock lock(mutex);
  Context *context = getCurrentContext();
  if (!context)
    return InvalidContext;
  if (context->references == 0)
    return ContextIsDestroyed;
  return context->fault ? context->fault : body();
}

/// Does `work`, or adds it to the graph that `stream` is capturing.
Error submit(void *stream, const std::function<Error()> &work);
bool isCapturing(void *stream);
/// For a call that CUDA forbids while any graph is being captured, unless the
/// thread is in the relaxed mode. A failure spoils those captures.
Error checkSafeUnderCapture();

} // namespace mlir::vox::emulator

#endif // VOX_LIB_RUNTIME_EMULATOR_API_H
