//===- Memory.cpp - Device memory, apart from the host's ------------------===//

#include "Runtime/Emulator/Emulator.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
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
  bool isMapped = false;
};
struct State {
  std::vector<Slot> slots = std::vector<Slot>(1);
  /// The oldest is reused first, so that a stale address is likely to fault.
  std::deque<uint64_t> freeSlots;
  /// Managed memory goes by its address on the host. This gives its other one.
  std::map<uint64_t, uint64_t, std::greater<>> managed;
  std::vector<char> shared;
} &state = *new State; // NOLINT(bugprone-throwing-static-initialization)
} // namespace

static uint64_t getOffset(uint64_t address) {
  return address % (uint64_t{1} << kOffsetBits);
}

/// The allocation that starts at `address`, if any.
static Slot *findSlot(uint64_t address) {
  uint64_t slot = getSlot(address);
  return slot > 0 && slot < state.slots.size() && getOffset(address) == 0 &&
                 state.slots[slot].memory
             ? &state.slots[slot]
             : nullptr;
}

uint64_t emulator::allocate(uint64_t bytes, bool isManaged) {
  auto *memory = static_cast<char *>(
      getOffset(bytes) == bytes ? std::calloc(bytes, 1) : nullptr);
  if (!memory)
    return 0;
  constexpr size_t kQuarantine = 1024;
  uint64_t slot = state.slots.size();
  if (state.freeSlots.size() > kQuarantine) {
    slot = state.freeSlots.front();
    state.freeSlots.pop_front();
  } else {
    state.slots.emplace_back();
  }
  state.slots[slot] = {memory, bytes, false};
  uint64_t address = kFirstAddress + (slot << kOffsetBits);
  setMapped(address, true);
  if (!isManaged)
    return address;
  state.managed[reinterpret_cast<uint64_t>(memory)] = address;
  return reinterpret_cast<uint64_t>(memory);
}

bool emulator::setMapped(uint64_t address, bool isMapped) {
  Slot *slot = findSlot(address);
  if (!slot || slot->isMapped == isMapped)
    return false;
  slot->isMapped = isMapped;
  if (isMapped)
    std::memset(slot->memory, kGarbage, std::min(slot->bytes, kMaxGarbage));
  return true;
}

bool emulator::release(uint64_t address) {
  if (auto entry = state.managed.extract(address))
    address = entry.mapped();
  Slot *slot = findSlot(address);
  if (!slot)
    return false;
  std::free(slot->memory);
  *slot = {};
  state.freeSlots.push_back(getSlot(address));
  return true;
}

int64_t emulator::countAllocations() {
  return static_cast<int64_t>(state.slots.size() - state.freeSlots.size() - 1);
}

char *emulator::translate(uint64_t address, uint64_t bytes) {
  if (address < kFirstAddress) {
    auto entry = state.managed.lower_bound(address);
    if (entry == state.managed.end() || (address - entry->first) >> kOffsetBits)
      return nullptr;
    address += entry->second - entry->first;
  }
  if (getSlot(address) >= state.slots.size())
    return nullptr;
  const Slot &slot = state.slots[getSlot(address)];
  uint64_t offset = getOffset(address);
  return slot.isMapped && bytes <= slot.bytes && offset <= slot.bytes - bytes
             ? slot.memory + offset
             : nullptr;
}

void emulator::resetSharedMemory(uint64_t bytes) {
  state.shared.assign(bytes, kGarbage);
  state.slots.front() = {state.shared.data(), bytes, true};
}
