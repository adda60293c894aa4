//===- EmitKernels.cpp - A kernel as one sweep after another --------------===//

#include "Codegen/Emit/EmitKernels.h"
#include "Codegen/Analysis/Run.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class KernelEmitter {
public:
  using EmitFn = function_ref<LogicalResult(IndexBuilder &, const SweepJob &)>;
  KernelEmitter(kernel::GraphOp op, bool isOnDevice, EmitFn emitLoops)
      : op(op), graph(op), b(graph.indices, op), isOnDevice(isOnDevice),
        emitLoops(emitLoops) {}

  LogicalResult emit();

private:
  void allocate(kernel::SweepAttr schedule);
  void freeSources(kernel::SweepAttr schedule);
  /// Emits the first of `versions` whose limit allows it.
  LogicalResult emitVersions(ArrayRef<kernel::SweepAttr> versions);
  LogicalResult emitSweep(const Sweep &sweep, kernel::SweepAttr schedule);
  LogicalResult verify(const Sweep &sweep, kernel::SweepAttr schedule);
  LogicalResult verifyBlocks(const Sweep &sweep, kernel::PlaceAttr stage);
  Value hasElements(const Sweep &sweep);
  template <typename Op>
  Op place(Op memoryOp) {
    if (isOnDevice)
      memoryOp->setAttr(kDeviceAttr, b.getUnitAttr());
    return memoryOp;
  }

  kernel::GraphOp op;
  StageGraph graph;
  IndexBuilder b;
  bool isOnDevice;
  EmitFn emitLoops;
  /// The memref of each result of a stage: one of the kernel's, or a flat one.
  DenseMap<Value, Value> outs, temporaries;
  DenseSet<unsigned> done;
};
} // namespace

void KernelEmitter::allocate(kernel::SweepAttr schedule) {
  for (kernel::PlaceAttr stage : schedule.getStages()) {
    const StageGraph::Node &node = graph[stage.getStage()];
    b.setLoc(node.nest->op->getLoc());
    for (Value result : node.values)
      if (stage.getStore() == kernel::Storage::Memory && !outs.contains(result))
        temporaries[result] = place(memref::AllocOp::create(
            b,
            MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(result)),
            b.emit(product(node.extents)), b.getI64IntegerAttr(kCacheLine)));
  }
}

/// Frees what no later sweep reads.
void KernelEmitter::freeSources(kernel::SweepAttr schedule) {
  SmallVector<unsigned> candidates;
  for (kernel::PlaceAttr stage : schedule.getStages()) {
    done.insert(stage.getStage());
    candidates.push_back(stage.getStage());
    for (const StageGraph::Read &read : graph[stage.getStage()].reads)
      candidates.push_back(read.source);
  }
  for (unsigned number : candidates) {
    if (!llvm::all_of(graph[number].readers,
                      [&](unsigned reader) { return done.contains(reader); }))
      continue;
    for (Value result : graph[number].values)
      if (Value memory = std::exchange(temporaries[result], nullptr))
        place(memref::DeallocOp::create(b, memory));
  }
}

LogicalResult KernelEmitter::verifyBlocks(const Sweep &sweep,
                                          kernel::PlaceAttr stage) {
  const std::optional<Product> &product = graph[stage.getStage()].product;
  int64_t lanes = stage.getBlocks().getLanes();
  auto refuse = [&] {
    return op.emitOpError("can't give stage ")
           << stage.getStage() << " blocks, because ";
  };
  if (!product)
    return refuse() << "it is no product";
  if (product->width % lanes != 0)
    return refuse() << "its panels of " << product->width
                    << " aren't whole vectors of " << lanes;
  for (const Sweep::Part &part : sweep.getMembers()) {
    if (llvm::is_contained(part.node->readers, stage.getStage()))
      return refuse() << "its factors are computed in the same sweep";
    if (part.number == stage.getStage() && part.hasScratch() &&
        part.axes.back().sliding && part.axes.back().getOverlap() > 0)
      return refuse() << "its columns are kept in a ring";
  }
  return success();
}

LogicalResult KernelEmitter::verify(const Sweep &sweep,
                                    kernel::SweepAttr schedule) {
  if (sweep.unfit.any())
    return op.emitOpError("can't cut the sweep of stage ")
           << sweep.getLast().number << " along dimension "
           << sweep.unfit.find_first()
           << ": its stages in memory don't all move along with that";
  if (sweep.partials) {
    const Sweep::Part &terms = sweep.getLast();
    if (!isOnDevice ||
        !Sweep::canFoldTerms(graph, {{terms.number, *terms.store},
                                     {sweep.parts.back().number, {}}}))
      return op.emitOpError(
                 "can end a sweep in partial results only on a GPU, ")
             << "and right after a stage that is just their terms";
  }
  for (kernel::PlaceAttr stage : schedule.getStages()) {
    if (stage.getBlocks() && failed(verifyBlocks(sweep, stage)))
      return failure();
    Nest &nest = *graph[stage.getStage()].nest;
    for (kernel::VectorsAttr vectors : stage.getVectors()) {
      Run run;
      for (int64_t dim : vectors.getRun())
        if (std::optional<Atom> atom = nest.dims[dim].index.getAtom())
          run.atoms.insert(*atom);
      if (Operation *scalar = run.findScalarOp(nest, nest.getBody());
          scalar && vectors.getLanes() > 1)
        return op.emitOpError("can't give stage ")
               << stage.getStage() << " vectors, because of its "
               << scalar->getName();
    }
  }
  return success();
}

