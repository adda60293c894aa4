//===- Counts.h - What the emulator counts --------------------------------===//

#ifndef VOX_LIB_RUNTIME_EMULATOR_COUNTS_H
#define VOX_LIB_RUNTIME_EMULATOR_COUNTS_H

#include <cstdint>

namespace mlir::vox::emulator {

/// These follow from the addresses alone, with no model of a card. A request
/// is the n-th time that a warp's lanes run one access between two barriers.
struct Counts {
  int64_t launches;
  /// In 32-byte sectors. A load counts once for each block, and a store once
  /// for each request.
  int64_t l2Bytes;
  /// The distinct sectors of each launch.
  int64_t compulsoryBytes;
  /// What threads load from global memory, and the part in loads of 16 bytes.
  int64_t loadedBytes, wideLoadedBytes;
  /// The turns that requests take at the banks of shared memory, and those that
  /// they would take without conflicts.
  int64_t wavefronts, idealWavefronts;
  int64_t uploadedBytes, downloadedBytes, waits;
};

} // namespace mlir::vox::emulator

/// Zeroes the counts. Kernels are slower until they are read.
extern "C" void voxEmulatorStartCounting();
extern "C" void voxEmulatorStopCounting(mlir::vox::emulator::Counts *counts);

#endif // VOX_LIB_RUNTIME_EMULATOR_COUNTS_H
