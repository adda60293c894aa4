//===- Interfaces.td - The interface of ops with a gradient ---------------===//

#ifndef VOX_LIB_DIFFERENTIATION_INTERFACES_TD
#define VOX_LIB_DIFFERENTIATION_INTERFACES_TD

include "mlir/IR/Interfaces.td"

def DifferentiableOpInterface : OpInterface<"DifferentiableOpInterface"> {
  let cppNamespace = "::mlir::vox";
  let description = [{
    An op with a rule for reverse-mode differentiation. The rule may use only
    ops that have one too, so that a gradient can be differentiated again.
  }];
  let methods = [
    InterfaceMethod<[{
        Takes the cotangents of the results, of which there is at least one, and
        adds to those of the operands.
      }],
      "void", "pullBack", (ins "::mlir::vox::Reverse &":$reverse)>
  ];
}

#endif // VOX_LIB_DIFFERENTIATION_INTERFACES_TD
