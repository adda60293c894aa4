//===- Threads.cpp - Sharing a kernel among threads -----------------------===//

#include "Codegen/Emit/CPU/Threads.h"
#include "Codegen/Emit/Outline.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::vox;

Index vox::countWorkers(IndexBuilder &b, const Index &elements, int64_t grain) {
  if (grain == 0)
    return 1;
  Index worthwhile = b.pin(b.indices.floorDiv(elements, grain));
  if (b.indices.getInterval(worthwhile).high < 2)
    return 1;
  // Asking for the number of cores takes longer than a small kernel.
  auto choice = scf::IfOp::create(
      b, b.areNonNegative(worthwhile - 2),
      [&](OpBuilder &, Location) {
        Value threads = rt::MaxThreadsOp::create(b, b.getIndexType());
        scf::YieldOp::create(
            b, b.emit(b.min(worthwhile, b.indices.getSymbol(threads))));
      },
      [&](OpBuilder &, Location) { scf::YieldOp::create(b, b.emit(1)); });
  return b.indices.getSymbol(choice.getResult(0), {1});
}

/// A team may have fewer threads than were asked for, so it shares a loop.
static void emitTeam(IndexBuilder &b, Value workers,
                     function_ref<void(Value)> work) {
  Value zero = b.emit(0), one = b.emit(1);
  omp::ParallelOperands team;
  team.numThreads = arith::IndexCastOp::create(b, b.getI32Type(), workers);
  b.createBlock(&omp::ParallelOp::create(b, team).getRegion());
  b.setInsertionPoint(omp::TerminatorOp::create(b));

  omp::WsloopOperands sharing;
  sharing.nowait = b.getUnitAttr();
  b.createBlock(&omp::WsloopOp::create(b, sharing).getRegion());
  omp::LoopNestOperands range;
  range.loopLowerBounds = {zero};
  range.loopUpperBounds = {workers};
  range.loopSteps = {one};
  Block *body = b.createBlock(&omp::LoopNestOp::create(b, range).getRegion(),
                              {}, b.getIndexType(), b.getLoc());
  work(body->getArgument(0));
  omp::YieldOp::create(b, ValueRange());
}

/// Gives each of OpenMP's threads one stretch. One worker doesn't start OpenMP.
static void shareWithOpenMP(IndexBuilder &b, func::FuncOp kernel,
                            ValueRange captures, const Index &workers,
                            const Index &tiles) {
  auto getStart = [&](const Index &whose) {
    return b.emit(b.indices.floorDiv(tiles, workers) * whose +
                  b.min(whose, b.indices.mod(tiles, workers)));
  };
  auto call = [&](Value worker) {
    Index number = b.indices.getSymbol(worker, {0});
    Value begin = getStart(number);
    SmallVector<Value> arguments{worker, begin, begin, getStart(number + 1)};
    llvm::append_range(arguments, captures);
    func::CallOp::create(b, kernel, arguments);
  };
  b.emitIf(
      b.areNonNegative(workers - 2),
      [&] { emitTeam(b, b.emit(workers), call); }, [&] { call(b.emit(0)); });
}

void vox::emitWorkers(IndexBuilder &b, SymbolTable &symbols,
                      const Index &workers, const Index &tiles,
                      function_ref<void(const Share &)> work) {
  if (workers == 1)
    return work({0, 0, 0, tiles});
  SmallVector<Value> captures;
  func::FuncOp kernel = outlineKernel(
      b, symbols,
      SmallVector<Type>(rt::ShareOp::kNumLeadingArguments, b.getIndexType()),
      [&](ValueRange arguments) {
        Indices x = llvm::map_to_vector<0>(arguments, [&](Value argument) {
          return b.indices.getSymbol(argument, {0});
        });
        work({x[0], x[1], x[2], x[3]});
      },
      captures);
  if (!hasEntries(cast<ModuleOp>(symbols.getOp())))
    return shareWithOpenMP(b, kernel, captures, workers, tiles);
  Value count = b.emit(tiles);
  rt::ShareOp::create(b, kernel.getName(), count, b.emit(workers), captures);
}
