//===- Census.cpp - What the emulator tells tools and tests ---------------===//

#include "Runtime/Emulator/Api.h"

#include <array>

using namespace mlir::vox::emulator;

extern "C" {

void voxEmulatorStartCounting() {
  std::scoped_lock lock(mutex);
  census.counts = {};
  census.isCounting = true;
}

void voxEmulatorStopCounting(Counts *counts) {
  std::scoped_lock lock(mutex);
  *counts = census.counts;
  census.isCounting = false;
}

/// Live allocations, and modules, launches and waits so far.
void voxEmulatorCount(std::array<int64_t, 4> *counts) {
  std::scoped_lock lock(mutex);
  *counts = {countAllocations(), census.modulesLoaded, census.launches,
             census.waits};
}

/// Live modules and pools, and the allocations so far that no pool would keep.
void voxEmulatorCountKept(std::array<int64_t, 3> *counts) {
  std::scoped_lock lock(mutex);
  *counts = {census.liveModules, census.livePools, census.unkeptAllocations};
}

/// The stream of the latest launch.
void *voxEmulatorLastStream() {
  std::scoped_lock lock(mutex);
  return census.lastStream;
}

} // extern "C"
