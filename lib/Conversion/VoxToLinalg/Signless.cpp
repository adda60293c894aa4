//===- Signless.cpp - Unsigned types to signless ones ---------------------===//
//
// Only ops that don't care about the sign accept unsigned types, so it is
// enough to change the types.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::vox;

namespace {

struct ConvertConstant final : OpConversionPattern<arith::ConstantOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(arith::ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto integers = dyn_cast<DenseIntElementsAttr>(op.getValue());
    if (!integers)
      return failure();
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(
        op, integers.bitcast(
                typeConverter->convertType(integers.getElementType())));
    return success();
  }
};

/// tensor.bitcast doesn't bufferize.
struct ConvertBitcast final : OpConversionPattern<tensor::BitcastOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(tensor::BitcastOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    TensorBuilder b(rewriter, op.getLoc());
    auto type = typeConverter->convertType<TensorType>(op.getType());
    Value bits = adaptor.getSource();
    if (getElementTypeOrSelf(bits) != type.getElementType())
      bits = b.create<arith::BitcastOp>(
          cast<TensorType>(bits.getType()).clone(type.getElementType()), bits);
    rewriter.replaceOp(op, b.cast(bits, type));
    return success();
  }
};

/// Rebuilds any op with converted types. Upstream's convertOpResultTypes()
/// would drop its regions and successors.
struct ConvertAnyOp final : ConversionPattern {
  ConvertAnyOp(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/0,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (isa_and_present<VoxDialect>(op->getDialect()) ||
        llvm::any_of(op->getOperandTypes(), hasStrings) ||
        llvm::any_of(op->getResultTypes(), hasStrings))
      return failure();
    OperationState state(op->getLoc(), op->getName());
    for (ValueRange operand : operands)
      state.addOperands(operand);
    state.addAttributes(op->getAttrs());
    state.addSuccessors(op->getSuccessors());
    if (failed(typeConverter->convertTypes(op->getResultTypes(), state.types)))
      return failure();
    state.regions.resize(op->getNumRegions());
    Operation *converted = rewriter.create(state);
    for (auto [from, to] :
         llvm::zip_equal(op->getRegions(), converted->getRegions())) {
      rewriter.inlineRegionBefore(from, to, to.end());
      if (failed(rewriter.convertRegionTypes(&to, *typeConverter)))
        return failure();
    }
    rewriter.replaceOp(op, converted);
    return success();
  }
};

} // namespace

void vox::populateSignlessPatterns(const TypeConverter &converter,
                                   RewritePatternSet &patterns) {
  patterns.add<ConvertAnyOp, ConvertBitcast, ConvertConstant>(
      converter, patterns.getContext());
}
