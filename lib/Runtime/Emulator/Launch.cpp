//===- Launch.cpp - Blocks in turn, and threads as fibers -----------------===//
//
// One host thread runs the thread blocks one after another, and within each the
// warps. A GPU thread that has to wait for others, at a shuffle or a barrier,
// is suspended as a fiber. When all lanes of its warp stand at the same
// shuffle, they exchange their values and go on. When they stand at a barrier,
// the next warp runs.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Emulator/Emulator.h"
#include "Runtime/Emulator/Fiber.h"
#include "Runtime/Emulator/Traffic.h"

#include <algorithm>
#include <array>
#include <memory>

using namespace mlir::vox;
using namespace mlir::vox::emulator;

namespace {
enum class Stop : uint8_t { Start, Shuffle, Barrier, End };

/// Where a thread stands while the others run.
struct Lane {
  Stop stop;
  uint32_t site, offered, received, laneMask;
};

/// The caller holds the driver's lock, so one launch runs at a time.
struct Launch {
  const Kernel *kernel;
  void **parameters;
  Thread thread;
  Error error;
  std::unique_ptr<Traffic> traffic;
  std::array<Lane, kMaxThreads> lanes;
  std::array<std::unique_ptr<Fiber>, kMaxThreads> fibers;
} current;
} // namespace

/// After a fault, the thread goes on with an access to no effect.
static void *access(uint64_t address, const Access *access) {
  char *memory = translate(address, access->bytes);
  if (memory && (address & (access->alignment - 1)) == 0) {
    if (current.traffic)
      current.traffic->note(current.thread.threadId % kWarpSize, address,
                            *access);
    return memory;
  }
  current.error = memory ? MisalignedAddress : IllegalAddress;
  static std::array<char, 1024> nowhere;
  return nowhere.data();
}

static Lane &getLane() { return current.lanes[current.thread.threadId]; }

static void barrier(uint32_t site) {
  getLane() = {Stop::Barrier, site, 0, 0, 0};
  Fiber::suspend();
}

static uint32_t shuffle(uint32_t members, uint32_t value, uint32_t laneMask,
                        uint32_t lastLane, uint32_t site) {
  if (members != UINT32_MAX || lastLane != kWarpSize - 1)
    current.error = IllegalInstruction;
  getLane() = {Stop::Shuffle, site, value, 0, laneMask};
  Fiber::suspend();
  return getLane().received;
}

static void runThread() {
  current.kernel->run(current.parameters, &current.thread);
  getLane() = {Stop::End, 0, 0, 0, 0};
}

/// Odd blocks go backward, so that a missing barrier shows whichever thread it
/// favours.
static int64_t getTurn(int64_t i, int64_t count) {
  return current.thread.blockId % 2 ? count - 1 - i : i;
}

/// Runs a thread up to its next shuffle or barrier.
static void advance(int64_t threadId) {
  current.thread.threadId = threadId;
  if (!current.kernel->synchronizes)
    return runThread();
  std::unique_ptr<Fiber> &fiber = current.fibers[threadId];
  if (!fiber)
    fiber = std::make_unique<Fiber>();
  if (getLane().stop == Stop::Start)
    return fiber->start(runThread);
  fiber->resume();
}

/// Runs a warp up to its next barrier, or to its end.
static Stop runWarp(int64_t first) {
  int64_t size = std::min(kWarpSize, current.thread.blockSize - first);
  Lane *lanes = &current.lanes[first];
  while (!current.error) {
    for (int64_t i = 0; i < size; ++i)
      advance(first + getTurn(i, size));
    if (current.error)
      break;
    bool isTogether = std::all_of(lanes, lanes + size, [&](const Lane &lane) {
      return lane.stop == lanes->stop && lane.site == lanes->site;
    });
    if (isTogether && lanes->stop != Stop::Shuffle)
      return lanes->stop;
    if (!isTogether || size != kWarpSize)
      current.error = LaunchFailed;
    for (int64_t i = 0; i < size; ++i)
      lanes[i].received = lanes[(i ^ lanes[i].laneMask) % kWarpSize].offered;
  }
  return Stop::End;
}

static void runBlock() {
  int64_t warps = (current.thread.blockSize - 1) / kWarpSize + 1, ended = 0;
  std::fill_n(current.lanes.begin(), current.thread.blockSize, Lane{});
  while (ended == 0)
    for (int64_t i = 0; i < warps; ++i) {
      ended += runWarp(getTurn(i, warps) * kWarpSize) == Stop::End;
      if (current.traffic)
        current.traffic->endWarp();
    }
  if (current.traffic)
    current.traffic->endBlock();
  // The others wait at a barrier that some threads never came to.
  if (ended != warps && !current.error)
    current.error = LaunchFailed;
}

Error emulator::launch(const Kernel &kernel, int64_t blocks, int64_t threads,
                       uint64_t sharedBytes, void **parameters,
                       Counts *counts) {
  current.traffic = counts ? std::make_unique<Traffic>(*counts) : nullptr;
  current.kernel = &kernel;
  current.parameters = parameters;
  current.thread = {0, threads, 0, blocks, access, barrier, shuffle};
  current.error = Success;
  for (int64_t &block = current.thread.blockId;
       block < blocks && !current.error; ++block) {
    resetSharedMemory(sharedBytes);
    runBlock();
  }
  return current.error;
}
