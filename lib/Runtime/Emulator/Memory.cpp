//===- Memory.cpp - Device memory, apart from the host's ------------------===//

#include "Runtime/Emulator/Emulator.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <vector>

using namespace mlir::vox;
using namespace mlir::vox::emulator;

static constexpr char kGarbage = '\xA5';
/// The rest of a huge allocation stays untouched, so that it takes no memory.
static constexpr uint64_t kMaxGarbage = 64 << 20;

namespace {
struct Slot {
  char *memory = nullptr;
  uint64_t bytes = 0;
};
struct State {
  std::vector<Slot> slots = std::vector<Slot>(1);
  /// The oldest is reused first, so that a stale address is likely to fault.
  std::deque<uint64_t> freeSlots;
  std::vector<char> shared;
} state; // NOLINT(bugprone-throwing-static-initialization)
} // namespace

static uint64_t getOffset(uint64_t address) {
  return address % (uint64_t{1} << kOffsetBits);
}

uint64_t emulator::allocate(uint64_t bytes) {
  auto *memory = static_cast<char *>(
      getOffset(bytes) == bytes ? std::calloc(bytes, 1) : nullptr);
  if (!memory)
    return 0;
  std::memset(memory, kGarbage, std::min(bytes, kMaxGarbage));
  constexpr size_t kQuarantine = 1024;
  uint64_t slot = state.slots.size();
  if (state.freeSlots.size() > kQuarantine) {
    slot = state.freeSlots.front();
    state.freeSlots.pop_front();
  } else {
    state.slots.emplace_back();
  }
  state.slots[slot] = {memory, bytes};
  return kFirstAddress + (slot << kOffsetBits);
}

bool emulator::release(uint64_t address) {
  if (address == kSharedAddress || getOffset(address) != 0 ||
      !translate(address, 1))
    return false;
  std::free(state.slots[getSlot(address)].memory);
  state.slots[getSlot(address)] = {};
  state.freeSlots.push_back(getSlot(address));
  return true;
}

int64_t emulator::countAllocations() {
  return static_cast<int64_t>(state.slots.size() - state.freeSlots.size() - 1);
}

char *emulator::translate(uint64_t address, uint64_t bytes) {
  if (getSlot(address) >= state.slots.size())
    return nullptr;
  const Slot &slot = state.slots[getSlot(address)];
  uint64_t offset = getOffset(address);
  return bytes <= slot.bytes && offset <= slot.bytes - bytes
             ? slot.memory + offset
             : nullptr;
}

void emulator::resetSharedMemory(uint64_t bytes) {
  state.shared.assign(bytes, kGarbage);
  state.slots.front() = {state.shared.data(), bytes};
}
