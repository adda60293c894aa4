//===- FormKernels.cpp - Ops in gather form as graphs of stages -----------===//
//
// After bufferization, ops in gather form talk through memory. A stretch of
// them becomes one `vox_kernel.graph`, in which a load of an earlier op's
// buffer is a `tensor.extract` of its stage. A buffer that nothing else uses is
// erased, which leaves it to the schedule whether that stage is ever stored.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Form/Gather.h"
#include "Codegen/Form/GatherGroup.h"
#include "Codegen/Passes.h"
#include "Dialect/Kernel/Kernel.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::vox {
#define GEN_PASS_DEF_FORMKERNELSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Finds the stretches of ops in gather form that can all be delayed to the
/// last of them: no op in between has an effect, or uses a buffer that they
/// write.
static void findGroups(Block &block, SmallVectorImpl<GatherGroup> &groups) {
  GatherGroup group;
  DenseSet<Value> written;
  auto close = [&] {
    if (!group.empty())
      groups.push_back(std::exchange(group, {}));
    written.clear();
  };
  auto isWritten = [&](Value value) { return written.contains(value); };
  for (Operation &op : block) {
    bool isAlone = op.hasAttr(kUpdateAttr);
    bool canPass = isGather(&op)
                       ? !isAlone
                       : op.getNumRegions() == 0 && (isa<memref::AllocOp>(op) ||
                                                     isMemoryEffectFree(&op));
    if (!canPass || llvm::any_of(op.getOperands(), isWritten))
      close();
    if (!isGather(&op))
      continue;
    group.push_back(cast<linalg::GenericOp>(op));
    written.insert_range(op.getOperands());
    if (isAlone)
      close();
  }
  close();
}

static bool comparesIndices(Value condition, Operation *stage) {
  Operation *op = condition.getDefiningOp();
  if (!isDefinedIn(condition, stage))
    return false;
  if (isa_and_present<arith::AndIOp>(op))
    return llvm::all_of(op->getOperands(), [&](Value half) {
      return comparesIndices(half, stage);
    });
  auto compare = dyn_cast_if_present<arith::CmpIOp>(op);
  using Predicate = arith::CmpIPredicate;
  return compare && compare.getLhs().getType().isIndex() &&
         llvm::is_contained(
             {Predicate::sge, Predicate::sgt, Predicate::sle, Predicate::slt},
             compare.getPredicate());
}

/// The canonicalizer turns the guard of a padded constant into a select. This
/// undoes that, since only a guard has an interior where nothing is tested.
static void restoreGuard(arith::SelectOp op) {
  if (!comparesIndices(op.getCondition(),
                       op->getParentOfType<kernel::StageOp>()) ||
      !op.getTrueValue().getDefiningOp<arith::ConstantOp>() ||
      !isa<FloatType>(op.getType()))
    return;
  OpBuilder builder(op);
  auto yield = [](Value value) {
    return [value](OpBuilder &nested, Location loc) {
      scf::YieldOp::create(nested, loc, value);
    };
  };
  op->replaceAllUsesWith(
      scf::IfOp::create(builder, op.getLoc(), op.getCondition(),
                        yield(op.getTrueValue()), yield(op.getFalseValue())));
  op.erase();
}

/// `stages` has the result that stands for each buffer so far.
static void addStage(kernel::GraphOp graph, linalg::GenericOp op,
                     llvm::MapVector<Value, Value> &stages) {
  ImplicitLocOpBuilder builder(op.getLoc(), graph);
  Value first = op.getOutputs().front();
  ArrayRef<int64_t> shape = cast<MemRefType>(first.getType()).getShape();
  SmallVector<Value> sizes;
  for (auto [declared, size] : llvm::zip_equal(shape, getSizes(first)))
    if (ShapedType::isDynamic(declared))
      sizes.push_back(
          getValueOrCreateConstantIndexOp(builder, op.getLoc(), size));
  SmallVector<Type> types;
  for (Value out : op.getOutputs())
    types.push_back(RankedTensorType::get(shape, getElementTypeOrSelf(out)));

  builder.setInsertionPointToEnd(graph.getBody());
  auto stage =
      kernel::StageOp::create(builder, types, sizes, op->hasAttr(kPartialAttr));
  Block *body = builder.createBlock(
      &stage.getRegion(), {},
      SmallVector<Type>(shape.size(), builder.getIndexType()),
      SmallVector<Location>(shape.size(), op.getLoc()));
  IRMapping mapping;
  kernel::YieldOp::create(
      builder, inlineGather(builder, op, body->getArguments(), mapping));
  stage.walk([&](memref::LoadOp load) {
    if (Value source = stages.lookup(load.getMemRef())) {
      builder.setInsertionPoint(load);
      load->replaceAllUsesWith(tensor::ExtractOp::create(
          builder, load.getLoc(), source, load.getIndices()));
      load.erase();
    }
  });
  stage.walk(restoreGuard);
  for (auto [out, result] :
       llvm::zip_equal(op.getOutputs(), stage.getResults()))
    stages[out] = result;
}

