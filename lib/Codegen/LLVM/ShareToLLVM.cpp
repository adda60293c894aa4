//===- ShareToLLVM.cpp - Outlined functions as the runtime calls them -----===//
//
// The runtime's threads call a function of one fixed type, with one pointer for
// all its data. So the captures of a `vox_rt.share` are stored in a record on
// the caller's stack, and a thunk loads them and calls the outlined function.
//
//===----------------------------------------------------------------------===//

#include "Codegen/LLVM/ConvertToLLVM.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::vox;

static Value getField(ImplicitLocOpBuilder &builder, Type record, Value address,
                      size_t index) {
  return LLVM::GEPOp::create(
      builder, address.getType(), record, address,
      ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(index)});
}

/// Finds or adds an OutlinedFunction of Runtime/Threads.h, which finds its
/// captures in a `record`.
static LLVM::LLVMFuncOp getThunk(ImplicitLocOpBuilder &builder, rt::ShareOp op,
                                 LLVM::LLVMStructType record) {
  StringAttr name = builder.getStringAttr(op.getKernel() + ".thunk");
  if (auto thunk =
          SymbolTable::lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(op, name))
    return thunk;
  OpBuilder::InsertionGuard restore(builder);
  builder.setInsertionPoint(op->getParentOfType<FunctionOpInterface>());
  SmallVector<Type> parameters{builder.getType<LLVM::LLVMPointerType>()};
  parameters.append(rt::ShareOp::kNumLeadingArguments, builder.getI64Type());
  auto thunk = LLVM::LLVMFuncOp::create(
      builder, name,
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  parameters),
      LLVM::Linkage::Internal);
  thunk->setAttr(kOutlinedAttr, builder.getUnitAttr());
  builder.setInsertionPointToStart(thunk.addEntryBlock(builder));
  SmallVector<Value> arguments(thunk.getArguments().drop_front());
  for (auto [i, type] : llvm::enumerate(record.getBody()))
    arguments.push_back(LLVM::LoadOp::create(
        builder, type, getField(builder, record, thunk.getArgument(0), i)));
  LLVM::CallOp::create(builder, TypeRange(), op.getKernelAttr(), arguments);
  LLVM::ReturnOp::create(builder, ValueRange());
  return thunk;
}

namespace {
struct ConvertShare final : ConvertOpToLLVMPattern<rt::ShareOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(rt::ShareOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    SmallVector<Value, 4> captures = getTypeConverter()->promoteOperands(
        op.getLoc(), op.getCaptures(), adaptor.getCaptures(), rewriter);
    auto record = LLVM::LLVMStructType::getLiteral(
        builder.getContext(), llvm::to_vector(ValueRange(captures).getTypes()));
    Value stack = LLVM::StackSaveOp::create(builder, getPtrType());
    Value address = LLVM::AllocaOp::create(
        builder, getPtrType(), record,
        createIndexAttrConstant(builder, op.getLoc(), getIndexType(), 1));
    for (auto [i, capture] : llvm::enumerate(captures))
      LLVM::StoreOp::create(builder, capture,
                            getField(builder, record, address, i));
    Value thunk =
        LLVM::AddressOfOp::create(builder, getThunk(builder, op, record));
    callRuntime(builder, "__vox_share",
                {thunk, address, adaptor.getTiles(), adaptor.getWorkers()});
    LLVM::StackRestoreOp::create(builder, stack);
    rewriter.eraseOp(op);
    return success();
  }
};
} // namespace

void vox::populateSharePatterns(const LLVMTypeConverter &converter,
                                RewritePatternSet &patterns) {
  patterns.add<ConvertShare>(converter);
}
