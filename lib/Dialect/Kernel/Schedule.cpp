//===- Schedule.cpp - What makes a schedule valid -------------------------===//

#include "Dialect/Kernel/Kernel.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::kernel;

using EmitError = function_ref<InFlightDiagnostic()>;

/// These keep the code small, and products of sizes from overflowing.
static constexpr int64_t kMaxLanes = 256, kMaxJam = 16, kMaxGroup = 1024,
                         kMaxResident = 8, kMaxSize = int64_t{1} << 30;

static LogicalResult verifyRange(EmitError emitError, StringRef name,
                                 ArrayRef<int64_t> values, int64_t low,
                                 int64_t high) {
  for (int64_t value : values)
    if (value < low || value > high)
      return emitError() << name << " must be from " << low << " to " << high
                         << ", but has " << value;
  return success();
}

LogicalResult VectorsAttr::verify(EmitError emitError, int64_t when,
                                  ArrayRef<int64_t>, int64_t lanes,
                                  ArrayRef<int64_t> groups, bool,
                                  int64_t unroll, int64_t jam, int64_t) {
  if (!llvm::isPowerOf2_64(lanes) || lanes > kMaxLanes)
    return emitError() << "lanes must be a power of two up to " << kMaxLanes
                       << ", but is " << lanes;
  if (groups.empty() || !llvm::is_sorted(groups, std::greater()))
    return emitError() << "groups must be given, longest first";
  return success(
      succeeded(verifyRange(emitError, "groups", groups, 1, kMaxGroup)) &&
      succeeded(verifyRange(emitError, "when", when, 0, kMaxSize)) &&
      succeeded(verifyRange(emitError, "unroll", unroll, 0, kMaxGroup)) &&
      succeeded(verifyRange(emitError, "jam", jam, 0, kMaxJam)));
}

LogicalResult BlocksAttr::verify(EmitError emitError, int64_t rows,
                                 int64_t lanes, int64_t depth, bool) {
  return success(
      succeeded(verifyRange(emitError, "rows", rows, 1, kMaxJam)) &&
      succeeded(verifyRange(emitError, "lanes", lanes, 2, kMaxLanes)) &&
      succeeded(verifyRange(emitError, "depth", depth, 1, kMaxGroup)));
}

LogicalResult PlaceAttr::verify(EmitError emitError, int64_t, Storage store,
                                int64_t prefetch, int64_t claim, int64_t stream,
                                ArrayRef<VectorsAttr> vectors,
                                BlocksAttr blocks) {
  if (blocks &&
      (!vectors.empty() || prefetch != 0 || claim != 0 || stream != 0))
    return emitError()
           << "a stage with blocks can have only a store beside them";
  if (stream != 0 && store != Storage::Memory)
    return emitError() << "only a stage in memory can be streamed";
  if (claim != 0 && store != Storage::Memory)
    return emitError() << "only a stage in memory can claim its lines";
  return success(
      succeeded(verifyRange(emitError, "prefetch", prefetch, 0, kMaxSize)) &&
      succeeded(verifyRange(emitError, "claim", claim, 0, kMaxSize)) &&
      succeeded(verifyRange(emitError, "stream", stream, 0, INT64_MAX)));
}

LogicalResult SweepAttr::verify(EmitError emitError, ArrayRef<int64_t> order,
                                ArrayRef<int64_t> tile, ArrayRef<int64_t> step,
                                ArrayRef<int64_t> fill, int64_t limit,
                                int64_t grain, int64_t resident,
                                ArrayRef<PlaceAttr> stages) {
  if (stages.empty())
    return emitError() << "a sweep must have a stage";
  if (!isPermutationVector(order))
    return emitError() << "order must be a permutation, but is [" << order
                       << "]";
  if (tile.size() != order.size() || step.size() != order.size() ||
      (!fill.empty() && fill.size() != order.size()))
    return emitError() << "tile, step and any fill must have " << order.size()
                       << " entries, as order has";
  for (auto [name, sizes] : {std::pair("tile", tile),
                             {"step", step},
                             {"fill", fill},
                             {"limit", limit},
                             {"grain", grain}})
    if (failed(verifyRange(emitError, name, sizes, 0, kMaxSize)))
      return failure();
  if (failed(verifyRange(emitError, "resident", resident, 0, kMaxResident)))
    return failure();

  bool isOutermost = true;
  for (int64_t dim : order) {
    if (!fill.empty() && fill[dim] != 0 && tile[dim] == 0)
      return emitError() << "fill[" << dim << "] needs a tile to grow";
    if (step[dim] != 0 && std::exchange(isOutermost, false) && tile[dim] != 0)
      return emitError() << "tile[" << dim << "] must be 0, since threads "
                         << "share the outermost steps, but is " << tile[dim];
  }
  return success();
}

