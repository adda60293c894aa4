//===- Threads.cpp - Sharing a sweep among threads ------------------------===//

#include "Codegen/Emit/CPU/Threads.h"
#include "Codegen/Emit/Outline.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::vox;

Index vox::countWorkers(IndexBuilder &ib, const Index &elements,
                        int64_t grain) {
  if (grain == 0)
    return 1;
  Index worthwhile = ib.materialize(ib.indices.floorDiv(elements, grain));
  if (ib.indices.getInterval(worthwhile).high < 2)
    return 1;
  // Asking for the number of cores takes longer than a small sweep.
  auto choice = scf::IfOp::create(
      ib, ib.areNonNegative(worthwhile - 2),
      [&](OpBuilder &, Location) {
        Value threads = rt::MaxThreadsOp::create(ib, ib.getIndexType());
        scf::YieldOp::create(
            ib, ib.emit(ib.min(worthwhile, ib.indices.getSymbol(threads))));
      },
      [&](OpBuilder &, Location) { scf::YieldOp::create(ib, ib.emit(1)); });
  return ib.indices.getSymbol(choice.getResult(0), {1});
}

/// OpenMP may give a team fewer threads than were asked for. So the team shares
/// a loop over the workers, and no thread stands for one by its number.
static void emitTeam(IndexBuilder &ib, Value workers,
                     function_ref<void(Value)> work) {
  Value zero = ib.emit(0), one = ib.emit(1);
  omp::ParallelOperands team;
  team.numThreads = arith::IndexCastOp::create(ib, ib.getI32Type(), workers);
  ib.createBlock(&omp::ParallelOp::create(ib, team).getRegion());
  ib.setInsertionPoint(omp::TerminatorOp::create(ib));

  omp::WsloopOperands sharing;
  sharing.nowait = ib.getUnitAttr();
  ib.createBlock(&omp::WsloopOp::create(ib, sharing).getRegion());
  omp::LoopNestOperands range;
  range.loopLowerBounds = {zero};
  range.loopUpperBounds = {workers};
  range.loopSteps = {one};
  Block *body = ib.createBlock(&omp::LoopNestOp::create(ib, range).getRegion(),
                               {}, ib.getIndexType(), ib.getLoc());
  work(body->getArgument(0));
  omp::YieldOp::create(ib, ValueRange());
}

/// Gives each of OpenMP's threads one stretch. One worker doesn't start OpenMP.
static void shareWithOpenMP(IndexBuilder &ib, func::FuncOp function,
                            ValueRange captures, const Index &workers,
                            const Index &tasks) {
  auto getStart = [&](const Index &whose) {
    return ib.emit(ib.indices.floorDiv(tasks, workers) * whose +
                   ib.min(whose, ib.indices.mod(tasks, workers)));
  };
  auto call = [&](Value worker) {
    Index number = ib.indices.getSymbol(worker, {0});
    Value begin = getStart(number);
    SmallVector<Value> arguments{worker, begin, begin, getStart(number + 1)};
    llvm::append_range(arguments, captures);
    func::CallOp::create(ib, function, arguments);
  };
  ib.emitIf(
      ib.areNonNegative(workers - 2),
      [&] { emitTeam(ib, ib.emit(workers), call); }, [&] { call(ib.emit(0)); });
}

void vox::emitWorkers(IndexBuilder &ib, SymbolTable &symbols,
                      const Index &workers, const Index &tasks,
                      function_ref<void(const TaskRange &)> work) {
  if (workers == 1)
    return work({0, 0, 0, tasks});
  SmallVector<Value> captures;
  func::FuncOp function = outlineFunction(
      ib, symbols,
      SmallVector<Type>(rt::ShareOp::kNumLeadingArguments, ib.getIndexType()),
      [&](ValueRange arguments) {
        Indices x = llvm::map_to_vector<0>(arguments, [&](Value argument) {
          return ib.indices.getSymbol(argument, {0});
        });
        work({x[0], x[1], x[2], x[3]});
      },
      captures);
  if (!hasEntries(cast<ModuleOp>(symbols.getOp())))
    return shareWithOpenMP(ib, function, captures, workers, tasks);
  Value count = ib.emit(tasks);
  rt::ShareOp::create(ib, function.getName(), count, ib.emit(workers),
                      captures);
}
