//===- DeviceToLLVM.cpp - The host's side of a GPU program ----------------===//

#include "Codegen/LLVM/ConvertToLLVM.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::vox;

static Value getDefaultStream(ImplicitLocOpBuilder &builder) {
  return LLVM::ZeroOp::create(builder,
                              builder.getType<LLVM::LLVMPointerType>());
}

namespace {
template <typename Op>
struct DevicePattern : ConvertOpToLLVMPattern<Op> {
  DevicePattern(const LLVMTypeConverter &converter, bool usesCAbi)
      : ConvertOpToLLVMPattern<Op>(converter, /*benefit=*/2),
        usesCAbi(usesCAbi) {}
  /// Replaces `op`, which gives a memref of the device's, by a descriptor of
  /// the pointer `getMemory(bytes)`.
  LogicalResult replaceWithMemory(
      Op op, ValueRange dynamicSizes, ConversionPatternRewriter &rewriter,
      function_ref<Value(ImplicitLocOpBuilder &, Value)> getMemory) const {
    if (!op->hasAttr(kDeviceAttr))
      return failure();
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    SmallVector<Value> sizes, strides;
    Value bytes;
    this->getMemRefDescriptorSizes(op.getLoc(), op.getType(), dynamicSizes,
                                   rewriter, sizes, strides, bytes);
    Value memory = getMemory(builder, bytes);
    rewriter.replaceOp(
        op, {this->createMemRefDescriptor(op.getLoc(), op.getType(), memory,
                                          memory, sizes, strides, rewriter)});
    return success();
  }

  bool usesCAbi;
};

struct ConvertAlloc final : DevicePattern<memref::AllocOp> {
  using DevicePattern::DevicePattern;

  LogicalResult
  matchAndRewrite(memref::AllocOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto allocate = [&](ImplicitLocOpBuilder &builder, Value bytes) {
      if (usesCAbi)
        return callRuntime(builder, "__vox_cuda_allocate", bytes, getPtrType());
      return callRuntime(builder, "mgpuMemAlloc",
                         {bytes, getDefaultStream(builder),
                          LLVM::ZeroOp::create(builder, builder.getI8Type())},
                         getPtrType());
    };
    return replaceWithMemory(op, adaptor.getDynamicSizes(), rewriter, allocate);
  }
};

struct ConvertDealloc final : DevicePattern<memref::DeallocOp> {
  using DevicePattern::DevicePattern;

  LogicalResult
  matchAndRewrite(memref::DeallocOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!op->hasAttr(kDeviceAttr))
      return failure();
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    Value memory = MemRefDescriptor(adaptor.getMemref())
                       .allocatedPtr(builder, op.getLoc());
    if (usesCAbi)
      callRuntime(builder, "__vox_cuda_free", memory);
    else
      callRuntime(builder, "mgpuMemFree", {memory, getDefaultStream(builder)});
    rewriter.eraseOp(op);
    return success();
  }
};

struct ConvertConstant final : DevicePattern<memref::GetGlobalOp> {
  using DevicePattern::DevicePattern;

  LogicalResult
  matchAndRewrite(memref::GetGlobalOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto findCopy = [&](ImplicitLocOpBuilder &builder, Value bytes) {
      Value constant =
          LLVM::AddressOfOp::create(builder, getPtrType(), op.getName());
      return callRuntime(builder, "__vox_cuda_constant", {constant, bytes},
                         getPtrType());
    };
    return replaceWithMemory(op, /*dynamicSizes=*/{}, rewriter, findCopy);
  }
};

struct ConvertTransfer final : DevicePattern<rt::TransferOp> {
  using DevicePattern::DevicePattern;

  LogicalResult
  matchAndRewrite(rt::TransferOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    Type element = getElementTypeOrSelf(op.getSource());
    auto getAddress = [&](Value memref, Value offset) -> Value {
      return LLVM::GEPOp::create(
          builder, getPtrType(), typeConverter->convertType(element),
          MemRefDescriptor(memref).alignedPtr(builder, op.getLoc()), offset);
    };
    SmallVector<Value> arguments{
        getAddress(adaptor.getTarget(), adaptor.getTargetOffset()),
        getAddress(adaptor.getSource(), adaptor.getSourceOffset()),
        LLVM::MulOp::create(builder, adaptor.getCount(),
                            getSizeInBytes(op.getLoc(), element, rewriter))};
    if (usesCAbi) {
      callRuntime(builder,
                  op.getToDevice() ? "__vox_cuda_upload"
                                   : "__vox_cuda_download",
                  arguments);
    } else {
      arguments.push_back(getDefaultStream(builder));
      callRuntime(builder, "mgpuMemcpy", arguments);
      callRuntime(builder, "mgpuStreamSynchronize", arguments.back());
    }
    rewriter.eraseOp(op);
    return success();
  }
};

struct ConvertLaunch final : DevicePattern<gpu::LaunchFuncOp> {
  using DevicePattern::DevicePattern;

  LogicalResult
  matchAndRewrite(gpu::LaunchFuncOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    SmallVector<Value, 4> arguments = getTypeConverter()->promoteOperands(
        op.getLoc(), op.getKernelOperands(), adaptor.getKernelOperands(),
        rewriter);
    Value blocks = adaptor.getGridSizeX(), threads = adaptor.getBlockSizeX(),
          one = adaptor.getGridSizeY(),
          shared = adaptor.getDynamicSharedMemorySize();
    // mlir-translate takes it from here.
    if (!usesCAbi) {
      rewriter.replaceOpWithNewOp<gpu::LaunchFuncOp>(
          op, op.getKernel(), gpu::KernelDim3{blocks, one, one},
          gpu::KernelDim3{threads, one, one}, shared, arguments);
      return success();
    }

    Value stack = LLVM::StackSaveOp::create(builder, getPtrType());
    Value count =
        createIndexAttrConstant(builder, op.getLoc(), getIndexType(),
                                static_cast<int64_t>(arguments.size()));
    Value pointers =
        LLVM::AllocaOp::create(builder, getPtrType(), getPtrType(), count);
    for (auto [i, argument] : llvm::enumerate(arguments)) {
      Value slot = LLVM::AllocaOp::create(builder, getPtrType(),
                                          argument.getType(), one);
      LLVM::StoreOp::create(builder, argument, slot);
      LLVM::StoreOp::create(
          builder, slot,
          LLVM::GEPOp::create(builder, getPtrType(), getPtrType(), pointers,
                              LLVM::GEPArg(static_cast<int32_t>(i))));
    }
    Value name = LLVM::createGlobalString(
        op.getLoc(), builder, (op.getKernelName().strref() + ".name").str(),
        op.getKernelName().str() + '\0', LLVM::Linkage::Private);
    callRuntime(builder, "__vox_cuda_launch",
                {name, blocks, threads,
                 LLVM::ZExtOp::create(builder, getIndexType(), shared),
                 pointers});
    LLVM::StackRestoreOp::create(builder, stack);
    rewriter.eraseOp(op);
    return success();
  }
};
} // namespace

void vox::populateDevicePatterns(const LLVMTypeConverter &converter,
                                 RewritePatternSet &patterns, bool usesCAbi) {
  patterns.add<ConvertAlloc, ConvertConstant, ConvertDealloc, ConvertLaunch,
               ConvertTransfer>(converter, usesCAbi);
}
