//===- Lowerings.h - What each op computes --------------------------------===//
//
// These functions are the one definition of what the ops compute, for every
// target. LowerOps.cpp converts an op's operands, checks its shape rule, and
// then calls the overload of lower() for it. So a lowering can rely on its
// shapes, and has only to build the result.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_VOXTOLINALG_LOWERINGS_H
#define VOX_LIB_CONVERSION_VOXTOLINALG_LOWERINGS_H

#include "Dialect/Vox/IR/Border.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Utils/TensorBuilder.h"

namespace mlir {
class RewritePatternSet;
class TypeConverter;
} // namespace mlir

namespace mlir::vox {

/// An op that is being lowered. Its shape rule has been checked, and its result
/// isn't known to be empty.
struct Lowering {
  /// The input with signless elements. Strings have become rows of bytes.
  Value input;
  Shape inputShape, resultShape;
  /// The result's element type, signless.
  Type element;
  /// The operands after the input.
  SmallVector<Value> extraOperands;
};

Value lower(TensorBuilder &b, AvgPool3DOp op, const Lowering &lowering);
Value lower(TensorBuilder &b, MaxPool3DOp op, const Lowering &lowering);
Value lower(TensorBuilder &b, Correlate1DOp op, const Lowering &lowering);
Value lower(TensorBuilder &b, PadOp op, const Lowering &lowering);
Value lower(TensorBuilder &b, ExtractVolumePatchesOp op,
            const Lowering &lowering);
Value lower(TensorBuilder &b, FoldVolumePatchesOp op, const Lowering &lowering);
Value lower(TensorBuilder &b, MatrixDiagPartOp op, const Lowering &lowering);
Value lower(TensorBuilder &b, MatrixSetDiagOp op, const Lowering &lowering);
Value lower(TensorBuilder &b, DecodeRawOp op, const Lowering &lowering);
inline Value lower(TensorBuilder &, StopGradientOp, const Lowering &lowering) {
  return lowering.input;
}

/// What vox.pad computes, with a Border for each dimension. Unlike the op's,
/// the amounts may be dynamic.
Value padWithBorders(TensorBuilder &b, Value input, ArrayRef<Border> borders);

/// The parts of a lowered string tensor. String `i` is
/// `data[begins[i]:ends[i]]`.
struct Strings {
  Value begins, ends, data;
};

/// Checks the offsets of the input of `op`, and gathers each string into a row
/// of bytes.
FailureOr<Value> gatherStrings(TensorBuilder &b, DecodeRawOp op,
                               const Strings &strings);

/// Checks the offsets of the input of `op`, and returns those of its result, in
/// the same data.
Strings cutStrings(TensorBuilder &b, SubstrOp op, const Strings &strings);
Strings cutStrings(TensorBuilder &b, DynamicSubstrOp op,
                   const Strings &strings);

/// Adds patterns for the upstream ops that can hold strings.
void populateStringPatterns(const TypeConverter &converter,
                            RewritePatternSet &patterns);
/// Adds patterns that give any op signless types.
void populateSignlessPatterns(const TypeConverter &converter,
                              RewritePatternSet &patterns);

} // namespace mlir::vox

#endif // VOX_LIB_CONVERSION_VOXTOLINALG_LOWERINGS_H
