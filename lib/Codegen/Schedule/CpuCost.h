//===- CpuCost.h - The time that a sweep takes on a CPU -------------------===//
//
// The model counts cycles of three kinds, at typical sizes:
//
// - Arithmetic: the elements that are computed, halos and warm-up included.
// - Bytes: each is priced by the cache that it comes from. That follows from
//   the working set: all that is touched between two uses of the byte.
// - Overheads: for each row, each step, and each jump in memory.
//
// These pull against each other. Take a 7x7x7 window on planes of 512x512
// floats. A ring of 7 whole planes takes 7 MB, so every tap comes from beyond
// the second cache. Strips of 16 rows need 7 x 22 x 2 KB = 308 KB, which fits
// it, but compute 22 rows of the first stage for each 16 of the result.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_CPUCOST_H
#define VOX_LIB_CODEGEN_SCHEDULE_CPUCOST_H

#include "Codegen/Analysis/Sweep.h"
#include "Codegen/Schedule/Machine.h"

namespace mlir::vox {

/// The sizes of a kernel::SweepAttr, in which 0 is a whole dimension.
struct Tiling {
  SmallVector<int64_t> tile, step;

  bool isWhole(unsigned dim) const { return tile[dim] == 0 && step[dim] == 0; }
};

/// Counts the elements that a tiling computes, and the bytes that come from
/// beyond each cache, at typical sizes.
class CpuCost {
public:
  /// `sweep` must take steps along each dimension that a tiling may cut, so
  /// that one bounds inference serves all tilings.
  CpuCost(const IndexContext &indices, const Sweep &sweep,
          ArrayRef<int64_t> order, const Cpu &cpu);

  struct Estimate {
    /// `work` is the cycles of all cores together, and `time` those that pass
    /// meanwhile.
    double work = 0, time = 0;
    double scratchBytes = 0;
  };
  Estimate estimate(const Tiling &tiling) const;

  /// Whether neighbours along `dim` read some of the same elements.
  bool overlaps(unsigned dim) const { return overlapping[dim]; }
  /// Whether `dim` moves along the adjacent elements of some stage's scratch.
  bool isLastOfScratch(unsigned dim) const;
  /// The most elements of a stage that one position along `dims` stands for.
  double countInside(ArrayRef<int64_t> dims) const;

  SmallVector<double> extents;

private:
  /// A Sweep::Axis in plain numbers, which are faster to work with.
  struct Axis {
    /// The dimensions that it moves with, and how far.
    SmallVector<std::pair<unsigned, double>, 1> slopes;
    /// The lengths of its spans.
    double extent, needed, held, fresh;
    bool slides;
  };
  struct Part {
    const Sweep::Part *part;
    SmallVector<Axis, 0> axes;
    double volume, bytes;
    /// For a stage: the cycles for each element, and the elements in a vector.
    double cycles = 0, lanes = 1;
    /// For what is only read: the most elements that its readers load.
    double loads = 0;
  };
  struct Loops;
  struct Usage;
  Loops getLoops(const Tiling &tiling) const;
  Usage getUsage(const Part &part, const Loops &loops) const;
  double getCyclesPerByte(double workingSet) const;
  double addMemoryCycles(double work, const Part &part,
                         const Usage &usage) const;
  bool readsTooManyStreams(const Loops &loops) const;

  const Cpu &cpu;
  SmallVector<int64_t> order;
  SmallVector<Part, 0> parts;
  llvm::SmallBitVector overlapping;
  double memoryBytes = 0;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_CPUCOST_H
