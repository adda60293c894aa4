//===- SweepFunctions.cpp - The two functions of a sweep ------------------===//

#include "Blocks/SweepFunctions.h"
#include "Blocks/BlockEmitter.h"
#include "Blocks/Combiners.h"
#include "Dialect/Runtime/Runtime.h"

#include <map>

using namespace mlir;
using namespace mlir::vox;

namespace {
class SweepBuilder {
public:
  SweepBuilder(BlockGraph &graph, const BlockGraph::Sweep &sweep,
               BlockArgument sizes, FunctionType declared)
      : graph(graph), sweep(sweep), declared(declared), body(*sizes.getOwner()),
        ib(graph, body.getTerminator()), b(ib, body.getParentOp()->getLoc()) {
    compute.arguments = compute.positions = {sizes};
  }

  FailureOr<BlockSweep> build(const std::string &name);

  FunctionDraft regions, compute;

private:
  Value addPositions(ArrayRef<int64_t> shape);
  Index getPosition(Value positions, ArrayRef<Size> at);
  void readBlock();
  Type getDeclaredElement(Value value, const BlockGraph::Stored &stored) const;
  Value retype(Value tensor, Type element);
  Value describe(ArrayRef<Span> box);
  void check(ArrayRef<Index> margins, const Twine &message,
             ArrayRef<Index> values);
  BlockSweep::Read addRead(const Piece &piece, BlockEmitter &emitter);
  BlockSweep::Write addWrite(const BlockGraph::Root &root, Value value);

  BlockGraph &graph;
  const BlockGraph::Sweep &sweep;
  FunctionType declared;
  Block &body;
  BoundsBuilder ib;
  TensorBuilder b;
  Bounds block;
  unsigned numReads = 0;
};
} // namespace

Value SweepBuilder::addPositions(ArrayRef<int64_t> shape) {
  Value argument =
      body.addArgument(RankedTensorType::get(shape, ib.getI64Type()), b.loc);
  compute.arguments.push_back(argument);
  compute.positions.push_back(argument);
  return argument;
}

Index SweepBuilder::getPosition(Value positions, ArrayRef<Size> at) {
  return graph.indices.getSymbol(
      b.getValue(b.toSize(b.extract(positions, at))));
}

/// A block is cropped to the space, so a caller needn't mind the edges.
void SweepBuilder::readBlock() {
  Value given = addPositions({static_cast<int64_t>(sweep.space.size()), 2});
  for (auto [i, extent] : llvm::enumerate(sweep.space)) {
    auto dim = static_cast<int64_t>(i);
    Index begin = ib.clamp(getPosition(given, {dim, 0}), 0, extent);
    Index end = ib.clamp(getPosition(given, {dim, 1}), begin, extent);
    block.spans.push_back({begin, end - 1});
    block.margin = ib.min(block.margin, end - 1 - begin);
  }
}

Type SweepBuilder::getDeclaredElement(Value value,
                                      const BlockGraph::Stored &stored) const {
  auto types = llvm::to_vector(
      llvm::concat<const Type>(declared.getInputs(), declared.getResults()));
  if (stored.number < types.size())
    return getElementTypeOrSelf(types[stored.number]);
  return getCombinedType(BlockGraph::findReduction(value.getDefiningOp()));
}

Value SweepBuilder::retype(Value tensor, Type element) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.getElementType() == element)
    return tensor;
  return b.create<tensor::BitcastOp>(type.clone(element), tensor);
}

Value SweepBuilder::describe(ArrayRef<Span> box) {
  SmallVector<Value> ends;
  for (const Span &span : box)
    for (const Index &end : {span.low, span.high + 1})
      ends.push_back(b.fromSize(b.get(ib.emit(end)), ib.getI64Type()));
  auto type = RankedTensorType::get({static_cast<int64_t>(box.size()), 2},
                                    ib.getI64Type());
  return b.create<tensor::FromElementsOp>(type, ends);
}

void SweepBuilder::check(ArrayRef<Index> margins, const Twine &message,
                         ArrayRef<Index> values) {
  Value holds = ib.areNonNegative(margins);
  compute.effects.push_back(b.create<rt::CheckOp>(
      holds, message.str(),
      llvm::map_to_vector(values,
                          [&](const Index &value) { return ib.emit(value); })));
}

