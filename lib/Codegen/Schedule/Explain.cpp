//===- Explain.cpp - What will run, in the user's terms -------------------===//
//
// Users know a sweep as a pass over memory, so that is what the remarks call
// it.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Elements.h"
#include "Codegen/Analysis/Sweep.h"
#include "Codegen/Passes.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EXPLAINPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static std::string formatBytes(double bytes) {
  for (StringRef unit : {"bytes", "kB", "MB", "GB"}) {
    if (bytes < 1000 || unit == "GB")
      return llvm::formatv(
          "{0} {1}", llvm::format(unit == "bytes" ? "%.0f" : "%.1f", bytes),
          unit);
    bytes /= 1000;
  }
  llvm_unreachable("the last unit takes any size");
}

/// The type that `value` has in the program. A kernel may work in a shape of
/// its own, such as one with three dimensions for the taps of a patch.
static Type getWrittenType(Value value) {
  auto isReshape = llvm::IsaPred<memref::CastOp, memref::CollapseShapeOp,
                                 memref::ExpandShapeOp>;
  while (isa_and_present<memref::ReinterpretCastOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  for (bool isViewed = !isa<BlockArgument>(value); isViewed;) {
    auto view = llvm::find_if(value.getUsers(), isReshape);
    isViewed = view != value.user_end();
    value = isViewed ? view->getResult(0) : value;
  }
  auto type = cast<ShapedType>(value.getType());
  return RankedTensorType::get(type.getShape(), type.getElementType());
}

namespace {
/// The bytes of some tensors, of which those with dynamic sizes can't be added.
struct Traffic {
  void add(Value value, std::optional<double> elements) {
    types.push_back(getWrittenType(value));
    isExact &= elements.has_value();
    bytes += elements.value_or(0) * static_cast<double>(getElementSize(value));
  }
  void print(InFlightDiagnostic &remark) const {
    llvm::interleaveComma(types, remark);
    if (types.empty())
      remark << "nothing";
    else if (isExact)
      remark << " (" << formatBytes(bytes) << ")";
  }

  SmallVector<Type> types;
  double bytes = 0;
  bool isExact = true;
};

class Explainer {
public:
  void explain(Block &block, const std::string &context);

private:
  void explain(kernel::GraphOp op, const std::string &context);
  void explain(StageGraph &graph, kernel::SweepAttr schedule,
               const std::string &context);
  void explainBranches(Operation *op, const std::string &context);
  InFlightDiagnostic begin(Location loc, const std::string &context);

  int64_t count = 0;
};
} // namespace

InFlightDiagnostic Explainer::begin(Location loc, const std::string &context) {
  if (auto file = loc->findInstanceOf<FileLineColLoc>())
    loc = file;
  return emitRemark(loc, "pass ") << ++count << context << ": ";
}

/// The elements of `part` that a sweep touches, if they are known.
static std::optional<double> countElements(const StageGraph &graph,
                                           const Sweep::Part &part) {
  if (!product(part.node->extents).getConstant())
    return std::nullopt;
  double elements = graph.estimateVolume(part.number), loads = 0;
  if (part.store)
    return elements;
  // A diagonal or a slice reads only some of its source.
  for (unsigned reader : part.node->readers)
    loads += product(graph[reader].extents).getConstant()
                 ? graph.estimateLoads(reader, *part.node)
                 : elements;
  return std::min(elements, loads);
}

void Explainer::explain(StageGraph &graph, kernel::SweepAttr schedule,
                        const std::string &context) {
  Sweep sweep(graph, schedule);
  Traffic reads, writes;
  llvm::SetVector<Location> places;
  for (const Sweep::Part &part : sweep.parts) {
    for (Value value : part.node->values) {
      auto out = llvm::find(graph.op.getYielded(), value);
      if (out != graph.op.getYielded().end())
        value = graph.op.getOuts()[out - graph.op.getYielded().begin()];
      if (part.isInput() || part.isInMemory())
        (part.store ? writes : reads).add(value, countElements(graph, part));
    }
    if (part.store)
      part.node->nest->op->getLoc()->walk([&](Location loc) {
        if (isa<FileLineColLoc>(loc))
          places.insert(loc);
        return WalkResult::advance();
      });
  }

  Location last = sweep.getLast().node->nest->op->getLoc();
  last = last->findInstanceOf<FileLineColLoc>() ?: last;
  InFlightDiagnostic remark = begin(last, context);
  reads.print(remark << "reads ");
  writes.print(remark << " and writes ");
  if (size_t stages = sweep.getMembers().size(); stages > 1)
    remark << ", in " << stages << " stages";
  if (llvm::any_of(schedule.getStages(),
                   std::mem_fn(&kernel::PlaceAttr::getBlocks)))
    remark << ", as a blocked product";
  bool marches = schedule.getResident() != 0;
  if (marches)
    remark << ", marching along dimension " << sweep.stepped.find_first();
  for (auto [part, place] : llvm::zip(sweep.getMembers(), schedule.getStages()))
    if (!marches && graph.estimateVolume(part.number) >= kCacheLine &&
        !place.getBlocks() &&
        llvm::none_of(place.getVectors(), [](kernel::VectorsAttr vectors) {
          return vectors.getLanes() > 1;
        })) {
      remark << ", with plain loops in place of vectors";
      break;
    }
  for (Location loc : places)
    if (loc != last)
      remark.attachNote(loc) << "fused into pass " << count;
}

void Explainer::explain(kernel::GraphOp op, const std::string &context) {
  if (!op.getSchedule())
    return;
  StageGraph graph(op);
  int64_t limit = 0;
  for (auto schedule : op.getSchedule()->getAsRange<kernel::SweepAttr>()) {
    if (schedule.getLimit() != 0) {
      limit = schedule.getLimit();
      continue;
    }
    std::string version;
    if (limit != 0)
      version = llvm::formatv(" (with a version for rows under {0})", limit);
    explain(graph, schedule, context + version);
    limit = 0;
  }
}

static bool hasPasses(Region &region) {
  return region
      .walk([](Operation *op) {
        return isa<kernel::GraphOp, linalg::LinalgOp, memref::CopyOp>(op)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Only one branch runs, so later ones name the passes that they stand in for.
void Explainer::explainBranches(Operation *op, const std::string &context) {
  int64_t first = count + 1;
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    std::string own = " (in a branch)";
    if (count == first)
      own = llvm::formatv(" (instead of pass {0})", first);
    else if (count > first)
      own = llvm::formatv(" (instead of passes {0} to {1})", first, count);
    explain(region.front(), context + own);
  }
}

void Explainer::explain(Block &block, const std::string &context) {
  for (Operation &op : block) {
    bool isLoop = isa<LoopLikeOpInterface>(op);
    if (auto kernel = dyn_cast<kernel::GraphOp>(op)) {
      explain(kernel, context);
    } else if (isa<linalg::LinalgOp, memref::CopyOp>(op)) {
      begin(op.getLoc(), context)
          << "writes " << getWrittenType(op.getOperands().back())
          << ", with plain loops on one thread";
    } else if (isLoop && llvm::none_of(op.getRegions(), hasPasses)) {
      WalkResult walk =
          op.walk([](memref::StoreOp) { return WalkResult::interrupt(); });
      if (walk.wasInterrupted())
        begin(op.getLoc(), context)
            << "writes single elements, with plain loops on one thread";
    } else if (isLoop) {
      for (Region &region : op.getRegions())
        explain(region.front(), context + " (in a loop)");
    } else {
      explainBranches(&op, context);
    }
  }
}

namespace {
struct Explain final : vox::impl::ExplainPassBase<Explain> {
  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>()) {
      if (isShapeFunction(function))
        continue;
      Explainer explainer;
      for (Block &block : function)
        explainer.explain(block, "");
    }
  }
};
} // namespace
