// Kernels for emulator.py, among them some that Vox must never emit. Each takes
// the address of an array of 32-bit words.
#include "Runtime/Emulator/Emulator.h"

using namespace mlir::vox::emulator;

static uint64_t getArray(void **parameters) {
  return *static_cast<uint64_t *>(parameters[0]);
}

static void *touch(const Thread *t, uint64_t address, Access access) {
  return t->access(address, &access);
}

/// Each block loads the same 512 bytes twice, in wide loads and in wide ones
/// that aren't aligned. Then it stores a word in each of 16 other sectors,
/// twice.
static void moveGlobal(void **parameters, const Thread *t) {
  uint64_t array = getArray(parameters);
  touch(t, array + 16 * t->threadId, {1, 16, 16, false});
  touch(t, array + 16 * t->threadId, {2, 16, 4, false});
  for (int turn = 0; turn < 2; ++turn)
    touch(t, array + 1024 + 16 * t->threadId, {3, 4, 4, true});
}

template <uint32_t Bytes, uint32_t Stride>
static void readShared(void **, const Thread *t) {
  touch(t, kSharedAddress + Stride * t->threadId, {1, Bytes, Bytes, false});
}

/// Warp n sums 2^n neighbouring lanes.
static void sumLanes(void **parameters, const Thread *t) {
  int64_t id = t->threadId;
  uint32_t sum = id;
  for (uint32_t step = 1; step < 1U << id / kWarpSize; step *= 2)
    sum += t->shuffle(~0U, sum, step, 31, 1);
  t->barrier(2);
  uint64_t word = getArray(parameters) + 4 * (t->blockId * t->blockSize + id);
  *static_cast<uint32_t *>(touch(t, word, {3, 4, 4, true})) = sum;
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

static constexpr int64_t kPointer[] = {8, 0}, kTooMany[] = {1, 4096, 0};

static constexpr Kernel describe(const char *name, decltype(Kernel::run) run,
                                 bool synchronizes) {
  return {name, run, synchronizes, kPointer, 75, false};
}

extern "C" const Kernel image[] = {
    describe("sumLanes", sumLanes, true),
    describe("skipShuffle", skipShuffle, true),
    describe("splitShuffle", splitShuffle, true),
    describe("shuffleHalf", shuffleHalf, true),
    describe("skipBarrier", skipBarrier, true),
    describe("moveGlobal", moveGlobal, false),
    describe("read4by0", readShared<4, 0>, false),
    describe("read4by4", readShared<4, 4>, false),
    describe("read4by8", readShared<4, 8>, false),
    describe("read4by128", readShared<4, 128>, false),
    describe("read8by8", readShared<8, 8>, false),
    describe("read16by16", readShared<16, 16>, false),
    describe("read16by32", readShared<16, 32>, false),
    {}};

extern "C" const Kernel withStaticMemory[] = {
    {"kernel", skipBarrier, true, kPointer, 75, true}, {}};
extern "C" const Kernel withTooManyParameters[] = {
    {"kernel", skipBarrier, true, kTooMany, 75, false}, {}};
