//===- Emulator.h - How the emulator runs a kernel ------------------------===//
//
// An emulated program has its kernels as host functions (see
// Target/Emulation.h). They ask a Thread for their special registers, and for
// the real address of each access.
//
// Device memory has addresses that the host can't follow, and each access is
// translated. So the host crashes if it reads the device's memory, and a kernel
// gets an error if it reads the host's or leaves its allocation.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_RUNTIME_EMULATOR_EMULATOR_H
#define VOX_LIB_RUNTIME_EMULATOR_EMULATOR_H

#include "Runtime/Emulator/Counts.h"

#include <cstdint>

namespace mlir::vox::emulator {

constexpr int64_t kWarpSize = 32, kMaxThreads = 1024;

/// A load or a store. A `site` numbers an instruction in its kernel.
struct Access {
  uint32_t site, bytes, alignment, isStore;
};

struct Thread {
  /// Along x, which is all that Vox's kernels use.
  int64_t threadId, blockSize, blockId, gridSize;
  void *(*access)(uint64_t address, const Access *access);
  void (*barrier)(uint32_t site);
  /// The operands of shfl.sync.bfly.
  uint32_t (*shuffle)(uint32_t members, uint32_t value, uint32_t laneMask,
                      uint32_t lastLane, uint32_t site);
};

/// A module's image is an array of these, up to one without a name.
struct Kernel {
  const char *name;
  void (*run)(void **parameters, const Thread *thread);
  /// Whether it has barriers or shuffles.
  int64_t synchronizes;
  /// The size of each, up to a 0.
  const int64_t *parameterBytes;
  /// The number in the sm_NN that it is for.
  int64_t arch;
  int64_t hasStaticSharedMemory;
};

/// A device address is a slot and an offset. The host can't follow one.
constexpr unsigned kOffsetBits = 40;
constexpr uint64_t kFirstAddress = uint64_t{1} << 62;
/// The first slot is the running block's shared memory.
constexpr uint64_t kSharedAddress = kFirstAddress;

constexpr uint64_t getSlot(uint64_t address) {
  return (address - kFirstAddress) >> kOffsetBits;
}

/// The values of CUresult that the emulator returns.
enum Error : uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidDevice = 101,
  InvalidContext = 201,
  InvalidPtx = 218,
  InvalidHandle = 400,
  IllegalState = 401,
  NotFound = 500,
  IllegalAddress = 700,
  ContextIsDestroyed = 709,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  LaunchFailed = 719,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureImplicit = 906,
};

/// Returns 0 if there is no memory. New memory holds a pattern of garbage. The
/// host can follow the address of managed memory.
uint64_t allocate(uint64_t bytes, bool isManaged);
/// Takes an allocation's memory away, or gives it new memory at its address.
/// Fails if that is no change.
bool setMapped(uint64_t address, bool isMapped);
bool release(uint64_t address);
int64_t countAllocations();
/// Null unless all of the bytes lie in one allocation.
char *translate(uint64_t address, uint64_t bytes);
void resetSharedMemory(uint64_t bytes);

/// Adds to `counts`, if there are any.
Error launch(const Kernel &kernel, int64_t blocks, int64_t threads,
             uint64_t sharedBytes, void **parameters, Counts *counts);

} // namespace mlir::vox::emulator

#endif // VOX_LIB_RUNTIME_EMULATOR_EMULATOR_H
