//===- Machine.h - What schedules are chosen for --------------------------===//
//
// All that the choice of a schedule knows of the hardware is here. Times are in
// cycles of one core, and only their ratios matter.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_MACHINE_H
#define VOX_LIB_CODEGEN_SCHEDULE_MACHINE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::vox {

struct Cpu {
  /// Empty names stand for this host. Caches that can't be asked for keep the
  /// sizes below.
  static llvm::Expected<Cpu> describe(StringRef triple, StringRef name);

  /// The sums of a product that stay in registers: `rows` of `vectors` each.
  struct RegisterBlock {
    int64_t rows, vectors, lanes;
    int64_t getWidth() const { return vectors * lanes; }
  };
  /// The block that covers so many `columns` fastest.
  RegisterBlock chooseRegisterBlock(int64_t elementBytes,
                                    int64_t columns) const;
  /// The rows of sums that fit into the registers beside one row of a panel,
  /// which takes `vectors` of them.
  int64_t countRegisterRows(int64_t vectors) const;

  int64_t vectorBytes = 16, vectorRegisters = 16;
  bool hasFma = false;
  /// The data caches that a core has to itself.
  int64_t l1Bytes = 32 << 10, l2Bytes = 512 << 10;
  /// What a kernel can expect of the cache that all cores share.
  int64_t sharedCacheBytes = 24 << 20;
  /// Whether data that no cache holds is written faster by stores that bypass
  /// the caches, and by stores into lines that were prefetched.
  bool streams = false, claims = false;
  /// A loop that reads fewer places side by side leaves memory idle, unless it
  /// prefetches.
  double busyStreams = 0;
  /// What is asked for from further ahead is gone again before it is used.
  int64_t maxPrefetchBytes = 256 << 10;

  /// A sweep that needs more for each thread is cut instead.
  static constexpr double kMaxScratchBytes = 3 << 20;
  /// Schedules don't depend on the threads that run them, and assume this many.
  static constexpr double kCores = 4;
  static constexpr double kOpsPerCycle = 2.5;
  /// What a byte adds to the arithmetic, by where it comes from.
  static constexpr double kCyclesPerL2Byte = 1.0 / 48,
                          kCyclesPerSharedByte = 1.0 / 20,
                          kCyclesPerMemoryByte = 1.0 / 6;
  /// For the system to map and clear memory that is too large to be reused.
  static constexpr double kCyclesPerNewByte = 1.25;
  /// To start reading or writing at another place in memory. Between the rows
  /// of a strip lies what other tiles take, which no prefetcher sees past.
  static constexpr double kCyclesPerJump = 60, kCyclesPerStripRow = 300;
  /// The places in memory that can be read in turn at full speed.
  static constexpr double kStreams = 8;
  /// To start a row of a stage, a step of a stage, a sweep, and a thread.
  static constexpr double kCyclesPerRow = 12, kCyclesPerStep = 12,
                          kCyclesPerSweep = 400, kCyclesPerThread = 12000;
  /// Enough to hide the memory's latency while later stages are at work.
  static constexpr int64_t kPrefetchBytes = 2 << 10;
  /// With more instructions than this for each line, few lines are under way.
  static constexpr double kOpsInFlightPerLine = 18;
  /// With more than this, a line that is streamed in pieces stays open too
  /// long.
  static constexpr double kOpsForOpenLine = 100;
  /// More neighbouring runs in one loop save few more loads.
  static constexpr int64_t kMaxJammedRuns = 4;
  /// The vectors that hide the latency of an addition.
  static constexpr int64_t kAccumulators = 4;
};

/// Any NVIDIA card since Volta. Times are in instructions of one thread.
struct Gpu {
  static constexpr int64_t kBlockThreads = 256, kWarpThreads = 32;
  /// The widest access of a thread.
  static constexpr int64_t kAccessBytes = 16;
  /// Every card has 48 KB for a block, and less lets more blocks share a core.
  /// A march leaves a little for its reduction.
  static constexpr int64_t kMaxSharedBytes = 48 << 10, kSharedBytes = 28 << 10,
                           kMarchingBytes = kMaxSharedBytes - 128;
  /// About two for each core of a large card.
  static constexpr double kEnoughBlocks = 256;
  /// A launch is a microsecond of such a card. In the time that a load takes
  /// from memory, one core could run `kOpsPerLatency`.
  static constexpr double kOpsPerMemoryByte = 10, kOpsPerCachedByte = 4,
                          kOpsPerWord = 5, kOpsPerLaunch = 1 << 25,
                          kOpsPerLatency = 100000;
  /// The time of work that goes on side by side, though never perfectly: the
  /// 3-norm of `times`, which lies a little above the longest.
  static double overlap(ArrayRef<double> times);

  /// Each item of a marching thread has its own code.
  static constexpr int64_t kMaxItemsPerThread = 4, kMaxItemElements = 16;
  /// A stage that would need more doesn't load a step ahead.
  static constexpr int64_t kPrefetchedRegisters = 24;
  /// A march is cut until it has so many blocks, but into no pieces shorter
  /// than so many times the steps that fill their rings.
  static constexpr std::pair<int64_t, int64_t> kMarchingBlocks[] = {{256, 1},
                                                                    {2048, 6}};
  /// A multiprocessor has 65,536 registers, or 256 for each thread of one
  /// block. A march that holds up to `registers` of data takes about half as
  /// many again from ptxas, which leaves room for about `blocks` blocks. It is
  /// compiled with room for `promised` blocks, which spills nothing.
  struct Occupancy {
    double registers, blocks;
    int64_t promised;
  };
  static constexpr Occupancy kOccupancies[] = {{32, 4, 3},   {40, 3.4, 3},
                                               {50, 2.7, 2}, {70, 2, 2},
                                               {80, 1.5, 1}, {160, 1, 1}};

  /// A thread's sums in a product, and the terms that a block takes at a time.
  static constexpr int64_t kProductRows = 4, kProductLanes = 4,
                           kProductDepth = 16;
  /// The width of the panels for so many `columns`.
  static int64_t choosePanelWidth(int64_t columns) {
    return columns > 32 ? 64 : columns > 16 ? 32 : 16;
  }
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_MACHINE_H
