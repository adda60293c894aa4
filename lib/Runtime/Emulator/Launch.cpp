//===- Launch.cpp - Blocks in turn, and threads as fibers -----------------===//

#include "Runtime/Emulator/Emulator.h"

#include <ucontext.h>

#include <array>
#include <memory>
#include <vector>

using namespace mlir::vox;
using namespace mlir::vox::emulator;

namespace {
struct Fiber {
  ucontext_t context;
  std::array<char, 128 << 10> stack;
};

/// The caller holds the driver's lock, so one launch runs at a time.
struct Launch {
  const Kernel *kernel;
  void **parameters;
  Thread thread;
  Error error;
  ucontext_t scheduler;
  Fiber *fiber;
  int64_t finished;
} current;
} // namespace

/// After a fault, the thread goes on with an access to no effect.
static void *access(uint64_t address, uint64_t bytes, uint64_t alignment) {
  char *memory = translate(address, bytes);
  if (memory && address % alignment == 0)
    return memory;
  current.error = memory ? MisalignedAddress : IllegalAddress;
  static std::array<char, 1024> nowhere;
  return nowhere.data();
}

static void barrier() {
  swapcontext(&current.fiber->context, &current.scheduler);
}

static void runThread() {
  current.kernel->run(current.parameters, &current.thread);
  ++current.finished;
}

/// Runs each thread up to its next barrier. Odd blocks go backward, so that a
/// missing barrier shows whichever thread it favours.
template <typename Step>
static void forEachThread(Step step) {
  Thread &thread = current.thread;
  for (int64_t i = 0; i < thread.blockSize; ++i) {
    thread.threadId = thread.blockId % 2 ? thread.blockSize - 1 - i : i;
    step();
  }
}

static void runFibers() {
  static std::vector<std::unique_ptr<Fiber>> fibers;
  while (static_cast<int64_t>(fibers.size()) < current.thread.blockSize)
    getcontext(&fibers.emplace_back(new Fiber)->context);
  forEachThread([] {
    Fiber &fiber = *fibers[current.thread.threadId];
    fiber.context.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
    fiber.context.uc_link = &current.scheduler;
    makecontext(&fiber.context, runThread, 0);
  });
  for (current.finished = 0; current.finished == 0;)
    forEachThread([] {
      current.fiber = fibers[current.thread.threadId].get();
      swapcontext(&current.scheduler, &current.fiber->context);
    });
  // The others wait at a barrier that some threads never came to.
  if (current.finished != current.thread.blockSize)
    current.error = LaunchFailed;
}

Error emulator::launch(const Kernel &kernel, int64_t blocks, int64_t threads,
                       uint64_t sharedBytes, void **parameters) {
  current.kernel = &kernel;
  current.parameters = parameters;
  current.thread = {0, threads, 0, blocks, access, barrier};
  current.error = Success;
  for (int64_t &block = current.thread.blockId;
       block < blocks && !current.error; ++block) {
    resetSharedMemory(sharedBytes);
    if (kernel.hasBarriers)
      runFibers();
    else
      forEachThread(runThread);
  }
  return current.error;
}
