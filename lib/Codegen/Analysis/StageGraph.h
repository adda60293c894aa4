//===- StageGraph.h - What each stage of a kernel reads -------------------===//
//
// A kernel as the planners and the emitters see it: a node for each stage and
// for each memref that is read, and an edge with footprints for each access.
// Stages have the numbers that a schedule uses for them. All nodes share one
// IndexContext, so their sizes can be compared.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_STAGEGRAPH_H
#define VOX_LIB_CODEGEN_ANALYSIS_STAGEGRAPH_H

#include "Codegen/Analysis/Footprint.h"
#include "Codegen/Analysis/Partials.h"
#include "Codegen/Analysis/Product.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// The stages of a kernel, and after them the memory that they read.
class StageGraph {
public:
  explicit StageGraph(kernel::GraphOp op);
  StageGraph(const StageGraph &) = delete;

  /// One access of a stage. They come in the order of Nest::accesses.
  struct Read {
    unsigned source;
    /// For each axis of the source. Nothing where any index may be read.
    SmallVector<std::optional<Footprint>, 0> axes;
  };

  struct Node {
    /// Null for memory.
    std::unique_ptr<Nest> nest;
    /// The results of the stage, or the memref.
    SmallVector<Value> values;
    Indices extents;
    /// The size of one position, in all `values` together.
    int64_t bytes = 0;
    SmallVector<Read, 0> reads = {};
    SmallVector<unsigned> readers = {};
    /// Whether any of `values` is a result of the kernel.
    bool isYielded = false;
    std::optional<Product> product = std::nullopt;
    SmallVector<Partial, 0> partials = {};
  };

  const Node &operator[](unsigned number) const { return nodes[number]; }
  unsigned getNumStages() const { return numStages; }
  /// The elements of a node, at typical sizes.
  double estimateVolume(unsigned number) const {
    return indices.estimate(product(nodes[number].extents));
  }
  /// How many loads of `source` all positions of `reader` make.
  double estimateLoads(unsigned reader, const Node &source) const;
  /// Sets the values that estimates assume for dynamic sizes. From rank 4 on,
  /// the first dimension is taken for a batch and the last for channels.
  void guessSizes(int64_t batch, int64_t spatial, int64_t channels);

  kernel::GraphOp op;
  EqualSizes equal;
  IndexContext indices;

private:
  unsigned addNode(Node node);

  std::vector<Node> nodes;
  DenseMap<Value, unsigned> numbers;
  unsigned numStages;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_STAGEGRAPH_H