BlockSweep::Read SweepBuilder::addRead(const Piece &piece,
                                       BlockEmitter &emitter) {
  const BlockGraph::Stored &stored = *piece.stored;
  size_t rank = stored.extents.size();
  BlockSweep::Read read{stored.number,
                        {rank, std::vector<double>(sweep.space.size())}};
  SmallVector<int64_t> shape;
  SmallVector<Span, 0> needed;
  auto dim = graph.findCutShape(piece.value)->isCut.set_bits_begin();
  for (auto [axis, extent] : llvm::enumerate(stored.extents)) {
    shape.push_back(extent.getConstant().value_or(ShapedType::kDynamic));
    Span &span = needed.emplace_back(Span{0, extent - 1});
    if (!stored.isCut[axis])
      continue;
    shape.back() = ShapedType::kDynamic;
    span = {ib.choose(piece.bounds.margin, piece.bounds.spans[*dim].low, 0),
            ib.choose(piece.bounds.margin, piece.bounds.spans[*dim].high, -1)};
    if (const std::optional<Motion> &motion = piece.motions[*dim++])
      read.steps[axis].assign(motion->slopes.begin(), motion->slopes.end());
  }
  regions.results.push_back(describe(needed));

  Value given = addPositions(static_cast<int64_t>(rank));
  Value region = compute.arguments.emplace_back(body.addArgument(
      RankedTensorType::get(shape, getDeclaredElement(piece.value, stored)),
      b.loc));
  Indices origin(rank);
  for (auto [axis, span, size] :
       llvm::enumerate(needed, getExtents(graph.indices, region))) {
    Index first = getPosition(given, Size(static_cast<int64_t>(axis)));
    std::string subject = ("along axis " + Twine(axis) + ", region " +
                           Twine(numReads) + " must hold {} up to {}")
                              .str();
    Index end = span.high + 1;
    // Nothing is read of an empty region, wherever it is.
    Index isRead = stored.isCut[axis] ? piece.bounds.margin : 0;
    Index from = ib.choose(isRead, first, 0);
    check({from, ib.choose(from, span.low - from, -1), size - (end - from)},
          subject + ", but has {} elements from {}",
          {span.low, end, size, first});
    if (stored.isCut[axis])
      origin[axis] = first;
    else
      check(end - size, subject + " and no more, but has {} elements",
            {span.low, end, size});
  }
  ++numReads;
  emitter.bind(piece, retype(region, getElementTypeOrSelf(piece.value)),
               origin);
  return read;
}

BlockSweep::Write SweepBuilder::addWrite(const BlockGraph::Root &root,
                                         Value value) {
  const BlockGraph::Stored &stored = root.stored;
  BlockSweep::Write write{stored.number, Combiner::None,
                          std::vector<int>(stored.extents.size(), -1)};
  if (root.value == root.walked) {
    for (auto [dim, axis] : llvm::enumerate(stored.isCut.set_bits()))
      write.dims[axis] = static_cast<int>(dim);
  } else {
    Operation *op = root.value.getDefiningOp();
    write.combiner = classifyCombiner(BlockGraph::findReduction(op));
    auto kept = BlockGraph::getKeptDims(op);
    for (auto [dim, walked] :
         llvm::enumerate(graph.findCutShape(root.walked)->isCut.set_bits()))
      if (kept[walked])
        write.dims[*kept[walked]] = static_cast<int>(dim);
  }
  SmallVector<Span, 0> written;
  for (auto [dim, extent] : llvm::zip_equal(write.dims, stored.extents))
    written.push_back(dim < 0 ? Span{0, extent - 1} : block.spans[dim]);
  regions.results.push_back(describe(written));
  compute.results.push_back(
      retype(value, getDeclaredElement(root.value, stored)));
  return write;
}

FailureOr<BlockSweep> SweepBuilder::build(const std::string &name) {
  BlockSweep built{name, static_cast<unsigned>(sweep.space.size()), {}, {}};
  readBlock();
  regions = compute;
  regions.name = built.getRegionsName();
  compute.name = name;
  regions.results.push_back(describe(block.spans));

  Pieces pieces(ib, sweep, block);
  if (failed(pieces.infer()))
    return failure();
  BlockEmitter emitter(ib, pieces);
  std::multimap<unsigned, const Piece *> byNumber;
  for (const Piece *piece : pieces.getStored())
    byNumber.emplace(piece->stored->number, piece);
  for (const Piece *piece : llvm::make_second_range(byNumber))
    built.reads.push_back(addRead(*piece, emitter));
  SmallVector<Operation *> effects = graph.getEffects(sweep.level);
  compute.effects.append(emitter.emitPieces(effects));
  regions.effects = llvm::filter_to_vector(
      effects, [&](Operation *op) { return graph.hasShapeOnlyInputs(op); });
  for (auto [root, piece] : llvm::zip_equal(sweep.roots, pieces.getRoots()))
    built.writes.push_back(addWrite(root, emitter.emitRoot(root, *piece)));
  return built;
}

FailureOr<BlockSweep>
vox::buildSweep(BlockGraph &graph, const BlockGraph::Sweep &sweep,
                const std::string &name, BlockArgument sizes,
                FunctionType declared, SmallVectorImpl<FunctionDraft> &drafts) {
  SweepBuilder builder(graph, sweep, sizes, declared);
  FailureOr<BlockSweep> built = builder.build(name);
  drafts.append({builder.regions, builder.compute});
  return built;
}
