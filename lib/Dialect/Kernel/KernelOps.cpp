//===- KernelOps.cpp - Graphs of stages -----------------------------------===//

#include "Dialect/Kernel/Kernel.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::kernel;

#define GET_OP_CLASSES
#include "Dialect/Kernel/KernelOps.cpp.inc"

bool kernel::isScalarCode(Block &body) {
  WalkResult walk = body.walk([](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    bool isKnown = false;
    if (loop)
      isKnown = loop.getStep().getType().isIndex() && !loop.getUnsignedCmp();
    else if (op->getNumRegions() > 0)
      isKnown = isa<scf::IfOp>(op);
    else
      isKnown = isa<memref::LoadOp>(op) || isMemoryEffectFree(op);
    return isKnown && llvm::none_of(op->getResultTypes(),
                                    llvm::IsaPred<ShapedType>)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

LogicalResult StageOp::verifyRegions() {
  if (getNumResults() == 0)
    return emitOpError("must have a result");
  for (Type type : getResultTypes())
    if (cast<ShapedType>(type).getShape() != getShape())
      return emitOpError("must have results of one shape, but has ")
             << getResultTypes().front() << " and " << type;
  size_t dynamic = llvm::count_if(getShape(), ShapedType::isDynamic);
  if (getDynamicSizes().size() != dynamic)
    return emitOpError("needs ")
           << dynamic << " dynamic sizes, but has " << getDynamicSizes().size();
  if (getBody()->getNumArguments() != getShape().size() ||
      !llvm::all_of(getBody()->getArgumentTypes(), llvm::IsaPred<IndexType>))
    return emitOpError("needs a body that takes ")
           << getShape().size() << " indices";
  auto elements = llvm::map_to_vector(
      getResultTypes(), [](Type type) { return getElementTypeOrSelf(type); });
  if (!isa<YieldOp>(getBody()->back()) ||
      getBody()->back().getOperandTypes() != TypeRange(elements))
    return emitOpError("must yield ") << elements;
  if (!isScalarCode(*getBody()))
    return emitOpError("must hold scalar code that writes nothing");
  return success();
}

/// Checks what the body of `stage` does with tensors and memory.
static LogicalResult verifyReads(GraphOp op, StageOp stage) {
  WalkResult walk = stage.getBody()->walk([&](Operation *user) -> WalkResult {
    for (Value operand : user->getOperands()) {
      if (isa<TensorType>(operand.getType()) &&
          (!isa<tensor::ExtractOp>(user) ||
           operand.getParentBlock() != op.getBody()))
        return user->emitOpError("may use a tensor only to extract an element "
                                 "of a stage of the same kernel");
      if (isa<memref::LoadOp>(user) &&
          llvm::is_contained(op.getOuts(), operand))
        return user->emitOpError("reads memory that its kernel writes");
    }
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult GraphOp::verifyRegions() {
  if (!isa<YieldOp>(getBody()->back()) || getOuts().empty() ||
      getYielded().size() != getOuts().size())
    return emitOpError("must yield one stage for each of its ")
           << getOuts().size() << " outs, and at least one";
  DenseSet<Value> seen;
  for (auto [result, out] : llvm::zip_equal(getYielded(), getOuts())) {
    if (result.getParentBlock() != getBody() || !seen.insert(result).second)
      return emitOpError("must yield its own stages, each once");
    if (getElementTypeOrSelf(result) != getElementTypeOrSelf(out) ||
        failed(verifyCompatibleShape(result.getType(), out.getType())))
      return emitOpError("can't write ")
             << result.getType() << " to " << out.getType();
  }
  for (Operation &nested : getBody()->without_terminator()) {
    auto stage = dyn_cast<StageOp>(nested);
    if (!stage)
      return emitOpError("must hold only stages, but holds ")
             << nested.getName();
    if (stage->use_empty())
      return stage.emitOpError("is neither read nor yielded");
    if (failed(verifyReads(*this, stage)))
      return failure();
  }
  return getSchedule() ? verifySchedule(*this, *getSchedule()) : success();
}
