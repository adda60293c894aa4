//===- EmitKernels.cpp - A kernel as one sweep after another --------------===//

#include "Codegen/Emit/EmitKernels.h"
#include "Codegen/Analysis/VectorRun.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class KernelEmitter {
public:
  using EmitFn = function_ref<LogicalResult(IndexBuilder &, const SweepPlan &)>;
  KernelEmitter(kernel::GraphOp op, bool isOnDevice, EmitFn emitLoops)
      : op(op), graph(op), ib(graph.indices, op), isOnDevice(isOnDevice),
        emitLoops(emitLoops) {}

  LogicalResult emit();

private:
  void allocate(kernel::SweepAttr schedule);
  void freeSources(kernel::SweepAttr schedule);
  /// Emits the first of `versions` whose limit allows it.
  LogicalResult emitVersions(ArrayRef<kernel::SweepAttr> versions);
  LogicalResult emitSweep(const Sweep &sweep, kernel::SweepAttr schedule);
  LogicalResult verify(const Sweep &sweep, kernel::SweepAttr schedule);
  LogicalResult verifyBlocks(const Sweep &sweep, kernel::PlaceAttr place);
  Value hasElements(const Sweep &sweep);
  template <typename Op>
  Op markDevice(Op memoryOp) {
    if (isOnDevice)
      memoryOp->setAttr(kDeviceAttr, ib.getUnitAttr());
    return memoryOp;
  }

  kernel::GraphOp op;
  StageGraph graph;
  IndexBuilder ib;
  bool isOnDevice;
  EmitFn emitLoops;
  /// The memref of each result of a stage: one of the kernel's, or a flat one.
  DenseMap<Value, Value> outs, temporaries;
  DenseSet<unsigned> done;
};
} // namespace

void KernelEmitter::allocate(kernel::SweepAttr schedule) {
  for (kernel::PlaceAttr place : schedule.getStages()) {
    const StageGraph::Node &node = graph[place.getStage()];
    ib.setLoc(node.nest->op->getLoc());
    for (Value result : node.values)
      if (place.getStore() == kernel::Storage::Memory && !outs.contains(result))
        temporaries[result] = markDevice(memref::AllocOp::create(
            ib,
            MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(result)),
            ib.emit(product(node.extents)), ib.getI64IntegerAttr(kCacheLine)));
  }
}

/// Frees what no later sweep reads.
void KernelEmitter::freeSources(kernel::SweepAttr schedule) {
  SmallVector<unsigned> candidates;
  for (kernel::PlaceAttr place : schedule.getStages()) {
    done.insert(place.getStage());
    candidates.push_back(place.getStage());
    for (const StageGraph::Read &read : graph[place.getStage()].reads)
      candidates.push_back(read.source);
  }
  for (unsigned number : candidates) {
    if (!llvm::all_of(graph[number].readers,
                      [&](unsigned reader) { return done.contains(reader); }))
      continue;
    for (Value result : graph[number].values)
      if (Value memory = std::exchange(temporaries[result], nullptr))
        markDevice(memref::DeallocOp::create(ib, memory));
  }
}

LogicalResult KernelEmitter::verifyBlocks(const Sweep &sweep,
                                          kernel::PlaceAttr place) {
  const std::optional<Product> &product = graph[place.getStage()].product;
  int64_t lanes = place.getBlocks().getLanes();
  auto refuse = [&] {
    return op.emitOpError("can't give stage ")
           << place.getStage() << " blocks, because ";
  };
  if (!product)
    return refuse() << "it is no product";
  if (product->width % lanes != 0)
    return refuse() << "its panels of " << product->width
                    << " aren't whole vectors of " << lanes;
  for (const Sweep::Part &part : sweep.getMembers()) {
    if (llvm::is_contained(part.node->readers, place.getStage()))
      return refuse() << "its factors are computed in the same sweep";
    if (part.number == place.getStage() && part.hasScratch() &&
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
  for (kernel::PlaceAttr place : schedule.getStages()) {
    if (place.getBlocks() && failed(verifyBlocks(sweep, place)))
      return failure();
    Nest &nest = *graph[place.getStage()].nest;
    for (kernel::VectorsAttr vectors : place.getVectors()) {
      VectorRun run;
      for (int64_t dim : vectors.getRun())
        if (std::optional<Atom> atom = nest.dims[dim].index.getAtom())
          run.atoms.insert(*atom);
      if (Operation *scalar = run.findScalarOp(nest, nest.getBody());
          scalar && vectors.getLanes() > 1)
        return op.emitOpError("can't give stage ")
               << place.getStage() << " vectors, because of its "
               << scalar->getName();
    }
  }
  return success();
}

Value KernelEmitter::hasElements(const Sweep &sweep) {
  Value any = arith::ConstantIntOp::create(ib, 0, 1);
  for (const Sweep::Part &part : sweep.parts)
    if (part.isInMemory())
      any = ib.createOrFold<arith::OrIOp>(ib.arePositive(part.node->extents),
                                          any);
  return any;
}

LogicalResult KernelEmitter::emitSweep(const Sweep &sweep,
                                       kernel::SweepAttr schedule) {
  if (failed(verify(sweep, schedule)))
    return failure();
  // This code runs only if a result has elements, and here there is just one.
  if (llvm::count_if(sweep.parts, std::mem_fn(&Sweep::Part::isInMemory)) == 1)
    for (const Index &extent : sweep.getLast().node->extents)
      graph.indices.assumeAtLeast(extent, 1);

  SweepPlan plan{sweep, schedule, {}, sweep.getLast().node->extents};
  for (unsigned dim : sweep.moving.set_bits())
    for (const Index &demand : sweep.getDemands(dim))
      plan.extents[dim] = ib.max(plan.extents[dim], demand);
  for (const Sweep::Part &part : sweep.parts) {
    if (part.store && !part.isInMemory())
      continue;
    for (Value value : part.node->values) {
      Buffer buffer = Buffer::getRowMajor(part.node->extents);
      buffer.flat = temporaries.lookup(value);
      if (!buffer.flat)
        buffer =
            viewBuffer(ib, outs.lookup_or(value, value), part.node->extents);
      plan.memory.try_emplace(value, buffer);
    }
  }
  return emitLoops(ib, plan);
}

LogicalResult
KernelEmitter::emitVersions(ArrayRef<kernel::SweepAttr> versions) {
  kernel::SweepAttr schedule = versions.front();
  Sweep sweep(graph, schedule);
  ib.setLoc(sweep.getLast().node->nest->op->getLoc());
  Indices wholes;
  for (auto [dim, extent] : llvm::enumerate(sweep.getLast().node->extents))
    if (!sweep.moving[dim])
      wholes.push_back(extent);

  LogicalResult result = success();
  auto emitThis = [&] {
    // What holds within this branch must not be assumed after it.
    llvm::SaveAndRestore outside(graph.indices);
    ib.emitIf(hasElements(sweep), [&] {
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
  ib.emitIf(ib.areNonNegative(room), emitThis, [&] {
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
    function_ref<LogicalResult(IndexBuilder &, const SweepPlan &)> emit) {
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
