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

/// Drops the signs of integers, which arith doesn't take, and turns a tensor of
/// strings into its begins, ends and data.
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

} // namespace

static Strings asStrings(ValueRange parts) {
  assert(parts.size() == 3 && "expected begins, ends and data");
  return {parts[0], parts[1], parts[2]};
}

/// For an op that gives numbers of the type `element`. `operands` has the parts
/// of each of its operands.
template <typename Op>
static FailureOr<SmallVector<Value>>
checkAndLower(TensorBuilder &b, ShapeRule &rule, Op op,
              ArrayRef<ValueRange> operands, Type element) {
  Value input = operands.front().front();
  Lowering lowering{input, b.getShape(input), {}, element, {}};
  for (ValueRange parts : operands.drop_front())
    lowering.extraOperands.push_back(parts.front());

  // The rule of decode_raw needs the length of the strings, and only their
  // offsets tell that.
  if constexpr (std::is_same_v<Op, DecodeRawOp>) {
    if (hasStrings(op.getInput().getType())) {
      FailureOr<Value> rows = gatherStrings(b, op, asStrings(operands.front()));
      if (failed(rows))
        return failure();
      lowering.input = *rows;
      rule.stringLength = b.getShape(*rows).back();
    }
  }
  if (failed(rule.apply(op)))
    return failure();

  lowering.resultShape = *rule.results.front();
  bool isEmpty = llvm::is_contained(getStaticShape(lowering.resultShape), 0);
  return SmallVector<Value>{isEmpty ? b.empty(lowering.resultShape, element)
                                    : lower(b, op, lowering)};
}

/// For an op that gives parts of strings. Returns their begins, ends and data.
template <typename Op>
static FailureOr<SmallVector<Value>>
checkAndCut(TensorBuilder &b, ShapeRule &rule, Op op, ValueRange strings) {
  if (failed(rule.apply(op)))
    return failure();
  Strings cut = cutStrings(b, op, asStrings(strings));
  return SmallVector<Value>{cut.begins, cut.ends, cut.data};
}

namespace {

/// Checks the shape rule of an op at run time, and then computes the op.
template <typename Op>
struct LowerVoxOp final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op,
                  typename OpConversionPattern<Op>::OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    TensorBuilder b(rewriter, op.getLoc(), getErrorSubject(op),
                    rt::CheckOp::insert);
    SmallVector<Type> types;
    if (failed(this->typeConverter->convertType(op.getType(), types)))
      return failure();
    // The first part of a string tensor, its begins, has its shape.
    ShapeRule rule(b);
    for (auto [operand, parts] :
         llvm::zip_equal(op->getOperands(), adaptor.getOperands()))
      rule.lowered.map(operand, parts.front());

    FailureOr<SmallVector<Value>> parts;
    if constexpr (llvm::is_one_of<Op, SubstrOp, DynamicSubstrOp>::value)
      parts = checkAndCut(b, rule, op, adaptor.getInput());
    else
      parts = checkAndLower(b, rule, op, adaptor.getOperands(),
                            getElementTypeOrSelf(types.front()));
    if (failed(parts))
      return failure();
    for (auto [part, type] : llvm::zip_equal(*parts, types))
      part = b.cast(part, type);
    rewriter.replaceOpWithMultiple(op, {*parts});
    return success();
  }
};

template <typename... Ops>
void addLowerings(const TypeConverter &converter, RewritePatternSet &patterns) {
  patterns.add<LowerVoxOp<Ops>...>(converter, patterns.getContext());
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
