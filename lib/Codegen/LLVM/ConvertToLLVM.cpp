//===- ConvertToLLVM.cpp - Everything else to the LLVM dialect ------------===//

#include "Codegen/LLVM/ConvertToLLVM.h"

#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/OpenMPToLLVM/ConvertOpenMPToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace mlir::vox {
#define GEN_PASS_DEF_CONVERTTOLLVMPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

void vox::populateScalarAndMemoryPatterns(const LLVMTypeConverter &converter,
                                          RewritePatternSet &patterns) {
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateComplexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/false);
  populateVectorToLLVMConversionPatterns(converter, patterns);
}

Value vox::callRuntime(ImplicitLocOpBuilder &builder, StringRef name,
                       ValueRange arguments, Type result) {
  auto module =
      builder.getInsertionBlock()->getParent()->getParentOfType<ModuleOp>();
  FailureOr<LLVM::LLVMFuncOp> callee = LLVM::lookupOrCreateFn(
      builder, module, name, llvm::to_vector(arguments.getTypes()),
      result ? result : builder.getType<LLVM::LLVMVoidType>());
  return LLVM::CallOp::create(builder, *callee, arguments).getResult();
}

void vox::replaceBF16(Operation *module) {
  Type i16 = IntegerType::get(module->getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](BFloat16Type) { return i16; });
  replacer.addReplacement([&](FloatAttr attr) -> Attribute {
    if (!attr.getType().isBF16())
      return attr;
    return IntegerAttr::get(i16, attr.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr attr) -> Attribute {
    return attr.getElementType().isBF16() ? attr.bitcast(i16) : attr;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct ConvertToLLVM final : vox::impl::ConvertToLLVMPassBase<ConvertToLLVM> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    // cf.assert would abort the host.
    module.walk([](cf::AssertOp op) {
      OpBuilder builder(op);
      rt::CheckOp::insert(builder, op.getLoc(), op.getArg(), op.getMsg(), {});
      op.erase();
    });

    LowerToLLVMOptions options(&getContext());
    // The runtime knows its allocator's calls by these names.
    options.useGenericFunctions = hasEntries(module);
    LLVMTypeConverter converter(&getContext(), options);

    RewritePatternSet patterns(&getContext());
    populateScalarAndMemoryPatterns(converter, patterns);
    populateDevicePatterns(converter, patterns, hasEntries(module));
    populateSharePatterns(converter, patterns);
    populateFuncToLLVMConversionPatterns(converter, patterns);
    populateOpenMPToLLVMConversionPatterns(converter, patterns);

    LLVMConversionTarget target(getContext());
    configureOpenMPToLLVMConversionLegality(target, converter);
    target.addLegalOp<ModuleOp, gpu::BinaryOp, omp::TerminatorOp, rt::CheckOp,
                      rt::MaxThreadsOp>();
    target.addDynamicallyLegalOp<gpu::LaunchFuncOp>(
        [&](Operation *op) { return converter.isLegal(op); });
    ConversionConfig config;
    config.allowPatternRollback = false;
    if (failed(
            applyFullConversion(module, target, std::move(patterns), config)))
      return signalPassFailure();
    replaceBF16(module);
  }
};
} // namespace
