//===- VectorRun.h - The innermost loop of a stage ------------------------===//
//
// A run is the last few dimensions of a box taken as one line, such as the
// width and the channels of a row. Vectors go along the run, so one or three
// channels fill them as well as 64 do.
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
  bool varies(const Nest::Dependencies &dependencies) const;
  /// Whether any result of `op` does.
  bool varies(const Nest &nest, Operation *op) const;
  /// The constant by which `address` moves from each element of the run to the
  /// next, if there is one.
  std::optional<int64_t> getSlope(const BoxedStage &stage,
                                  const Index &address) const;
  /// Whether each access has such a step.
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
  Nest::Dependencies atoms;
  /// The elements in each step of the outermost dimension.
  Index inner = 1;
  /// Of each guard whose result varies along the run, or is part of one.
  llvm::MapVector<Operation *, SmallVector<BoundKind>> bounds;
  /// Whether some guard varies along the run in a way that can't be solved for.
  bool hasUnsolvedGuards = false;

  bool hasVaryingBounds(Operation *guard) const {
    return llvm::is_contained(bounds.lookup(guard), BoundKind::Varying);
  }
  bool hasVaryingBounds() const;
  /// Whether `guard` fails all along the run, but for one stretch.
  bool canSplitAt(const Nest &nest, Operation *guard) const {
    return hasVaryingBounds(guard) && !nest.guards.lookup(guard).isInLoop;
  }

private:
  void classify(Nest &nest, Operation *op, const Nest::Guard &guard);
};

/// Returns the least that `bound` can be over the loops of the body, if it is
/// linear in them.
std::optional<Index> minimizeOverLoops(const Nest &nest, const Index &bound);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_VECTORRUN_H
