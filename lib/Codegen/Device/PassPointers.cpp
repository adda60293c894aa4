//===- PassPointers.cpp - Parameters within CUDA's limit ------------------===//
//
// CUDA allows 4096 bytes of parameters, and a memref's descriptor takes 40. A
// GPU function takes only flat buffers and never asks for their sizes, so a
// pointer is enough. If the parameters still don't fit, the last of them go as
// 64-bit words into a table in device memory, which is uploaded before the
// launch.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::vox {
#define GEN_PASS_DEF_PASSPOINTERSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static constexpr int64_t kMaxParameterBytes = 4096, kWordBytes = 8;

/// Whether a value of `type` can go in one word of a table.
static bool fitsInWord(Type type) {
  return isa<IndexType, MemRefType>(type) ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64);
}

/// No less than a parameter takes, with the padding before it.
static int64_t getRoom(Value parameter, const DataLayout &layout) {
  Type type = parameter.getType();
  return fitsInWord(type)
             ? kWordBytes
             : 2 * llvm::alignTo(layout.getTypeSize(type), kWordBytes);
}

static Value toWord(ImplicitLocOpBuilder &builder, Value value) {
  if (isa<MemRefType>(value.getType()))
    value = memref::ExtractAlignedPointerAsIndexOp::create(builder, value);
  if (value.getType().isIndex())
    return arith::IndexCastOp::create(builder, builder.getI64Type(), value);
  value = builder.createOrFold<arith::BitcastOp>(
      builder.getIntegerType(value.getType().getIntOrFloatBitWidth()), value);
  return value.getType().isInteger(64)
             ? value
             : arith::ExtUIOp::create(builder, builder.getI64Type(), value);
}

/// The size stays undefined.
static Value toMemRef(ImplicitLocOpBuilder &builder, Value pointer, Type type) {
  auto descriptor = MemRefDescriptor::poison(
      builder, builder.getLoc(),
      LLVMTypeConverter(builder.getContext()).convertType(type));
  descriptor.setAlignedPtr(builder, builder.getLoc(), pointer);
  descriptor.setConstantOffset(builder, builder.getLoc(), 0);
  descriptor.setConstantStride(builder, builder.getLoc(), 0, 1);
  return UnrealizedConversionCastOp::create(builder, type, Value(descriptor))
      .getResult(0);
}

static Value fromWord(ImplicitLocOpBuilder &builder, Value word, Type type) {
  if (isa<MemRefType>(type)) {
    // Only of a parameter does LLVM assume that it points into global memory.
    Value global = LLVM::IntToPtrOp::create(
        builder,
        builder.getType<LLVM::LLVMPointerType>(
            static_cast<unsigned>(NVVM::NVVMMemorySpace::Global)),
        word);
    return toMemRef(
        builder,
        LLVM::AddrSpaceCastOp::create(
            builder, builder.getType<LLVM::LLVMPointerType>(), global),
        type);
  }
  if (type.isIndex())
    return arith::IndexCastOp::create(builder, type, word);
  if (unsigned width = type.getIntOrFloatBitWidth(); width < 64)
    word =
        arith::TruncIOp::create(builder, builder.getIntegerType(width), word);
  return builder.createOrFold<arith::BitcastOp>(type, word);
}

