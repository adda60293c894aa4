//===- PassPointers.cpp - Fit a kernel's parameters into CUDA's limit -----===//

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

static Value toWord(ImplicitLocOpBuilder &b, Value value) {
  if (isa<MemRefType>(value.getType()))
    value = memref::ExtractAlignedPointerAsIndexOp::create(b, value);
  if (value.getType().isIndex())
    return arith::IndexCastOp::create(b, b.getI64Type(), value);
  value = b.createOrFold<arith::BitcastOp>(
      b.getIntegerType(value.getType().getIntOrFloatBitWidth()), value);
  return value.getType().isInteger(64)
             ? value
             : arith::ExtUIOp::create(b, b.getI64Type(), value);
}

/// The size stays undefined.
static Value toMemRef(ImplicitLocOpBuilder &b, Value pointer, Type type) {
  auto descriptor = MemRefDescriptor::poison(
      b, b.getLoc(), LLVMTypeConverter(b.getContext()).convertType(type));
  descriptor.setAlignedPtr(b, b.getLoc(), pointer);
  descriptor.setConstantOffset(b, b.getLoc(), 0);
  descriptor.setConstantStride(b, b.getLoc(), 0, 1);
  return UnrealizedConversionCastOp::create(b, type, Value(descriptor))
      .getResult(0);
}

static Value fromWord(ImplicitLocOpBuilder &b, Value word, Type type) {
  if (isa<MemRefType>(type)) {
    // Only of a parameter does LLVM assume that it points into global memory.
    Value global = LLVM::IntToPtrOp::create(
        b,
        b.getType<LLVM::LLVMPointerType>(
            static_cast<unsigned>(NVVM::NVVMMemorySpace::Global)),
        word);
    return toMemRef(b,
                    LLVM::AddrSpaceCastOp::create(
                        b, b.getType<LLVM::LLVMPointerType>(), global),
                    type);
  }
  if (type.isIndex())
    return arith::IndexCastOp::create(b, type, word);
  if (unsigned width = type.getIntOrFloatBitWidth(); width < 64)
    word = arith::TruncIOp::create(b, b.getIntegerType(width), word);
  return b.createOrFold<arith::BitcastOp>(type, word);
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

static MemRefType getTableType(Builder &b, const BitVector &spilled) {
  return MemRefType::get(spilled.count(), b.getI64Type());
}

static void receiveTable(gpu::GPUFuncOp kernel, const BitVector &spilled) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  (void)kernel.insertArgument(spilled.size(), getTableType(b, spilled), nullptr,
                              kernel.getLoc());
  Value table = kernel.getArgument(spilled.size());
  for (auto [row, number] : llvm::enumerate(spilled.set_bits())) {
    Value word = memref::LoadOp::create(
        b, table, arith::ConstantIndexOp::create(b, row).getResult());
    Value parameter = kernel.getArgument(number);
    parameter.replaceAllUsesWith(fromWord(b, word, parameter.getType()));
  }
  BitVector erased = spilled;
  erased.push_back(false);
  (void)kernel.eraseArguments(erased);
}

static void sendTable(gpu::LaunchFuncOp launch, const BitVector &spilled) {
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  auto words = memref::AllocOp::create(b, getTableType(b, spilled));
  auto table = memref::AllocOp::create(b, words.getType());
  table->setAttr(kDeviceAttr, b.getUnitAttr());
  SmallVector<Value> operands;
  int64_t rows = 0;
  for (auto [number, operand] : llvm::enumerate(launch.getKernelOperands())) {
    if (!spilled[number]) {
      operands.push_back(operand);
      continue;
    }
    Value row = arith::ConstantIndexOp::create(b, rows++);
    memref::StoreOp::create(b, toWord(b, operand), words, row);
  }
  operands.push_back(table);
  launch.getKernelOperandsMutable().assign(operands);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  rt::TransferOp::create(b, words, zero, table, zero,
                         arith::ConstantIndexOp::create(b, rows),
                         /*toDevice=*/true);
  b.setInsertionPointAfter(launch);
  memref::DeallocOp::create(b, table)->setAttr(kDeviceAttr, b.getUnitAttr());
  memref::DeallocOp::create(b, words);
}

static void takePointers(gpu::GPUFuncOp kernel) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  SmallVector<Type> types(kernel.getArgumentTypes());
  for (auto [parameter, type] : llvm::zip(kernel.getArguments(), types)) {
    if (!isa<MemRefType>(type))
      continue;
    SmallVector<OpOperand *> uses(
        llvm::make_pointer_range(parameter.getUses()));
    parameter.setType(b.getType<LLVM::LLVMPointerType>());
    Value buffer = toMemRef(b, parameter, type);
    for (OpOperand *use : uses)
      use->set(buffer);
    type = parameter.getType();
  }
  kernel.setFunctionType(b.getFunctionType(types, {}));
}

static void passPointers(gpu::LaunchFuncOp launch) {
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  for (OpOperand &operand : launch.getKernelOperandsMutable())
    if (isa<MemRefType>(operand.get().getType()))
      operand.set(LLVM::IntToPtrOp::create(
          b, b.getType<LLVM::LLVMPointerType>(), toWord(b, operand.get())));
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
