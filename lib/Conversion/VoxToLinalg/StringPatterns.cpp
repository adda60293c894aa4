//===- StringPatterns.cpp - Strings in upstream's ops ---------------------===//
//
// The patterns that take a tensor of strings, as begins, ends and data, through
// constants, views and functions. A slice or a reshape applies to the begins
// and to the ends, and leaves the data alone.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"
#include "Dialect/Vox/IR/Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::vox;

namespace {

struct ConvertStringConstant final : OpConversionPattern<arith::ConstantOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(arith::ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto strings = dyn_cast<DenseStringElementsAttr>(op.getValue());
    if (!strings)
      return failure();
    SmallVector<int64_t> begins, ends;
    SmallVector<char> data;
    for (StringRef string : strings.getRawStringData()) {
      begins.push_back(static_cast<int64_t>(data.size()));
      llvm::append_range(data, string);
      ends.push_back(static_cast<int64_t>(data.size()));
    }
    auto makeConstant = [&](ShapedType type, auto &values) -> Value {
      return arith::ConstantOp::create(
          rewriter, op.getLoc(),
          DenseElementsAttr::get(type, ArrayRef(values)));
    };
    ShapedType offsets = strings.getType().clone(rewriter.getI64Type());
    auto bytes = RankedTensorType::get(static_cast<int64_t>(data.size()),
                                       rewriter.getI8Type());
    SmallVector<Value> parts{makeConstant(offsets, begins),
                             makeConstant(offsets, ends)};
    parts.push_back(tensor::CastOp::create(rewriter, op.getLoc(),
                                           bytes.clone(ShapedType::kDynamic),
                                           makeConstant(bytes, data)));
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

/// Applies an op that rearranges or measures its first operand to the offsets.
template <typename Op>
struct ConvertStringView final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op,
                  typename OpConversionPattern<Op>::OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!hasStrings(op->getOperand(0).getType()))
      return failure();
    ValueRange parts = adaptor.getOperands().front();
    auto applyTo = [&](Value offsets) -> Value {
      SmallVector<Value> operands{offsets};
      for (ValueRange operand : adaptor.getOperands().drop_front())
        operands.push_back(operand.front());
      Type type = op.getType();
      if (auto shaped = dyn_cast<ShapedType>(type))
        type = shaped.clone(rewriter.getI64Type());
      return mlir::clone(rewriter, op.getOperation(), type, operands)
          ->getResult(0);
    };
    SmallVector<Value> results{applyTo(parts[0])};
    if (hasStrings(op.getType()))
      results.append({applyTo(parts[1]), parts[2]});
    rewriter.replaceOpWithMultiple(op, {results});
    return success();
  }
};

/// Gives a function three arguments for each tensor of strings. Upstream's
/// pattern would leave the attributes of later arguments at their old
/// positions.
struct ConvertFunction final : OpConversionPattern<func::FuncOp> {
  using Base::Base;

  /// Repeats the attributes of each string for its three parts. The offsets of
  /// a public function are marked as the host's, since they set shapes.
  static SmallVector<DictionaryAttr> expand(ArrayAttr attrs, TypeRange types,
                                            bool marksOffsets) {
    SmallVector<DictionaryAttr> expanded;
    for (auto [i, type] : llvm::enumerate(types)) {
      MLIRContext *context = type.getContext();
      auto own =
          attrs ? cast<DictionaryAttr>(attrs[i]) : DictionaryAttr::get(context);
      NamedAttrList offsets(own);
      if (marksOffsets)
        offsets.set(kHostAttr, UnitAttr::get(context));
      expanded.append(hasStrings(type) ? 2 : 0, offsets.getDictionary(context));
      expanded.push_back(own);
    }
    return expanded;
  }

  LogicalResult
  matchAndRewrite(func::FuncOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    FunctionType type = op.getFunctionType();
    SmallVector<Type> inputs, results;
    if (failed(typeConverter->convertTypes(type.getInputs(), inputs)) ||
        failed(typeConverter->convertTypes(type.getResults(), results)) ||
        failed(rewriter.convertRegionTypes(&op.getBody(), *typeConverter)))
      return failure();
    rewriter.modifyOpInPlace(op, [&] {
      op.setFunctionType(rewriter.getFunctionType(inputs, results));
      op.setAllArgAttrs(
          expand(op.getArgAttrsAttr(), type.getInputs(), op.isPublic()));
      op.setAllResultAttrs(
          expand(op.getResAttrsAttr(), type.getResults(), false));
    });
    return success();
  }
};

} // namespace

void vox::populateStringPatterns(const TypeConverter &converter,
                                 RewritePatternSet &patterns) {
  patterns.add<
      ConvertFunction, ConvertStringConstant, ConvertStringView<tensor::CastOp>,
      ConvertStringView<tensor::CollapseShapeOp>,
      ConvertStringView<tensor::DimOp>,
      ConvertStringView<tensor::ExpandShapeOp>,
      ConvertStringView<tensor::ExtractSliceOp>,
      ConvertStringView<tensor::RankOp>, ConvertStringView<tensor::ReshapeOp>>(
      converter, patterns.getContext());
}