static LogicalResult verifyBuffers(gpu::GPUFuncOp kernel) {
  for (Type type : kernel.getArgumentTypes())
    if (auto buffer = dyn_cast<MemRefType>(type);
        buffer && (buffer.getRank() != 1 || !buffer.getLayout().isIdentity()))
      return kernel.emitError("a kernel takes flat buffers, and not ") << type;
  WalkResult walk = kernel.walk([](Operation *op) -> WalkResult {
    if (isa<memref::DimOp, memref::ExtractStridedMetadataOp>(op))
      return op->emitError("a kernel doesn't know the sizes of its buffers");
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

/// Returns the parameters to leave out so that the others, and a table, fit.
static FailureOr<BitVector> chooseSpilled(gpu::GPUFuncOp kernel) {
  DataLayout layout = DataLayout::closest(kernel);
  int64_t bytes = 0;
  for (Value parameter : kernel.getArguments())
    bytes += getRoom(parameter, layout);
  BitVector spilled(kernel.getNumArguments());
  if (bytes > kMaxParameterBytes)
    bytes += kWordBytes;
  for (BlockArgument parameter : llvm::reverse(kernel.getArguments()))
    if (bytes > kMaxParameterBytes && fitsInWord(parameter.getType())) {
      spilled.set(parameter.getArgNumber());
      bytes -= kWordBytes;
    }
  if (bytes > kMaxParameterBytes)
    return kernel.emitError("this kernel's parameters take more than CUDA's ")
           << kMaxParameterBytes << " bytes";
  return spilled;
}

static MemRefType getTableType(Builder &builder, const BitVector &spilled) {
  return MemRefType::get(spilled.count(), builder.getI64Type());
}

static void receiveTable(gpu::GPUFuncOp kernel, const BitVector &spilled) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  (void)kernel.insertArgument(spilled.size(), getTableType(builder, spilled),
                              nullptr, kernel.getLoc());
  Value table = kernel.getArgument(spilled.size());
  for (auto [row, number] : llvm::enumerate(spilled.set_bits())) {
    Value word = memref::LoadOp::create(
        builder, table,
        arith::ConstantIndexOp::create(builder, row).getResult());
    Value parameter = kernel.getArgument(number);
    parameter.replaceAllUsesWith(fromWord(builder, word, parameter.getType()));
  }
  BitVector erased = spilled;
  erased.push_back(false);
  (void)kernel.eraseArguments(erased);
}

static void sendTable(gpu::LaunchFuncOp launch, const BitVector &spilled) {
  ImplicitLocOpBuilder builder(launch.getLoc(), launch);
  auto words = memref::AllocOp::create(builder, getTableType(builder, spilled));
  auto table = memref::AllocOp::create(builder, words.getType());
  table->setAttr(kDeviceAttr, builder.getUnitAttr());
  SmallVector<Value> operands;
  int64_t rows = 0;
  for (auto [number, operand] : llvm::enumerate(launch.getKernelOperands())) {
    if (!spilled[number]) {
      operands.push_back(operand);
      continue;
    }
    Value row = arith::ConstantIndexOp::create(builder, rows++);
    memref::StoreOp::create(builder, toWord(builder, operand), words, row);
  }
  operands.push_back(table);
  launch.getKernelOperandsMutable().assign(operands);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  rt::TransferOp::create(builder, words, zero, table, zero,
                         arith::ConstantIndexOp::create(builder, rows),
                         /*toDevice=*/true);
  builder.setInsertionPointAfter(launch);
  memref::DeallocOp::create(builder, table)
      ->setAttr(kDeviceAttr, builder.getUnitAttr());
  memref::DeallocOp::create(builder, words);
}

static void takePointers(gpu::GPUFuncOp kernel) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  SmallVector<Type> types(kernel.getArgumentTypes());
  for (auto [parameter, type] : llvm::zip(kernel.getArguments(), types)) {
    if (!isa<MemRefType>(type))
      continue;
    SmallVector<OpOperand *> uses(
        llvm::make_pointer_range(parameter.getUses()));
    parameter.setType(builder.getType<LLVM::LLVMPointerType>());
    Value buffer = toMemRef(builder, parameter, type);
    for (OpOperand *use : uses)
      use->set(buffer);
    type = parameter.getType();
  }
  kernel.setFunctionType(builder.getFunctionType(types, {}));
}

static void passPointers(gpu::LaunchFuncOp launch) {
  ImplicitLocOpBuilder builder(launch.getLoc(), launch);
  for (OpOperand &operand : launch.getKernelOperandsMutable())
    if (isa<MemRefType>(operand.get().getType()))
      operand.set(LLVM::IntToPtrOp::create(
          builder, builder.getType<LLVM::LLVMPointerType>(),
          toWord(builder, operand.get())));
}

namespace {
struct PassPointers final : vox::impl::PassPointersPassBase<PassPointers> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    DenseMap<Operation *, SmallVector<gpu::LaunchFuncOp, 1>> launches;
    getOperation().walk([&](gpu::LaunchFuncOp op) {
      launches[symbols.lookupNearestSymbolFrom(op, op.getKernel())].push_back(
          op);
    });
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
        FailureOr<BitVector> spilled = chooseSpilled(kernel);
        if (failed(spilled) || failed(verifyBuffers(kernel)))
          return signalPassFailure();
        if (spilled->any())
          receiveTable(kernel, *spilled);
        takePointers(kernel);
        for (gpu::LaunchFuncOp launch : launches[kernel]) {
          if (spilled->any())
            sendTable(launch, *spilled);
          passPointers(launch);
        }
      }
  }
};
} // namespace
