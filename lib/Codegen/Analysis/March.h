//===- March.h - A block of GPU threads that walks along a window ---------===//
//
// A block takes a tile of a plane, and steps from plane to plane. A thread has
// the same items of each stage in every step, so it keeps in registers what
// later steps read again. Shared memory holds only the newest plane of a stage.
// For a pool that goes along d, h and w in turn:
//
//   x[d + 1] -> registers: x[d - 1], x[d] -> shared: sums along d
//            -> shared: sums along h -> y[d]
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_MARCH_H
#define VOX_LIB_CODEGEN_ANALYSIS_MARCH_H

#include "Codegen/Analysis/Sweep.h"

namespace mlir::vox {

class March {
public:
  using Sizes = SmallVector<int64_t, 5>;

  struct Stage {
    const Sweep::Part *part;
    /// What one position of the sweep takes of each axis, or 0 for all of the
    /// dynamic `channels`.
    Sizes widths = {};
    /// The axis that moves from step to step.
    std::optional<unsigned> sliding = std::nullopt;
    /// The stage whose threads compute it. That is its reader, if each thread
    /// needs only its own elements.
    unsigned host = 0;
    /// Whether it goes through shared memory.
    bool isShared = false;
  };

  /// The size of a tile along each dimension that moves.
  struct Tile {
    Sizes sizes;
    /// Along this dimension, the size is for one channel, and shrinks with
    /// more.
    std::optional<unsigned> filled = std::nullopt;
    int64_t mostChannels = 1;
  };

  /// An item is `lanes` adjacent elements, in each of `jam` lines.
  struct ItemShape {
    int64_t lanes = 1, jam = 1;
    unsigned across = 0;
  };

  /// The box that a step computes of a stage, cut into items.
  struct Grid {
    /// The sides of an item, and what the box grows by at each end to hold
    /// whole, aligned items.
    Sizes unit, before, after;
    Sizes sizes, strides;
    int64_t items = 1, elements = 1;
  };

  /// Where the stages lie in shared memory, in bytes.
  struct Memory {
    llvm::SmallDenseMap<Value, int64_t> offsets;
    int64_t bytes = 0;
  };

  /// Whether the body of a stage can be unrolled, and run without branches.
  static bool isPlain(const Nest &nest);
  /// Nothing unless the bodies are plain, and all boxes slide along `dim` and
  /// have fixed sizes, but for one dynamic number of channels.
  static std::optional<March> analyze(const Sweep &sweep, unsigned dim);

  /// The most positions that a stage has beside a tile, along `across`. A
  /// filled tile keeps its line as long with them: with a halo of 2, a side of
  /// 62 is 6 for 8 channels.
  int64_t getHalo(unsigned across) const;
  Grid getGrid(const Stage &stage, const Tile &tile, ItemShape shape,
               int64_t channels) const;
  /// Has the items and the room for any number of channels.
  Grid getLargestGrid(const Stage &stage, const Tile &tile,
                      ItemShape shape) const;
  /// `grids` has that of each stage's host.
  Memory layOut(ArrayRef<Grid> grids) const;
  /// The steps that it takes to fill all rings, or to start a block.
  int64_t getWarmUp() const;
  /// The stage that is the node `number` of the graph, if any.
  const Stage *find(unsigned number) const;

  const Sweep *sweep;
  unsigned dim;
  /// As the members of the sweep.
  SmallVector<Stage, 0> stages = {};
  /// The last dimension of the sweep, if it is whole and dynamic.
  std::optional<Index> channels = std::nullopt;

private:
  bool measure(Stage &stage);
  bool hasFixedLags(const Stage &reader) const;
  std::optional<unsigned> findHost(const Stage &stage) const;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_MARCH_H
