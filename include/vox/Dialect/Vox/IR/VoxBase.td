//===- VoxBase.td - The vox dialect, its type and its enums ---------------===//

#ifndef VOX_DIALECT_VOX_IR_VOXBASE_TD
#define VOX_DIALECT_VOX_IR_VOXBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Vox_Dialect : Dialect {
  let name = "vox";
  let cppNamespace = "::mlir::vox";
  let summary = "Volume, diagonal and byte-decoding ops on tensors";
  let description = [{
    Ops from TensorFlow and those that complete them, on tensors. Any dimension
    may be dynamic, and an operand or result may be unranked until
    `--vox-infer-shapes` has run. A declared result may be less exact than the
    inferred one, or more. Whatever can't be verified on the types is checked at
    run time.

    Required clauses come first. Optional ones follow in any order, and are not
    printed when they have their default.

    **Windows.** `ksize(s)`, `strides` and `dilations` have five positive
    entries in the order of the layout, with 1 for batch and channel. `padding`
    is `VALID`, `SAME` or `EXPLICIT`. Only `EXPLICIT` takes `explicit_paddings`:
    five (before, after) pairs, zero for batch and channel. Take an axis of size
    `n` with window `k`, stride `s` and dilation `d`, and let
    `span = (k - 1) * d + 1`. Tap `j` of output `o` is at
    `o * s - before + j * d`.

    - `VALID` and `EXPLICIT` give `(n + before + after - span + s) / s` outputs,
      rounded toward zero. Zero is an empty result, and less is an error.
    - `SAME` gives `ceil(n / s)` outputs, and `before` is half of
      `(outputs - 1) * s + span - n`, rounded toward zero. Where that is
      negative, pooling uses zero but patches crop, as TensorFlow's kernel does.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultTypePrinterParser = 1;
}

def Vox_StringType : TypeDef<Vox_Dialect, "String"> {
  let mnemonic = "string";
  let summary = "string of bytes";
  let description = [{
    Any bytes, NULs included. A tensor of strings lowers to three tensors:
    `begins` and `ends` (i64, of its shape) and `data` (1-D, i8). String `i` is
    `data[begins[i]:ends[i]]`, so records that lie in one buffer need no copy.

    ```mlir
    %names = arith.constant dense<["ab", "cd"]> : tensor<2x!vox.string>
    ```
  }];
}

class Vox_Enum<string name, string summary, list<string> names>
    : I32EnumAttr<name, summary, !foreach(i, !range(names),
                                          I32EnumAttrCase<names[i], i>)> {
  let cppNamespace = "::mlir::vox";
}

// Bytecode stores the position of a case, so add new ones at the end.
def Vox_Padding : Vox_Enum<"Padding", "padding", ["VALID", "SAME", "EXPLICIT"]>;
def Vox_DataFormat : Vox_Enum<"DataFormat", "layout", ["NDHWC", "NCDHW"]>;
def Vox_DiagAlign : Vox_Enum<"DiagAlign", "alignment",
    ["RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"]>;
def Vox_FoldReduction : Vox_Enum<"FoldReduction", "reduction", ["SUM", "MEAN"]>;
def Vox_PadMode : Vox_Enum<"PadMode", "mode", ["EDGE", "REFLECT", "SYMMETRIC"]>;

#endif // VOX_DIALECT_VOX_IR_VOXBASE_TD
