//===- VoxOps.td - The vox ops --------------------------------------------===//

#ifndef VOX_DIALECT_VOX_IR_VOXOPS_TD
#define VOX_DIALECT_VOX_IR_VOXOPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/RuntimeVerifiableOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "vox/Dialect/Vox/IR/VoxBase.td"
include "vox/Dialect/Vox/IR/VoxInterfaces.td"

// An op writes `applyShapeRule` and `fold`. Its verifier and its interfaces all
// follow from the first (see lib/Dialect/Vox/IR/ShapeRule.h). It isn't Pure,
// because it can fail when its sizes are dynamic.
class Vox_Op<string mnemonic, list<Trait> traits>
    : Op<Vox_Dialect, mnemonic, traits # [
        NoMemoryEffect,
        ShapeRuleOpInterface,
        DeclareOpInterfaceMethods<ConditionallySpeculatable>,
        DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                                  ["reifyResultShapes"]>,
        DeclareOpInterfaceMethods<RuntimeVerifiableOpInterface>]> {
  let hasVerifier = 1;
  let hasFolder = 1;
  let extraClassDeclaration = [{
    static LogicalResult applyShapeRule(Adaptor op, ShapeRule &rule);
    static bool isCompatibleReturnTypes(TypeRange inferred, TypeRange declared);
  }];
  let extraClassDefinition = [{
    bool $cppClass::isCompatibleReturnTypes(TypeRange, TypeRange) {
      // The verifier compares them, and can name the dimension at fault.
      return true;
    }
    LogicalResult $cppClass::verify() { return verifyShapeRule(*this); }
    LogicalResult $cppClass::inferReturnTypeComponents(
        MLIRContext *, std::optional<Location> loc, Adaptor adaptor,
        SmallVectorImpl<ShapedTypeComponents> &results) {
      return inferByShapeRule<$cppClass>(loc, adaptor, results);
    }
    LogicalResult $cppClass::reifyResultShapes(
        OpBuilder &builder, ReifiedRankedShapedTypeDims &shapes) {
      return reifyShapeRule(*this, builder, shapes);
    }
    void $cppClass::generateRuntimeVerification(
        OpBuilder &builder, Location,
        function_ref<std::string(Operation *, StringRef)> describe) {
      assertShapeRule(*this, builder, describe);
    }
    Speculation::Speculatability $cppClass::getSpeculatability() {
      return getShapeRuleSpeculatability(*this);
    }
  }];
}

defvar Vox_Floats = [F16, BF16, F32, F64];
defvar Vox_Averaged = Vox_Floats # [I8, I16, I32, UI8, UI16, UI32];
defvar Vox_Reals = Vox_Floats # [I8, I16, I32, I64, UI8, UI16, UI32, UI64];
defvar Vox_Scalars = Vox_Reals # [I1, Complex<F32>, Complex<F64>];

// An attribute that is optional as well would be parsed as `array<i64: ...>`.
class Vox_OptionalArray<string default>
    : DefaultValuedAttr<DenseI64ArrayAttr,
                        "::llvm::ArrayRef<int64_t>({" # default # "})">;