Value KernelEmitter::hasElements(const Sweep &sweep) {
  Value any = arith::ConstantIntOp::create(b, 0, 1);
  for (const Sweep::Part &part : sweep.parts)
    if (part.isInMemory())
      any = b.createOrFold<arith::OrIOp>(
          b.areNonNegative(llvm::map_to_vector<0>(
              part.node->extents,
              [](const Index &extent) { return extent - 1; })),
          any);
  return any;
}

LogicalResult KernelEmitter::emitSweep(const Sweep &sweep,
                                       kernel::SweepAttr schedule) {
  if (failed(verify(sweep, schedule)))
    return failure();
  if (llvm::count_if(sweep.parts, std::mem_fn(&Sweep::Part::isInMemory)) == 1)
    for (const Index &extent : sweep.getLast().node->extents)
      graph.indices.assumeAtLeast(extent, 1);

  SweepJob job{sweep, schedule, {}, sweep.getLast().node->extents};
  for (unsigned dim : sweep.moving.set_bits())
    for (const Index &demand : sweep.getDemands(dim))
      job.extents[dim] = b.max(job.extents[dim], demand);
  for (const Sweep::Part &part : sweep.parts) {
    if (part.store && !part.isInMemory())
      continue;
    for (Value value : part.node->values) {
      Buffer buffer = Buffer::getRowMajor(part.node->extents);
      buffer.flat = temporaries.lookup(value);
      if (!buffer.flat)
        buffer =
            viewBuffer(b, outs.lookup_or(value, value), part.node->extents);
      job.memory.try_emplace(value, buffer);
    }
  }
  return emitLoops(b, job);
}

LogicalResult
KernelEmitter::emitVersions(ArrayRef<kernel::SweepAttr> versions) {
  kernel::SweepAttr schedule = versions.front();
  Sweep sweep(graph, schedule);
  b.setLoc(sweep.getLast().node->nest->op->getLoc());
  Indices wholes;
  for (auto [dim, extent] : llvm::enumerate(sweep.getLast().node->extents))
    if (!sweep.moving[dim])
      wholes.push_back(extent);

  LogicalResult result = success();
  auto emitThis = [&] {
    // What holds within this branch must not be assumed after it.
    llvm::SaveAndRestore outside(graph.indices);
    b.emitIf(hasElements(sweep), [&] {
      for (const Index &extent : wholes)
        if (schedule.getLimit() != 0)
          graph.indices.assumeAtMost(extent, schedule.getLimit());
      result = emitSweep(sweep, schedule);
    });
  };
  if (schedule.getLimit() == 0) {
    emitThis();
    return result;
  }
  Indices room{product(wholes) * -1 + schedule.getLimit() - 1};
  for (const Index &extent : wholes)
    room.push_back(extent * -1 + schedule.getLimit());
  b.emitIf(b.areNonNegative(room), emitThis, [&] {
    if (succeeded(result))
      result = emitVersions(versions.drop_front());
  });
  return result;
}

LogicalResult KernelEmitter::emit() {
  for (auto [result, out] : llvm::zip_equal(op.getYielded(), op.getOuts()))
    outs[result] = out;
  auto sweeps =
      llvm::to_vector(op.getSchedule()->getAsRange<kernel::SweepAttr>());
  for (ArrayRef<kernel::SweepAttr> rest = sweeps; !rest.empty();) {
    size_t count = 1 + rest.take_while([](kernel::SweepAttr schedule) {
                             return schedule.getLimit() != 0;
                           })
                           .size();
    allocate(rest.front());
    if (failed(emitVersions(rest.take_front(count))))
      return failure();
    freeSources(rest.front());
    rest = rest.drop_front(count);
  }
  return success();
}

LogicalResult vox::emitKernels(
    ModuleOp module, bool isOnDevice,
    function_ref<LogicalResult(IndexBuilder &, const SweepJob &)> emit) {
  SmallVector<kernel::GraphOp> ops;
  module.walk([&](kernel::GraphOp op) { ops.push_back(op); });
  for (kernel::GraphOp op : ops) {
    if (!op.getSchedule())
      return op.emitOpError("has no schedule");
    if (failed(KernelEmitter(op, isOnDevice, emit).emit()))
      return failure();
    op.erase();
  }
  return success();
}
