//===- Runtime.cpp - What compiled code asks of its host ------------------===//

#include "Dialect/Runtime/Runtime.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::vox::rt;

#include "Dialect/Runtime/RuntimeOpsDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/Runtime/RuntimeOps.cpp.inc"

namespace {
struct RuntimeInlinerInterface final : DialectInlinerInterface {
  explicit RuntimeInlinerInterface(Dialect *dialect)
      : DialectInlinerInterface(dialect) {}

  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return isa<CheckOp>(op);
  }
};
} // namespace

void RuntimeDialect::initialize() {
  addInterfaces<RuntimeInlinerInterface>();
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

LogicalResult ShareOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      *this, getKernelAttr());
  if (kernel && kernel.getNumResults() == 0 &&
      kernel.getNumArguments() == kNumLeadingArguments + getCaptures().size() &&
      llvm::equal(kernel.getArgumentTypes().drop_front(kNumLeadingArguments),
                  getCaptures().getTypes()))
    return success();
  return emitOpError("needs a kernel that takes four indices and the captures, "
                     "and returns nothing");
}
