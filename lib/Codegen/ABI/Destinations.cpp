//===- Destinations.cpp - Results in the caller's buffers -----------------===//
//
// Upstream's `buffer-results-to-out-params` copies a result into its parameter,
// unless the function allocates it itself and in that very shape. Results here
// are often reshaped, or come out of a branch or a loop, and a copy would be
// one more trip through memory. So the caller's buffer replaces the allocation
// wherever that is.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Passes.h"
#include "Utils/Size.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::vox {
#define GEN_PASS_DEF_PASSDESTINATIONSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Looks through the views that have all the elements of their source.
static Value getWhole(Value memref) {
  while (isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp>(memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

/// The allocation that `use` is all of, if it is made each time that is
/// reached.
static memref::AllocOp findAllocation(OpOperand &use) {
  auto alloc = getWhole(use.get()).getDefiningOp<memref::AllocOp>();
  return alloc && alloc->getBlock() == use.getOwner()->getBlock() ? alloc
                                                                  : nullptr;
}

/// Views `memref` in the shape of `alloc`.
static Value viewAs(ImplicitLocOpBuilder &builder, Value memref,
                    memref::AllocOp alloc) {
  SizeBuilder sb(builder, builder.getLoc());
  Shape shape = sb.get(alloc.getMixedSizes()), strides(shape.size(), 1);
  for (size_t i = shape.size(); i-- > 1;)
    strides[i - 1] = strides[i] * shape[i];
  return memref::ReinterpretCastOp::create(
      builder, alloc.getType(), memref, builder.getIndexAttr(0),
      alloc.getMixedSizes(), sb.getMixed(strides));
}

/// Makes the last iteration of `loop` take `destination` in place of `alloc`.
static void writeInLastIteration(scf::ForOp loop, memref::AllocOp alloc,
                                 Value destination) {
  ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
  Value rest = arith::SubIOp::create(builder, loop.getUpperBound(),
                                     loop.getInductionVar());
  auto choice = scf::IfOp::create(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, rest,
                            loop.getStep()),
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, viewAs(builder, destination, alloc));
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, builder.clone(*alloc)->getResults());
      });
  alloc.replaceAllUsesWith(viewAs(builder, choice.getResult(0), alloc));
  alloc.erase();
}

/// Sees to it that `destination` holds the operand `use` of a terminator.
static void writeInto(OpOperand &use, Value destination) {
  Operation *terminator = use.getOwner();
  if (memref::AllocOp alloc = findAllocation(use)) {
    ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
    alloc.replaceAllUsesWith(viewAs(builder, destination, alloc));
    return alloc.erase();
  }

  // No other op may write to a result of a branch or a loop afterward.
  Value value = use.get();
  while (value.hasOneUse() && value.getDefiningOp<memref::CastOp>())
    value = value.getDefiningOp()->getOperand(0);
  auto result = dyn_cast<OpResult>(value);
  Operation *source =
      value.hasOneUse() && value.getParentBlock() == terminator->getBlock()
          ? value.getDefiningOp()
          : nullptr;
  if (isa_and_present<scf::IfOp>(source)) {
    for (Region &branch : source->getRegions())
      writeInto(branch.front().back().getOpOperand(result.getResultNumber()),
                destination);
    return;
  }

  ImplicitLocOpBuilder builder(terminator->getLoc(), terminator);
  auto loop = dyn_cast_if_present<scf::ForOp>(source);
  if (memref::AllocOp alloc =
          loop && !loop.getUnsignedCmp()
              ? findAllocation(
                    (*loop.getYieldedValuesMutable())[result.getResultNumber()])
              : nullptr) {
    writeInLastIteration(loop, alloc, destination);
    Value neverRuns =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::sge,
                              loop.getLowerBound(), loop.getUpperBound());
    builder.setInsertionPoint(
        scf::IfOp::create(builder, neverRuns, /*withElseRegion=*/false)
            .thenYield());
  }
  memref::CopyOp::create(builder, use.get(), destination);
}

namespace {

struct PassDestinations final
    : vox::impl::PassDestinationsPassBase<PassDestinations> {
  void runOnOperation() override {
    for (func::FuncOp entry : getOperation().getOps<func::FuncOp>()) {
      if (!entry->hasAttr(kEntryAttr))
        continue;

      auto isRead =
          llvm::map_to_vector(entry.getArguments(), [](Value argument) {
            return !llvm::all_of(argument.getUsers(),
                                 llvm::IsaPred<memref::DimOp>);
          });
      entry->setAttr(kEntryAttr,
                     DenseBoolArrayAttr::get(&getContext(), isRead));
      SmallVector<Value> destinations;
      for (Type type : entry.getResultTypes()) {
        (void)entry.insertArgument(entry.getNumArguments(), type, nullptr,
                                   entry.getLoc());
        destinations.push_back(entry.getArguments().back());
      }
      for (func::ReturnOp op : entry.getOps<func::ReturnOp>()) {
        for (auto [result, destination] :
             llvm::zip_equal(op->getOpOperands(), destinations))
          writeInto(result, destination);
        op->setOperands({});
      }
      entry.removeResAttrsAttr();
      entry.setFunctionType(
          FunctionType::get(&getContext(), entry.getArgumentTypes(), {}));
    }
  }
};
} // namespace
