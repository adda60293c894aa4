//===- Runtime.cpp - What compiled code asks of its host ------------------===//

#include "Dialect/Runtime/Runtime.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::vox::rt;

#include "Dialect/Runtime/RuntimeOpsDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/Runtime/RuntimeOps.cpp.inc"

void RuntimeDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/Runtime/RuntimeOps.cpp.inc"
      >();
}

LogicalResult CheckOp::verify() {
  size_t places = getMessage().count("{}");
  if (places < getValues().size())
    return emitOpError("has ")
           << getValues().size() << " values, but places for " << places;
  return success();
}

LogicalResult CheckOp::canonicalize(CheckOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}
