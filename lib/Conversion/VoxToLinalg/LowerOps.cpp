//===- LowerOps.cpp - The pass from vox to linalg -------------------------===//

#include "Conversion/Passes.h"
#include "Conversion/VoxToLinalg/Lowerings.h"
#include "Dialect/Runtime/Runtime.h"
#include "Dialect/Vox/IR/ShapeRule.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::vox {
#define GEN_PASS_DEF_LOWEROPSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {

struct VoxTypeConverter final : TypeConverter {
  VoxTypeConverter() {
    addConversion([](Type type) { return type; });
    addConversion([](IntegerType type) {
      return IntegerType::get(type.getContext(), type.getWidth());
    });
    addConversion([](StringType) { return Type(); });
    addConversion([this](TensorType type, SmallVectorImpl<Type> &parts) {
      Builder builder(type.getContext());
      if (!hasStrings(type)) {
        parts.push_back(type.clone(convertType(type.getElementType())));
        return success();
      }
      parts.append(2, type.clone(builder.getI64Type()));
      parts.push_back(
          RankedTensorType::get(ShapedType::kDynamic, builder.getI8Type()));
      return success();
    });
  }
};

/// Checks the shape rule of an op at run time, and then computes the op.
template <typename Op>
struct LowerVoxOp final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op,
                  typename OpConversionPattern<Op>::OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    TensorBuilder b(rewriter, op.getLoc(),
                    SizeBuilder::describe(Op::getOperationName()),
                    rt::CheckOp::insert);
    auto type =
        this->typeConverter->template convertType<TensorType>(op.getType());
    ShapeRule rule(b);
    SmallVector<Value> operands;
    for (auto [operand, parts] :
         llvm::zip_equal(op->getOperands(), adaptor.getOperands()))
      rule.lowered.map(operand, operands.emplace_back(parts.front()));
    Lowering lowering{operands.front(),
                      b.getShape(operands.front()),
                      {},
                      type.getElementType(),
                      llvm::to_vector(llvm::drop_begin(operands))};

    if constexpr (std::is_same_v<Op, DecodeRawOp>) {
      if (hasStrings(op.getInput().getType())) {
        ValueRange parts = adaptor.getInput();
        FailureOr<Value> rows =
            gatherStrings(b, op, {parts[0], parts[1], parts[2]});
        if (failed(rows))
          return failure();
        lowering.input = *rows;
        rule.stringLength = b.getShape(*rows).back();
      }
    }
    if (failed(rule.apply(op)))
      return failure();

    lowering.resultShape = *rule.results.front();
    Value result = llvm::is_contained(getStaticShape(lowering.resultShape), 0)
                       ? b.empty(lowering.resultShape, lowering.element)
                       : lower(b, op, lowering);
    rewriter.replaceOp(op, b.cast(result, type));
    return success();
  }
};

/// The result is strings, so it has three parts.
template <typename Op>
struct LowerSubstr final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op,
                  typename OpConversionPattern<Op>::OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    TensorBuilder b(rewriter, op.getLoc(),
                    SizeBuilder::describe(Op::getOperationName()),
                    rt::CheckOp::insert);
    ValueRange parts = adaptor.getInput();
    ShapeRule rule(b);
    rule.lowered.map(op.getInput(), parts[0]);
    if (failed(rule.apply(op)))
      return failure();
    Strings cut = cutStrings(b, op, {parts[0], parts[1], parts[2]});
    Type type = op.getType().clone(rewriter.getI64Type());
    SmallVector<Value> results{b.cast(cut.begins, type), b.cast(cut.ends, type),
                               cut.data};
    rewriter.replaceOpWithMultiple(op, {results});
    return success();
  }
};

template <typename Op>
using Lower =
    std::conditional_t<llvm::is_one_of<Op, SubstrOp, DynamicSubstrOp>::value,
                       LowerSubstr<Op>, LowerVoxOp<Op>>;

template <typename... Ops>
void addLowerings(const TypeConverter &converter, RewritePatternSet &patterns) {
  patterns.add<Lower<Ops>...>(converter, patterns.getContext());
}

struct LowerOps final : vox::impl::LowerOpsPassBase<LowerOps> {
  void runOnOperation() override;
};

} // namespace

static LogicalResult verifyRanked(ModuleOp module) {
  WalkResult walk = module.walk([](Operation *op) -> WalkResult {
    if (!isa_and_present<VoxDialect>(op->getDialect()))
      return WalkResult::advance();
    for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
      if (isa<UnrankedTensorType>(value.getType()))
        return op->emitOpError("needs ranked tensors to be lowered, but has ")
               << value.getType()
               << "; give the arguments their ranks and run --vox-infer-shapes";
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

void LowerOps::runOnOperation() {
  if (failed(verifyRanked(getOperation())))
    return signalPassFailure();

  VoxTypeConverter converter;
  ConversionTarget target(getContext());
  target.addIllegalDialect<VoxDialect>();
  target.addIllegalOp<tensor::BitcastOp>();
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      return converter.isSignatureLegal(function.getFunctionType()) &&
             converter.isLegal(&function.getBody());
    return converter.isLegal(op);
  });

  RewritePatternSet patterns(&getContext());
  addLowerings<
#define GET_OP_LIST
#include "vox/Dialect/Vox/IR/VoxOps.cpp.inc"
      >(converter, patterns);
  populateStringPatterns(converter, patterns);
  populateSignlessPatterns(converter, patterns);
  populateBranchOpInterfaceTypeConversionPattern(patterns, converter);
  populateCallOpTypeConversionPattern(patterns, converter);
  populateReturnOpTypeConversionPattern(patterns, converter);
  scf::populateSCFStructuralTypeConversions(converter, patterns);

  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyFullConversion(getOperation(), target, std::move(patterns),
                                 config)))
    return signalPassFailure();
  // Size arithmetic builds values that turn out not to be needed.
  IRRewriter rewriter(&getContext());
  (void)runRegionDCE(rewriter, getOperation()->getRegions());
}