def Vox_AvgPool3DOp : Vox_Op<"avg_pool3d", [
    InferTensorTypeAdaptor, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "The mean of each window of a volume";
  let description = [{
    Divides the sum of each window by the number of its taps that lie inside
    the input or, with `count_include_pad`, inside the padded input. A window
    with nothing to count gives 0. `data_format` is `NDHWC` (the default) or
    `NCDHW`.

    `ceil_mode` (not with `SAME`) rounds the number of outputs up, then drops
    the last window if it starts past the input. What it adds beyond the padding
    never counts.

    f16 and bf16 are summed in f32 and rounded once. A NaN, an infinity or a
    huge value affects only the windows that hold it. Integers are summed
    exactly, and the mean is rounded to the nearest, ties to even. Signless ones
    are signed.

    ```mlir
    %y = vox.avg_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1]
           padding = SAME : tensor<?x7x8x8x3xf32> -> tensor<?x4x4x4x3xf32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Averaged>:$input,
    DenseI64ArrayAttr:$ksize,
    DenseI64ArrayAttr:$strides,
    Vox_Padding:$padding,
    DefaultValuedAttr<Vox_DataFormat,
                      "::mlir::vox::DataFormat::NDHWC">:$data_format,
    Vox_OptionalArray<"">:$explicit_paddings,
    Vox_OptionalArray<"1, 1, 1, 1, 1">:$dilations,
    DefaultValuedAttr<BoolAttr, "false">:$ceil_mode,
    DefaultValuedAttr<BoolAttr, "false">:$count_include_pad);
  let results = (outs TensorOf<Vox_Averaged>:$result);
  let assemblyFormat = [{
    $input `ksize` `=` $ksize `strides` `=` $strides `padding` `=` $padding
    oilist(`data_format` `=` $data_format
         | `explicit_paddings` `=` $explicit_paddings
         | `dilations` `=` $dilations
         | `ceil_mode` `=` $ceil_mode
         | `count_include_pad` `=` $count_include_pad)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_MaxPool3DOp : Vox_Op<"max_pool3d", [
    InferTensorTypeAdaptor, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "The largest element of each window of a volume";
  let description = [{
    Has the windows and the clauses of `vox.avg_pool3d`, but for
    `count_include_pad`. Padding never wins, and a NaN always does. A window
    with no tap inside the input gives the type's lowest value, which for floats
    is -inf. Signless integers are signed.

    ```mlir
    %y = vox.max_pool3d %x ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1]
           padding = SAME : tensor<?x7x8x8x3xf32> -> tensor<?x4x4x4x3xf32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Reals>:$input,
    DenseI64ArrayAttr:$ksize,
    DenseI64ArrayAttr:$strides,
    Vox_Padding:$padding,
    DefaultValuedAttr<Vox_DataFormat,
                      "::mlir::vox::DataFormat::NDHWC">:$data_format,
    Vox_OptionalArray<"">:$explicit_paddings,
    Vox_OptionalArray<"1, 1, 1, 1, 1">:$dilations,
    DefaultValuedAttr<BoolAttr, "false">:$ceil_mode);
  let results = (outs TensorOf<Vox_Reals>:$result);
  let assemblyFormat = [{
    $input `ksize` `=` $ksize `strides` `=` $strides `padding` `=` $padding
    oilist(`data_format` `=` $data_format
         | `explicit_paddings` `=` $explicit_paddings
         | `dilations` `=` $dilations
         | `ceil_mode` `=` $ceil_mode)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_Correlate1DOp : Vox_Op<"correlate1d", [
    InferTensorTypeAdaptor,
    AllElementTypesMatch<["input", "weights", "result"]>]> {
  let summary = "A weighted window along one axis";
  let description = [{
    Along `axis`, output `o` is the sum of `weights[j] * input[o * stride + j]`.
    `weights` is a vector of one element or more, and the window is `VALID`.
    `axis` counts from 0, and `stride` defaults to 1. f16 and bf16 are summed in
    f32 and rounded once.

    A `vox.pad` and three of these make a Gaussian filter.

    ```mlir
    %y = vox.correlate1d %x, %w axis = 1
           : tensor<?x64x3xf32>, tensor<11xf32> -> tensor<?x54x3xf32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Floats>:$input,
    TensorOf<Vox_Floats>:$weights,
    I64Attr:$axis,
    DefaultValuedAttr<I64Attr, "1">:$stride);
  let results = (outs TensorOf<Vox_Floats>:$result);
  let assemblyFormat = [{
    $input `,` $weights `axis` `=` $axis (`stride` `=` $stride^)?
    attr-dict `:` type($input) `,` type($weights) `->` type($result)
  }];
}

def Vox_PadOp : Vox_Op<"pad", [
    InferTensorTypeAdaptor, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "A tensor, continued past its edges with its own elements";
  let description = [{
    Adds `low[i]` elements before dimension `i` and `high[i]` after it, none of
    them negative. The modes are NumPy's. For a constant, use `tensor.pad`.

    | `mode` | `a b c`, with two on each side | Most on one side of `n` |
    |---|---|---|
    | `EDGE` | `a a a b c c c` | Any number, unless `n` is 0 |
    | `REFLECT` | `c b a b c b a` | `n - 1` |
    | `SYMMETRIC` | `b a a b c c b` | `n` |

    ```mlir
    %y = vox.pad %x low = [0, 5, 0] high = [0, 5, 0] mode = REFLECT
           : tensor<?x54x3xf32> -> tensor<?x64x3xf32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Scalars>:$input,
    DenseI64ArrayAttr:$low,
    DenseI64ArrayAttr:$high,
    Vox_PadMode:$mode);
  let results = (outs TensorOf<Vox_Scalars>:$result);
  let assemblyFormat = [{
    $input `low` `=` $low `high` `=` $high `mode` `=` $mode
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_ExtractVolumePatchesOp : Vox_Op<"extract_volume_patches", [
    InferTensorTypeAdaptor, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Each window of a volume, flattened";
  let description = [{
    Maps `[N, D, H, W, C]` to `[N, oD, oH, oW, kD * kH * kW * C]`. A patch is
    ordered by plane, row, column and channel. Bits are copied, and padding is
    zero.

    ```mlir
    %y = vox.extract_volume_patches %x ksizes = [1, 2, 2, 2, 1]
           strides = [1, 2, 2, 2, 1] padding = VALID
           : tensor<?x4x4x4x3xf32> -> tensor<?x2x2x2x24xf32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Reals>:$input,
    DenseI64ArrayAttr:$ksizes,
    DenseI64ArrayAttr:$strides,
    Vox_Padding:$padding,
    Vox_OptionalArray<"">:$explicit_paddings,
    Vox_OptionalArray<"1, 1, 1, 1, 1">:$dilations);
  let results = (outs TensorOf<Vox_Reals>:$result);
  let assemblyFormat = [{
    $input `ksizes` `=` $ksizes `strides` `=` $strides `padding` `=` $padding
    oilist(`explicit_paddings` `=` $explicit_paddings
         | `dilations` `=` $dilations)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_FoldVolumePatchesOp : Vox_Op<"fold_volume_patches", [
    InferTensorTypeAdaptor, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "A volume, put together from its patches";
  let description = [{
    The adjoint of `vox.extract_volume_patches`: each element of a patch is
    added to the voxel that it would have been read from. `sizes` has the
    result's depth, height and width, as numbers or `index` values. The input
    must have the shape that extraction gives for them.

    `reduction` is `SUM` (the default) or, for floats, `MEAN`, which divides by
    the number of elements added and so undoes the extraction. A voxel that no
    patch covers is 0. Integers wrap, and f16 and bf16 are summed in f32.

    ```mlir
    %y = vox.fold_volume_patches %x sizes = [%depth, 4, 4]
           ksizes = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = VALID
           reduction = MEAN : tensor<?x2x2x2x24xf32> -> tensor<?x?x4x4x3xf32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Reals>:$input,
    Variadic<Index>:$sizes,
    DenseI64ArrayAttr:$static_sizes,
    DenseI64ArrayAttr:$ksizes,
    DenseI64ArrayAttr:$strides,
    Vox_Padding:$padding,
    Vox_OptionalArray<"">:$explicit_paddings,
    Vox_OptionalArray<"1, 1, 1, 1, 1">:$dilations,
    DefaultValuedAttr<Vox_FoldReduction,
                      "::mlir::vox::FoldReduction::SUM">:$reduction);
  let results = (outs TensorOf<Vox_Reals>:$result);
  let assemblyFormat = [{
    $input `sizes` `=` custom<DynamicIndexList>($sizes, $static_sizes)
    `ksizes` `=` $ksizes `strides` `=` $strides `padding` `=` $padding
    oilist(`explicit_paddings` `=` $explicit_paddings
         | `dilations` `=` $dilations
         | `reduction` `=` $reduction)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_MatrixDiagPartOp : Vox_Op<"matrix_diag_part", [
    InferTensorTypeAdaptor, AllElementTypesMatch<["input", "result"]>,
    OptionalTypesMatchWith<"padding_value is one element of the input's type",
      "input", "padding_value",
      "::mlir::RankedTensorType::get({}, ::mlir::getElementTypeOrSelf($_self))">]> {
  let summary = "A band of diagonals of each matrix";
  let description = [{
    Takes diagonals `k = [lo, hi]` (default `[0, 0]`) of `[..., M, N]`. Positive
    ones lie above the main diagonal. `lo` must not exceed `hi`, and each bound
    is 0 or lies strictly between `-M` and `N`. With
    `L = min(M + min(hi, 0), N - max(lo, 0))`, the result is `[..., L]` for one
    diagonal and `[..., hi - lo + 1, L]` for several, the highest first.

    `align` (default `RIGHT_LEFT`) names the side that short superdiagonals,
    then short subdiagonals, are pushed to. The rest is `padding_value`, a
    rank-0 tensor that defaults to zero. This is TensorFlow's MatrixDiagPartV3;
    V2 is `LEFT_LEFT`.

    ```mlir
    %y = vox.matrix_diag_part %x k = [-1, 2] align = LEFT_RIGHT
           padding_value = %fill : tensor<3x4xi32> -> tensor<4x3xi32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Scalars>:$input,
    Optional<0DTensorOf<Vox_Scalars>>:$padding_value,
    Vox_OptionalArray<"0, 0">:$k,
    DefaultValuedAttr<Vox_DiagAlign,
                      "::mlir::vox::DiagAlign::RIGHT_LEFT">:$align);
  let results = (outs TensorOf<Vox_Scalars>:$result);
  let assemblyFormat = [{
    $input
    oilist(`k` `=` $k
         | `align` `=` $align
         | `padding_value` `=` custom<Required>($padding_value))
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_MatrixSetDiagOp : Vox_Op<"matrix_set_diag", [
    InferTensorTypeAdaptor,
    AllElementTypesMatch<["input", "diagonals", "result"]>]> {
  let summary = "Each matrix, with a band of diagonals replaced";
  let description = [{
    `diagonals` has the shape that `vox.matrix_diag_part` gives for the same `k`
    and `align`, and its padding is ignored. This is TensorFlow's
    MatrixSetDiagV3.

    ```mlir
    %y = vox.matrix_set_diag %x, %d k = [-1, 2] align = LEFT_RIGHT
           : tensor<3x4xi32>, tensor<4x3xi32> -> tensor<3x4xi32>
    ```
  }];
  let arguments = (ins
    TensorOf<Vox_Scalars>:$input,
    TensorOf<Vox_Scalars>:$diagonals,
    Vox_OptionalArray<"0, 0">:$k,
    DefaultValuedAttr<Vox_DiagAlign,
                      "::mlir::vox::DiagAlign::RIGHT_LEFT">:$align);
  let results = (outs TensorOf<Vox_Scalars>:$result);
  let assemblyFormat = [{
    $input `,` $diagonals oilist(`k` `=` $k | `align` `=` $align)
    attr-dict `:` type($input) `,` type($diagonals) `->` type($result)
  }];
}

def Vox_StopGradientOp : Vox_Op<"stop_gradient", [
    InferTensorTypeAdaptor, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "The same tensor, as a constant to differentiation";
  let description = [{
    Gives its input, and copies nothing. `--vox-differentiate` takes no gradient
    back through it.

    ```mlir
    %y = vox.stop_gradient %x : tensor<?x3xf32> -> tensor<?x3xf32>
    ```
  }];
  let arguments = (ins TensorOf<Vox_Floats>:$input);
  let results = (outs TensorOf<Vox_Floats>:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def Vox_DecodeRawOp : Vox_Op<"decode_raw", [InferShapedTypeOpAdaptor]> {
  let summary = "Bytes as numbers";
  let description = [{
    A tensor of strings gains a last dimension. For a tensor of i8 or ui8, the
    last dimension is the bytes, and is rescaled. The result's element type says
    what the bytes hold, and `little_endian` (default true) in which order.

    All strings have one length, a multiple of the element size. With
    `fixed_length` (in bytes, a positive multiple of that size) they may differ:
    each string, or row of bytes, is cut or padded with zeros before it is
    decoded. Without that and with no strings at all, the last dimension is the
    declared size, or else 0.

    Each part of a complex number is decoded by itself, and an i1 is
    `byte != 0`. Data needs no alignment, and the host's byte order plays no
    part.

    ```mlir
    %y = vox.decode_raw %x little_endian = false
           : tensor<?x!vox.string> -> tensor<?x?xi16>
    ```
  }];
  let arguments = (ins
    TensorOf<[Vox_StringType, I8, UI8]>:$input,
    DefaultValuedAttr<BoolAttr, "true">:$little_endian,
    OptionalAttr<I64Attr>:$fixed_length);
  let results = (outs TensorOf<Vox_Scalars>:$result);
  let assemblyFormat = [{
    $input
    oilist(`little_endian` `=` $little_endian
         | `fixed_length` `=` custom<Required>($fixed_length))
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_SubstrOp : Vox_Op<"substr", [InferTensorTypeAdaptor]> {
  let summary = "A part of each string";
  let description = [{
    Takes up to `len` bytes from position `pos` of each string, and copies
    nothing. A negative `pos` counts from the end, and a negative `len` takes
    all the rest. For a string of `n` bytes, it is an error unless
    `-n <= pos <= n`. This is TensorFlow's Substr, for skipping a header in
    front of `decode_raw`.

    ```mlir
    %y = vox.substr %x pos = 352 len = -1
        : tensor<?x!vox.string> -> tensor<?x!vox.string>
    ```
  }];
  let arguments = (ins
    TensorOf<[Vox_StringType]>:$input, I64Attr:$pos, I64Attr:$len);
  let results = (outs TensorOf<[Vox_StringType]>:$result);
  let assemblyFormat = [{
    $input `pos` `=` $pos `len` `=` $len
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Vox_DynamicSubstrOp : Vox_Op<"dynamic_substr", [InferTensorTypeAdaptor]> {
  let summary = "Parts of strings, at places that are known at run time";
  let description = [{
    Like `vox.substr`, with a `pos` and a `len` for each string of the result.
    Those have one shape. The input has that shape too, except that it is
    repeated along the dimensions whose size its type gives as 1. So this cuts
    three records from one file:

    ```mlir
    %y = vox.dynamic_substr %file pos = %starts len = %lengths
        : tensor<1x!vox.string>, tensor<3xi64>, tensor<3xi64>
        -> tensor<3x!vox.string>
    ```
  }];
  let arguments = (ins
    TensorOf<[Vox_StringType]>:$input, TensorOf<[I64]>:$pos,
    TensorOf<[I64]>:$len);
  let results = (outs TensorOf<[Vox_StringType]>:$result);
  let assemblyFormat = [{
    $input `pos` `=` $pos `len` `=` $len
    attr-dict `:` type($input) `,` type($pos) `,` type($len) `->` type($result)
  }];
}

#endif // VOX_DIALECT_VOX_IR_VOXOPS_TD
