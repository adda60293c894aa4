//===- EqualSizes.cpp - Dynamic sizes that are known to agree -------------===//

#include "Codegen/Analysis/EqualSizes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"

using namespace mlir;
using namespace mlir::vox;

EqualSizes::EqualSizes(Operation *op) {
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp()) {
    for (Operation &before :
         llvm::make_range(op->getBlock()->begin(), op->getIterator()))
      if (auto check = dyn_cast<rt::CheckOp>(before))
        assume(check.getCondition());
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    if (branch && op->getBlock() == branch.thenBlock())
      assume(branch.getCondition());
  }
}

EqualSizes::Key EqualSizes::getKey(Value size) {
  if (auto query = size.getDefiningOp<ShapedDimOpInterface>())
    if (std::optional<int64_t> dim = getConstantIntValue(query.getDimension()))
      return {query.getShapedValue(), *dim};
  return {size, -1};
}

Value EqualSizes::getLeader(Value size) const {
  while (Value leader = leaders.lookup(getKey(size)))
    size = leader;
  return size;
}

void EqualSizes::assume(Value condition) {
  SmallVector<Value> conditions{condition};
  while (!conditions.empty()) {
    Operation *op = conditions.pop_back_val().getDefiningOp();
    if (isa_and_present<arith::AndIOp>(op))
      llvm::append_range(conditions, op->getOperands());
    auto compare = dyn_cast_if_present<arith::CmpIOp>(op);
    if (!compare || compare.getPredicate() != arith::CmpIPredicate::eq ||
        !compare.getLhs().getType().isIndex())
      continue;
    Value leader = getLeader(compare.getLhs());
    Value other = getLeader(compare.getRhs());
    if (getConstantIntValue(other))
      std::swap(leader, other);
    // A negative constant belongs to a check that fails, or is no size.
    if (getKey(leader) != getKey(other) && !getConstantIntValue(other) &&
        getConstantIntValue(leader).value_or(0) >= 0)
      leaders[getKey(other)] = leader;
  }
}
