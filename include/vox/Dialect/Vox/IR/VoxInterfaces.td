//===- VoxInterfaces.td - The interfaces of the vox ops -------------------===//

#ifndef VOX_DIALECT_VOX_IR_VOXINTERFACES_TD
#define VOX_DIALECT_VOX_IR_VOXINTERFACES_TD

include "mlir/IR/Interfaces.td"

def ShapeRuleOpInterface : OpInterface<"ShapeRuleOpInterface"> {
  let cppNamespace = "::mlir::vox";
  let description = [{
    An op whose verifier, inferred types, reified shapes and run-time checks all
    follow from one function. Only Vox itself can apply it. Other code uses the
    upstream interfaces that it gives the op.
  }];
  let methods = [
    InterfaceMethod<[{
        States what the op requires of its clauses and operands, and gives
        `rule` the shape of each result in turn.
      }],
      "::llvm::LogicalResult", "applyShapeRule",
      (ins "::mlir::vox::ShapeRule &":$rule), [{
        return ConcreteOp::applyShapeRule($_op, rule);
      }]>
  ];
}

#endif // VOX_DIALECT_VOX_IR_VOXINTERFACES_TD
