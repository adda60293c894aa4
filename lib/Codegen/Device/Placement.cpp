//===- Placement.cpp - Which buffers live on the host ---------------------===//

#include "Codegen/Device/Placement.h"

#include "Codegen/Analysis/Nest.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::vox;

Value vox::getRoot(Value memref) {
  while (isa_and_present<ViewLikeOpInterface>(memref.getDefiningOp()))
    memref = memref.getDefiningOp<ViewLikeOpInterface>().getViewSource();
  return memref;
}

/// The uses of `memref` and of its views.
static void collectUses(Value memref, SmallVectorImpl<OpOperand *> &uses) {
  for (OpOperand &use : memref.getUses()) {
    if (isa<ViewLikeOpInterface>(use.getOwner()))
      collectUses(use.getOwner()->getResult(0), uses);
    else
      uses.push_back(&use);
  }
}

static SmallVector<OpOperand *> getUses(Value root) {
  SmallVector<OpOperand *> uses;
  collectUses(root, uses);
  return uses;
}

bool vox::startsOnHost(Value root) {
  auto argument = dyn_cast<BlockArgument>(root);
  if (!argument)
    return isa<memref::GetGlobalOp, memref::AllocaOp>(root.getDefiningOp());
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  if (!function || !argument.getOwner()->isEntryBlock())
    return false;
  bool holdsShapes =
      isShapeFunction(function) && argument == function.getArguments().back();
  return holdsShapes || function.getName() == kDeallocHelper ||
         function.getArgAttr(argument.getArgNumber(), kHostAttr);
}

bool vox::escapes(Value root) {
  return llvm::any_of(getUses(root), [](OpOperand *use) {
    Operation *user = use->getOwner();
    if (auto call = dyn_cast<func::CallOp>(user))
      return call.getCallee() != kDeallocHelper;
    return !isa<memref::MemRefDialect, linalg::LinalgDialect>(
        user->getDialect());
  });
}

SmallVector<Value> vox::getUsedMemory(Operation *op) {
  llvm::SetVector<Value> memrefs;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (isa<MemRefType>(operand.getType()) && !isa<memref::DimOp>(nested) &&
          !isDefinedIn(operand, op))
        memrefs.insert(operand);
  });
  return llvm::to_vector(memrefs);
}

/// The buffers that a copy or an op in gather form writes.
static ValueRange getWritten(Operation *op) {
  return isa<memref::CopyOp>(op) ? op->getOperands().take_back()
         : isGather(op)          ? op->getOperands()
                                 : ValueRange();
}

bool Placement::runsOnDevice(Operation *op) const {
  return llvm::any_of(getWritten(op),
                      [&](Value written) { return !isOnHost(written); });
}

Placement::Placement(func::FuncOp function) {
  SmallVector<Value> candidates;
  for (Value argument : function.getArguments())
    if (startsOnHost(argument))
      hostRoots.insert(argument);
  function.walk([&](Operation *op) {
    for (Value result : op->getResults()) {
      bool isCandidate = isa<memref::AllocOp>(op) && !escapes(result);
      if (isCandidate)
        candidates.push_back(result);
      if (isCandidate || startsOnHost(result))
        hostRoots.insert(result);
    }
  });

  // What the device could compute stays on the host if the host has all its
  // inputs, and reads it too.
  auto belongsOnHost = [&](Value root) {
    bool isComputed = false, isWanted = false;
    for (OpOperand *use : getUses(root)) {
      Operation *user = use->getOwner();
      if (auto parent = user->getParentOfType<linalg::GenericOp>())
        user = parent;
      ValueRange written = getWritten(user);
      if (llvm::is_contained(llvm::map_range(written, getRoot), root)) {
        isComputed = true;
        if (!llvm::all_of(getUsedMemory(user),
                          [&](Value v) { return isOnHost(v); }))
          return false;
      } else {
        isWanted |= written.empty()
                        ? isa<memref::LoadOp, linalg::LinalgOp>(user)
                        : !runsOnDevice(user);
      }
    }
    return !isComputed || isWanted;
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (Value root : candidates)
      if (hostRoots.contains(root) && !belongsOnHost(root))
        changed = hostRoots.erase(root);
}
