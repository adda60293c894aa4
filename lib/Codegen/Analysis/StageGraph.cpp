//===- StageGraph.cpp - What each stage of a kernel reads -----------------===//

#include "Codegen/Analysis/StageGraph.h"
#include "Codegen/Analysis/Elements.h"

using namespace mlir;
using namespace mlir::vox;

unsigned StageGraph::addNode(Node node) {
  for (Value value : node.values) {
    numbers[value] = nodes.size();
    node.bytes += getElementSize(value);
  }
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

StageGraph::StageGraph(kernel::GraphOp op)
    : op(op), equal(op), indices(&equal) {
  for (kernel::StageOp stage : op.getOps<kernel::StageOp>()) {
    auto nest = std::make_unique<Nest>(indices, stage);
    Indices extents = nest->getExtents();
    addNode({std::move(nest), stage.getResults(), extents});
  }
  numStages = nodes.size();
  for (Value result : op.getYielded())
    nodes[numbers.at(result)].isYielded = true;

  for (unsigned reader : llvm::seq(numStages)) {
    Nest &nest = *nodes[reader].nest;
    nodes[reader].product = Product::match(nest);
    nodes[reader].partials = Partial::match(nest);
    for (const Nest::Access &access : nest.accesses) {
      Value source = access.source;
      if (!numbers.contains(source))
        addNode({nullptr, {source}, getExtents(indices, source)});
      Read read{numbers.at(source), {}};
      for (const Index &index : access.position)
        read.axes.push_back(findFootprint(nest, access, index));
      if (!llvm::is_contained(nodes[read.source].readers, reader))
        nodes[read.source].readers.push_back(reader);
      nodes[reader].reads.push_back(std::move(read));
    }
  }
}

double StageGraph::estimateLoads(unsigned reader, const Node &source) const {
  double loads = 0;
  for (const Nest::Access &access : nodes[reader].nest->accesses) {
    double tripCount = estimateVolume(reader);
    for (const Nest::Variable &loop : access.loops)
      tripCount *= indices.estimate(loop.extent);
    loads += llvm::is_contained(source.values, access.source) ? tripCount : 0;
  }
  return loads;
}

void StageGraph::guessSizes(int64_t batch, int64_t spatial, int64_t channels) {
  auto guess = [&](const Index &extent, int64_t size) {
    for (const Index::Term &term : extent.getTerms())
      for (Atom atom : term.atoms)
        indices.setTypical(Index::fromAtom(atom), size);
  };
  for (const Node &node : nodes)
    for (const Index &extent : node.extents)
      guess(extent, spatial);
  for (const Node &node : nodes) {
    if (node.extents.size() >= 4)
      guess(node.extents.front(), batch);
    if (node.extents.size() >= 4 && node.extents.back().getAtom())
      guess(node.extents.back(), channels);
  }
  // The bytes of strings come in one flat buffer, whose size has nothing to do
  // with any stage's. Take it to be as large as what is read of it.
  for (const Node &node : llvm::drop_begin(nodes, numStages))
    if (node.extents.size() == 1 && node.bytes == 1 &&
        llvm::none_of(node.readers, [&](unsigned reader) {
          return llvm::is_contained(nodes[reader].extents,
                                    node.extents.front());
        }))
      for (unsigned reader : node.readers)
        indices.setTypical(
            node.extents.front(),
            static_cast<int64_t>(std::min(estimateLoads(reader, node), 1e15)));
}
