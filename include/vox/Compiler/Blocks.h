//===- Blocks.h - A program that runs block by block ----------------------===//
//
// A volume that doesn't fit in memory is computed in blocks. Program::cut()
// turns an entry into sweeps for that. Each sweep has a space, which the caller
// covers with blocks of any size. For each block, one function says which
// regions of which tensors it reads and writes, and another computes it.
//
// A chain of windows takes one sweep. `x - mean(x)` takes two: the first writes
// a part of the sum for each block, the caller joins those into a total, and
// the second reads that total.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_COMPILER_BLOCKS_H
#define VOX_COMPILER_BLOCKS_H

#include <cstdint>
#include <string>
#include <vector>

namespace mlir::vox {

/// How the parts of a total are joined, element by element. Max and Min keep a
/// NaN, and MaxNumber and MinNumber drop it.
enum class Combiner : uint8_t {
  None,
  Sum,
  Product,
  Max,
  Min,
  MaxNumber,
  MinNumber,
  And,
  Or,
  Xor
};

/// One pass over the blocks of a space. Tensors are numbered: the entry's
/// arguments, then its results, and then the totals of its reductions.
struct BlockSweep {
  struct Read {
    unsigned tensor;
    /// For each axis, about how far the region moves when the block moves by
    /// one along each dimension. It serves to choose the size of blocks.
    std::vector<std::vector<double>> steps;
  };

  struct Write {
    unsigned tensor;
    /// None for a result, of which no two blocks give the same element.
    Combiner combiner;
    /// For each axis, the dimension of the space that it is, or -1 if each
    /// block gives all of it.
    std::vector<int> dims;
  };

  /// The function that computes a block.
  std::string name;
  /// The function that says which regions a block reads and writes.
  std::string getRegionsName() const { return name + "_regions"; }

  /// The number of dimensions of the space.
  unsigned rank;
  /// A tensor that is read in places far apart comes once for each.
  std::vector<Read> reads;
  std::vector<Write> writes;
};

} // namespace mlir::vox

#endif // VOX_COMPILER_BLOCKS_H
