//===- Combiner.cpp - The associative op of a reduction -------------------===//

#include "Codegen/Analysis/Combiner.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::vox;

Operation *vox::findCombiner(Value partial, Value next) {
  Operation *combiner = next.getDefiningOp();
  if (!partial.hasOneUse() || !next.hasOneUse() ||
      *partial.user_begin() != combiner || next.getType().isIndex())
    return nullptr;
  // In another order, a sum could overflow on its way.
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(combiner);
  if (flags && (flags.hasNoSignedWrap() || flags.hasNoUnsignedWrap()))
    return nullptr;
  return isa<arith::AddFOp, arith::AddIOp, arith::AndIOp, arith::MaximumFOp,
             arith::MaxNumFOp, arith::MaxSIOp, arith::MaxUIOp,
             arith::MinimumFOp, arith::MinNumFOp, arith::MinSIOp,
             arith::MinUIOp, arith::MulFOp, arith::MulIOp, arith::OrIOp,
             arith::XOrIOp>(combiner)
             ? combiner
             : nullptr;
}

TypedAttr vox::getNeutralElement(Operation *combiner) {
  // Upstream's is +0.0, which would turn a sum of -0.0 into +0.0.
  if (isa<arith::AddFOp>(combiner))
    return FloatAttr::get(combiner->getResult(0).getType(), -0.0);
  return *arith::getNeutralElement(combiner);
}

bool vox::isReassociableExtension(Operation *op) {
  auto widen = dyn_cast_if_present<arith::ExtFOp>(op);
  return widen && widen.getFastmath() == arith::FastMathFlags::reassoc;
}

Value vox::getUnwidenedTerm(Value term) {
  return isReassociableExtension(term.getDefiningOp()) && term.hasOneUse() &&
                 isa<arith::AddFOp>(*term.user_begin())
             ? term.getDefiningOp()->getOperand(0)
             : Value();
}

Value vox::applyCombiner(OpBuilder &builder, Operation *combiner, Value lhs,
                         Value rhs) {
  assert(lhs.getType() == rhs.getType() &&
         "a combiner takes operands of one type");
  return clone(builder, combiner, lhs.getType(), {lhs, rhs})->getResult(0);
}
