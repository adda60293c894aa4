//===- Bounds.h - What an access reads for a whole box --------------------===//
//
// A kernel's tiles need only linear indices (Analysis/Footprint.h), since they
// can fall back on a whole axis that is in memory anyway. A block can't. So
// quotients, mirrored borders and branches are followed too, by interval
// arithmetic that runs when the block is known.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_BLOCKS_BOUNDS_H
#define VOX_LIB_BLOCKS_BOUNDS_H

#include "Blocks/BlockGraph.h"
#include "Codegen/Analysis/Footprint.h"
#include "Codegen/Emit/IndexBuilder.h"

namespace mlir::vox {

/// A box that may be empty. Whether it is, is known only at run time, and is
/// kept as a number so that it can be an Index: with a `margin` below zero
/// there are no positions, and the spans mean nothing. So the `min` of two
/// margins is "and", and their `max` is "or".
struct Bounds {
  SmallVector<Span, 0> spans;
  Index margin;
};

/// Builds bounds at the end of the function. What is asked for twice is built
/// once, so that ops of equal bounds are seen to have equal shapes.
class BoundsBuilder : public IndexBuilder {
public:
  BoundsBuilder(BlockGraph &graph, Operation *before)
      : IndexBuilder(graph.indices, before), graph(graph) {}

  Index min(const Index &lhs, const Index &rhs);
  Index max(const Index &lhs, const Index &rhs);
  /// `lhs` if `margin` is zero or more, else `rhs`.
  Index choose(const Index &margin, const Index &lhs, const Index &rhs);
  Index floorDiv(const Index &dividend, const Index &divisor);
  /// The smallest box that holds both.
  Bounds unite(const Bounds &lhs, const Bounds &rhs);

  struct Read {
    /// Nothing along an axis where the index can't be told from the position.
    SmallVector<std::optional<Span>, 0> spans;
    Index margin;
  };
  /// What `access` reads of a source of `extents`, for all of `reader`. Only
  /// the `wanted` axes are worked out.
  Read follow(Nest &nest, const Nest::Access &access, const Bounds &reader,
              ArrayRef<Index> extents, const llvm::SmallBitVector &wanted);

  BlockGraph &graph;

private:
  enum class Kind : uint8_t { Min, Max, Choice, Quotient };
  Index remember(Kind kind, Indices operands, function_ref<Index()> build);

  SmallVector<std::tuple<Kind, Indices, Index>, 0> built;
};

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_BOUNDS_H
