//===- ShareToLLVM.cpp - Kernels as the runtime calls them ----------------===//

#include "Codegen/LLVM/ConvertToLLVM.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::vox;

static Value getField(ImplicitLocOpBuilder &b, Type record, Value address,
                      size_t index) {
  return LLVM::GEPOp::create(
      b, address.getType(), record, address,
      ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(index)});
}

/// Finds or adds a Kernel of Runtime/Threads.h, which finds its captures in a
/// `record`.
static LLVM::LLVMFuncOp getThunk(ImplicitLocOpBuilder &b, rt::ShareOp op,
                                 LLVM::LLVMStructType record) {
  StringAttr name = b.getStringAttr(op.getKernel() + ".thunk");
  if (auto thunk =
          SymbolTable::lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(op, name))
    return thunk;
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPoint(op->getParentOfType<FunctionOpInterface>());
  SmallVector<Type> parameters{b.getType<LLVM::LLVMPointerType>()};
  parameters.append(rt::ShareOp::kNumLeadingArguments, b.getI64Type());
  auto thunk = LLVM::LLVMFuncOp::create(
      b, name,
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(), parameters),
      LLVM::Linkage::Internal);
  thunk->setAttr(kKernelAttr, b.getUnitAttr());
  b.setInsertionPointToStart(thunk.addEntryBlock(b));
  SmallVector<Value> arguments(thunk.getArguments().drop_front());
  for (auto [i, type] : llvm::enumerate(record.getBody()))
    arguments.push_back(LLVM::LoadOp::create(
        b, type, getField(b, record, thunk.getArgument(0), i)));
  LLVM::CallOp::create(b, TypeRange(), op.getKernelAttr(), arguments);
  LLVM::ReturnOp::create(b, ValueRange());
  return thunk;
}

namespace {
struct ConvertShare final : ConvertOpToLLVMPattern<rt::ShareOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(rt::ShareOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    SmallVector<Value, 4> captures = getTypeConverter()->promoteOperands(
        op.getLoc(), op.getCaptures(), adaptor.getCaptures(), rewriter);
    auto record = LLVM::LLVMStructType::getLiteral(
        b.getContext(), llvm::to_vector(ValueRange(captures).getTypes()));
    Value stack = LLVM::StackSaveOp::create(b, getPtrType());
    Value address = LLVM::AllocaOp::create(
        b, getPtrType(), record,
        createIndexAttrConstant(b, op.getLoc(), getIndexType(), 1));
    for (auto [i, capture] : llvm::enumerate(captures))
      LLVM::StoreOp::create(b, capture, getField(b, record, address, i));
    Value thunk = LLVM::AddressOfOp::create(b, getThunk(b, op, record));
    callRuntime(b, "__vox_share",
                {thunk, address, adaptor.getTiles(), adaptor.getWorkers()});
    LLVM::StackRestoreOp::create(b, stack);
    rewriter.eraseOp(op);
    return success();
  }
};
} // namespace

void vox::populateSharePatterns(const LLVMTypeConverter &converter,
                                RewritePatternSet &patterns) {
  patterns.add<ConvertShare>(converter);
}
