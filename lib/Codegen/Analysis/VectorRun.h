//===- VectorRun.h - The innermost loop of a stage ------------------------===//
//
// The last dimension of a volume is often its channels, and 3 channels would
// fill 3 lanes of a vector. So the last few dimensions of a box are flattened
// into one run, and vectors go along that. With `w` and 3 channels, and 8
// lanes:
//
//   w         0  0  0  1  1  1  2  2 | 2  3  3  3  4  4  4  5 | ...
//   channel   0  1  2  0  1  2  0  1 | 2  0  1  2  0  1  2  0 | ...
//
// The element `l` of the run is at `w = l / 3` and `c = l % 3`. In the address
// of `x[w + k, c]` those cancel (Index.h), which leaves `l + 3 * k`. So each
// tap of a window is one plain vector load, whatever the number of channels.
//
// A run also sorts the bounds of the guards by how they change along it. That
// lets an emitter find the interior, where no lane needs a mask.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_VECTORRUN_H
#define VOX_LIB_CODEGEN_ANALYSIS_VECTORRUN_H

#include "Codegen/Analysis/BoxedStage.h"

namespace mlir::vox {

/// What is known of a guard's bound before a run starts.
enum class BoundKind : uint8_t {
  /// Nothing: it is tested where it stands.
  Unknown,
  /// It holds or fails for the whole run.
  Uniform,
  /// It holds from some point of the run on, or up to some point.
  Varying,
};

struct VectorRun {
  /// A run of one element.
  VectorRun() = default;
  /// Dimensions that have only one position are left out.
  VectorRun(const BoxedStage &stage, ArrayRef<int64_t> dims);
  /// For vectors that go along a loop of the body instead.
  explicit VectorRun(const Nest::Variable &loop);

  /// Puts the run's dimensions at the `offset`-th element of the run.
  void bind(const BoxedStage &stage, const Index &offset,
            IndexContext::Substitution &substitution) const;
  /// Whether what depends on `dependencies` differs from lane to lane.
  bool varies(const Nest::Dependencies &dependencies) const;
  /// Whether any result of `op` does.
  bool varies(const Nest &nest, Operation *op) const;
  /// The constant by which `address` moves from each element of the run to the
  /// next, if there is one.
  std::optional<int64_t> getSlope(const BoxedStage &stage,
                                  const Index &address) const;
  /// Whether each access has such a slope.
  bool isLinear(const BoxedStage &stage) const;
  /// Whether a vector of each result can be stored in one piece.
  bool hasAdjacentResults(const BoxedStage &stage) const;
  Index getLength(const BoxedStage &stage) const {
    return dims.empty() ? 1 : stage.box.size[dims.front()] * inner;
  }
  /// An op of the body that varies along the run but has no vector form, if
  /// any.
  Operation *findScalarOp(const Nest &nest, Block &block) const;

  /// Outermost first.
  SmallVector<unsigned> dims;
  /// The variables that move along the run.
  Nest::Dependencies atoms;
  /// The elements for each position of the outermost dimension: 3 above.
  Index inner = 1;
  /// The kind of each bound, for the guards that vary along the run or lie in
  /// an op that does.
  llvm::MapVector<Operation *, SmallVector<BoundKind>> bounds;
  /// Whether some guard varies along the run in a way that can't be solved for.
  bool hasUnsolvedGuards = false;

  bool hasVaryingBounds(Operation *guard) const {
    return llvm::is_contained(bounds.lookup(guard), BoundKind::Varying);
  }
  bool hasVaryingBounds() const;
  /// Whether the run can be cut into a piece where `guard` holds and pieces
  /// where it fails. It can't if the guard is in a loop, since each tap would
  /// cut it elsewhere.
  bool canSplitAt(const Nest &nest, Operation *guard) const {
    return hasVaryingBounds(guard) && !nest.guards.lookup(guard).isInLoop;
  }

private:
  void classify(Nest &nest, Operation *op, const Nest::Guard &guard);
};

/// Returns the least that `bound` can be over the loops of the body, if it is
/// linear in them. Where that holds, the bound holds for all taps of a window.
std::optional<Index> minimizeOverLoops(const Nest &nest, const Index &bound);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_VECTORRUN_H