static void formKernel(const GatherGroup &group) {
  Operation *last = group.back();
  ImplicitLocOpBuilder builder(last->getLoc(), last);
  auto graph =
      kernel::GraphOp::create(builder, ValueRange(), last->hasAttr(kRareAttr),
                              /*schedule=*/nullptr);
  builder.createBlock(&graph.getRegion());
  llvm::MapVector<Value, Value> stages;
  for (linalg::GenericOp op : group)
    addStage(graph, op, stages);
  for (linalg::GenericOp op : group)
    op.erase();

  // A buffer that only its stage and their readers have used isn't needed.
  SmallVector<Value> yielded;
  for (auto [buffer, result] : stages) {
    auto alloc = buffer.getDefiningOp<memref::AllocOp>();
    if (!alloc || result.use_empty() ||
        !llvm::all_of(buffer.getUsers(), llvm::IsaPred<memref::DeallocOp>)) {
      graph.getOutsMutable().append(buffer);
      yielded.push_back(result);
      continue;
    }
    for (Operation *dealloc : llvm::make_early_inc_range(buffer.getUsers()))
      dealloc->erase();
    alloc.erase();
  }
  kernel::YieldOp::create(builder, yielded);
}

/// Hands out the schedules that `function` came with.
static LogicalResult applySchedules(func::FuncOp function) {
  auto schedules = cast_if_present<ArrayAttr>(
      function->removeAttr(kernel::KernelDialect::kSchedulesAttr));
  if (!schedules || isShapeFunction(function))
    return success();
  SmallVector<kernel::GraphOp> kernels;
  function.walk([&](kernel::GraphOp op) { kernels.push_back(op); });
  if (kernels.size() != schedules.size())
    return emitError(function.getLoc(), "the function has ")
           << kernels.size() << " kernels, but " << schedules.size()
           << " schedules";
  for (auto [op, schedule] :
       llvm::zip_equal(kernels, schedules.getAsRange<ArrayAttr>())) {
    if (schedule.empty())
      continue;
    if (failed(kernel::verifySchedule(op, schedule)))
      return failure();
    op.setScheduleAttr(schedule);
  }
  return success();
}

static bool isWorthAKernel(memref::CopyOp copy) {
  constexpr int64_t kFewElements = 1 << 12;
  auto type = dyn_cast<MemRefType>(copy.getTarget().getType());
  return type && isa<MemRefType>(copy.getSource().getType()) &&
         !copy->getParentOfType<linalg::LinalgOp>() &&
         (!type.hasStaticShape() || type.getNumElements() > kFewElements);
}

namespace {
struct FormKernels final : vox::impl::FormKernelsPassBase<FormKernels> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](memref::CopyOp copy) {
      if (takesCopies && isWorthAKernel(copy))
        convertToGather(copy);
    });
    llvm::SetVector<Block *> blocks;
    WalkResult walk = getOperation().walk([&](linalg::GenericOp op) {
      if (isGather(op) && !op.hasPureBufferSemantics())
        return WalkResult(op.emitOpError("must be bufferized first"));
      blocks.insert(op->getBlock());
      return WalkResult::advance();
    });
    if (walk.wasInterrupted())
      return signalPassFailure();
    SmallVector<GatherGroup> groups;
    for (Block *block : blocks)
      findGroups(*block, groups);
    llvm::for_each(groups, formKernel);
    if (failed(applySchedules(getOperation())))
      signalPassFailure();
  }
};
} // namespace
