//===- ControlRules.cpp - The gradients of calls, branches and sums -------===//

#include "Differentiation/Rules.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
/// Follows a partial sum through one iteration of its loop, backward from the
/// value that is yielded. `path` has the uses that it passes through.
class Accumulation {
public:
  explicit Accumulation(Value partial) : partial(partial) {}

  /// Whether `use` has the partial sum, with or without terms added.
  bool carries(OpOperand &use) {
    size_t before = path.size();
    if (!deadEnds.contains(use.get()) &&
        (use.get() == partial || isOnPath(use.get()) ||
         passesOn(dyn_cast<OpResult>(use.get())))) {
      path.insert(&use);
      return true;
    }
    deadEnds.insert(use.get());
    while (path.size() > before)
      path.pop_back();
    return false;
  }

  /// Whether no value along the way has another use.
  bool isPrivate() const {
    return llvm::all_of(path, [&](OpOperand *step) {
      return llvm::all_of(step->get().getUses(), [&](OpOperand &use) {
        return path.contains(&use) || isa<tensor::DimOp>(use.getOwner());
      });
    });
  }

private:
  bool isOnPath(Value value) const {
    return llvm::any_of(value.getUses(),
                        [&](OpOperand &use) { return path.contains(&use); });
  }
  bool passesOn(OpResult result);

  Value partial;
  llvm::SetVector<OpOperand *> path;
  DenseSet<Value> deadEnds;
  /// The update of one element that is being followed.
  tensor::InsertOp update;
};
} // namespace

bool Accumulation::passesOn(OpResult result) {
  if (!result)
    return false;
  Operation *op = result.getOwner();
  auto operand = [&](unsigned i) { return carries(op->getOpOperand(i)); };
  auto yields = [&](Region &region) {
    return carries(
        region.front().back().getOpOperand(result.getResultNumber()));
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](arith::AddFOp) { return operand(0) || operand(1); })
      .Case<arith::ExtFOp, arith::SubFOp, arith::TruncFOp, tensor::CastOp>(
          [&](auto) { return operand(0); })
      .Case([&](math::FmaOp) { return operand(2); })
      .Case([&](arith::SelectOp) { return operand(1) && operand(2); })
      .Case([&](scf::IfOp) { return llvm::all_of(op->getRegions(), yields); })
      .Case([&](scf::ForOp loop) {
        BlockArgument inner = loop.getRegionIterArg(result.getResultNumber());
        return carries(*loop.getTiedLoopInit(result)) &&
               isAccumulation(inner, *loop.getTiedLoopYieldedValue(inner));
      })
      .Case([&](tensor::InsertOp insert) {
        if (!carries(insert.getDestMutable()))
          return false;
        llvm::SaveAndRestore updating(update, insert);
        return carries(insert.getScalarMutable());
      })
      .Case([&](tensor::ExtractOp extract) {
        return update && extract.getTensor() == update.getDest() &&
               llvm::equal(extract.getIndices(), update.getIndices()) &&
               operand(0);
      })
      .Default(false);
}

bool vox::isAccumulation(Value partial, OpOperand &next) {
  Accumulation accumulation(partial);
  return accumulation.carries(next) && accumulation.isPrivate();
}

static void pullBack(Reverse &r, scf::ForOp op) {
  for (BlockArgument partial : op.getRegionIterArgs())
    if (!isAccumulation(partial, *op.getTiedLoopYieldedValue(partial)))
      return r.vjps.refuse(op, "unless it only adds to what it carries");
  SmallVector<Value> seeds = r.getCotangents(op.getResults());
  for (auto [init, seed] : llvm::zip_equal(op.getInits(), seeds))
    if (seed)
      r.add(init, seed);

  // The partial sums make no difference to a term, so zeros stand in for them.
  SmallVector<Value> arguments{r.onlyIterations.lookup(op.getInductionVar())};
  for (Value init : op.getInits())
    arguments.push_back(r.getZeros(init));
  if (arguments.front())
    return r.pullBackCopy(*op.getBody(), arguments, seeds);

  SmallVector<Value> captures = r.getActiveCaptures(op);
  auto inits = llvm::map_to_vector(
      captures, [&](Value value) { return r.getCotangentOrZeros(value); });
  auto loop = r.b.create<scf::ForOp>(
      op.getLowerBound(), op.getUpperBound(), op.getStep(), inits,
      [](auto &&...) {}, op.getUnsignedCmp());
  arguments.front() = loop.getInductionVar();
  r.pullBackInto(*loop.getBody(), captures,
                 llvm::to_vector_of<Value>(loop.getRegionIterArgs()),
                 [&] { r.pullBackCopy(*op.getBody(), arguments, seeds); });
  r.setCotangents(captures, SmallVector<Value>(loop.getResults()));
}

static void pullBack(Reverse &r, scf::IfOp op) {
  SmallVector<Value> seeds = r.getCotangents(op.getResults());
  SmallVector<Value> captures = r.getActiveCaptures(op);
  auto branch = r.b.create<scf::IfOp>(ValueRange(captures).getTypes(),
                                      op.getCondition(), /*addThenBlock=*/true,
                                      /*addElseBlock=*/true);
  for (auto [from, to] :
       llvm::zip_equal(op->getRegions(), branch->getRegions()))
    r.pullBackInto(
        to.front(), captures, r.getCotangents(captures),
        [&, block = &from.front()] { r.pullBackCopy(*block, {}, seeds); });
  r.setCotangents(captures, SmallVector<Value>(branch.getResults()));
}

static void pullBack(Reverse &r, func::CallOp op) {
  Vjps::Request request{
      r.vjps.symbols.lookup<func::FuncOp>(op.getCallee()), {}, {}};
  if (!request.function || request.function.isExternal())
    return r.vjps.refuse(op, "since @" + op.getCallee() + " has no body");
  SmallVector<Value> operands(op.getOperands());
  for (auto [i, operand] : llvm::enumerate(op.getOperands()))
    if (r.isActive(operand) && hasGradient(operand.getType()))
      request.arguments.push_back(i);
  for (OpResult result : op.getResults())
    if (Value seed = r.getCotangent(result)) {
      request.results.push_back(result.getResultNumber());
      operands.push_back(seed);
    }
  auto call = r.b.create<func::CallOp>(r.vjps.declare(request), operands);
  for (auto [i, gradient] :
       llvm::zip_equal(request.arguments, call.getResults()))
    r.add(op.getOperand(i), gradient);
}

LogicalResult vox::pullBackControl(Reverse &reverse, Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<func::CallOp, scf::ForOp, scf::IfOp>([&](auto op) {
        pullBack(reverse, op);
        return success();
      })
      .Default(failure());
}