static LogicalResult verifyVectors(GraphOp op, PlaceAttr place, int64_t rank) {
  for (VectorsAttr vectors : place.getVectors()) {
    llvm::SmallDenseSet<int64_t> seen;
    for (int64_t dim : vectors.getRun())
      if (dim < 0 || dim >= rank || !seen.insert(dim).second)
        return op.emitOpError("stage ")
               << place.getStage() << " has rank " << rank
               << ", and can't have the run [" << vectors.getRun() << "]";
    if (int64_t dim = vectors.getAcross();
        vectors.getJam() != 0 &&
        (dim < 0 || dim >= rank || seen.empty() || seen.contains(dim)))
      return op.emitOpError("stage ")
             << place.getStage() << " has rank " << rank << " and the run ["
             << vectors.getRun() << "], and can't be jammed across " << dim;
    if (vectors.getWhen() != 0 && rank == 0)
      return op.emitOpError("stage ")
             << place.getStage() << " has no last dimension for `when`";
  }
  return success();
}

/// `done` holds the stages of earlier sweeps.
static LogicalResult verifySweep(GraphOp op, SweepAttr sweep,
                                 ArrayRef<StageOp> stages,
                                 const DenseSet<Operation *> &done) {
  DenseMap<Operation *, size_t> positions;
  for (auto [position, place] : llvm::enumerate(sweep.getStages())) {
    auto number = static_cast<size_t>(place.getStage());
    if (number >= stages.size())
      return op.emitOpError("has ")
             << stages.size() << " stages, but schedules stage "
             << place.getStage();
    if (done.contains(stages[number]) ||
        !positions.try_emplace(stages[number], position).second)
      return op.emitOpError("schedules stage ") << number << " twice";
  }

  for (PlaceAttr place : sweep.getStages()) {
    StageOp stage = stages[place.getStage()];
    for (Operation *user : stage->getUsers()) {
      Operation *reader = op.getBody()->findAncestorOpInBlock(*user);
      auto position = positions.find(reader);
      bool isInSweep = position != positions.end();
      if (done.contains(reader) ||
          (isInSweep && position->second < positions[stage]))
        return op.emitOpError("schedules stage ")
               << place.getStage() << " after a stage that reads it";
      if (!isInSweep && place.getStore() != Storage::Memory)
        return op.emitOpError("must store stage ")
               << place.getStage()
               << " in memory, since it is used outside its sweep";
    }
    auto rank = static_cast<int64_t>(stage.getShape().size());
    if (failed(verifyVectors(op, place, rank)))
      return failure();
  }

  StageOp last = stages[sweep.getStages().back().getStage()];
  if (last.getPartial() && sweep.getStages().size() > 1)
    last = stages[sweep.getStages().end()[-2].getStage()];
  if (sweep.getOrder().size() != last.getShape().size())
    return op.emitOpError("has a sweep with ")
           << sweep.getOrder().size() << " loops, whose last stage has rank "
           << last.getShape().size();
  return success();
}

LogicalResult kernel::verifySchedule(GraphOp op, ArrayAttr sweeps) {
  auto stages = llvm::to_vector(op.getOps<StageOp>());
  DenseSet<Operation *> done;
  SweepAttr limited;
  for (SweepAttr sweep : sweeps.getAsRange<SweepAttr>()) {
    if (failed(verifySweep(op, sweep, stages, done)))
      return failure();
    auto isAlike = [](PlaceAttr a, PlaceAttr b) {
      return a.getStage() == b.getStage() &&
             (a.getStore() == Storage::Memory) ==
                 (b.getStore() == Storage::Memory);
    };
    if (limited &&
        !llvm::equal(limited.getStages(), sweep.getStages(), isAlike))
      break;
    limited = sweep.getLimit() != 0 ? sweep : nullptr;
    if (!limited)
      for (PlaceAttr place : sweep.getStages())
        done.insert(stages[place.getStage()]);
  }
  if (limited)
    return op.emitOpError("must follow a sweep that has a limit by one with "
                          "the same stages, and the same of them in memory");
  for (auto [number, stage] : llvm::enumerate(stages))
    if (!done.contains(stage))
      return op.emitOpError("doesn't schedule stage ") << number;
  return success();
}
