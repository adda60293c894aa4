//===- StageGraph.h - What each stage of a kernel reads -------------------===//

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

  struct Read {
    unsigned source;
    /// Nothing where any index may be read.
    SmallVector<std::optional<Footprint>, 0> axes;
  };

  struct Node {
    /// Null for memory.
    std::unique_ptr<Nest> nest;
    /// The results of the stage, or the memref.
    SmallVector<Value> values;
    Indices extents;
    /// Of one position in all values.
    int64_t bytes = 0;
    SmallVector<Read, 0> reads = {};
    SmallVector<unsigned> readers = {};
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
  /// Sets the sizes that estimates assume. Of a volume or a batch of them, the
  /// first dimension is taken for a batch and the last for channels.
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
