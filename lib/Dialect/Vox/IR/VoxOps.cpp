//===- VoxOps.cpp - The generated parts of the vox ops --------------------===//

#include "Dialect/Vox/IR/ShapeRuleInterfaces.h"

using namespace mlir;
using namespace mlir::vox;

// An `oilist` accepts a keyword with nothing after it if the clause's value is
// optional. The `Required` directive insists on the value.

static ParseResult
parseRequired(OpAsmParser &parser,
              std::optional<OpAsmParser::UnresolvedOperand> &operand) {
  return parser.parseOperand(operand.emplace());
}

static ParseResult parseRequired(OpAsmParser &parser, IntegerAttr &attr) {
  int64_t value = 0;
  if (parser.parseInteger(value))
    return failure();
  attr = parser.getBuilder().getI64IntegerAttr(value);
  return success();
}

static void printRequired(OpAsmPrinter &printer, Operation *, Value operand) {
  printer << operand;
}

static void printRequired(OpAsmPrinter &printer, Operation *,
                          IntegerAttr attr) {
  printer << attr.getInt();
}

#include "vox/Dialect/Vox/IR/VoxInterfaces.cpp.inc"
#include "vox/Dialect/Vox/IR/VoxOpsEnums.cpp.inc"

#define GET_OP_CLASSES
#include "vox/Dialect/Vox/IR/VoxOps.cpp.inc"
