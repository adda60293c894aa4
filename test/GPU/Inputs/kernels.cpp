// Kernels for emulator.py, among them some that Vox must never emit. Each takes
// the address of an array of 32-bit words.
#include "Runtime/Emulator/Emulator.h"

using namespace mlir::vox::emulator;

static uint32_t &getWord(void **parameters, const Thread *t, int64_t index) {
  uint64_t address = *static_cast<uint64_t *>(parameters[0]) + 4 * index;
  return *static_cast<uint32_t *>(t->access(address, 4, 4));
}

/// Warp n sums 2^n neighbouring lanes.
static void sumLanes(void **parameters, const Thread *t) {
  int64_t id = t->threadId;
  uint32_t sum = id;
  for (uint32_t step = 1; step < 1U << id / kWarpSize; step *= 2)
    sum += t->shuffle(~0U, sum, step, 31, 1);
  t->barrier(2);
  getWord(parameters, t, t->blockId * t->blockSize + id) = sum;
}

static void skipShuffle(void **, const Thread *t) {
  if (t->threadId != 5)
    t->shuffle(~0U, 0, 1, 31, 1);
}

static void splitShuffle(void **, const Thread *t) {
  t->shuffle(~0U, 0, 1, 31, t->threadId % 2);
}

static void shuffleHalf(void **, const Thread *t) {
  t->shuffle(0xFFFF, 0, 1, 31, 1);
}

static void skipBarrier(void **, const Thread *t) {
  if (t->threadId >= kWarpSize)
    t->barrier(1);
}

extern "C" const Kernel image[] = {
    {"sumLanes", sumLanes, true},         {"skipShuffle", skipShuffle, true},
    {"splitShuffle", splitShuffle, true}, {"shuffleHalf", shuffleHalf, true},
    {"skipBarrier", skipBarrier, true},   {}};
