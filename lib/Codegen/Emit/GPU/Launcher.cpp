//===- Launcher.cpp - Kernels, and the threads that run them --------------===//

#include "Codegen/Emit/GPU/Launcher.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::vox;

/// Blocks that could be more than CUDA allows are this many, and take turns.
static constexpr int64_t kMaxBlocks = 1 << 22;

void vox::emitShare(IndexBuilder &b, const Team &team, const Index &count,
                    Interval range, function_ref<void(const Index &)> body) {
  range.high = std::min(range.high, b.indices.getInterval(count - 1).high);
  if (team.size == count &&
      b.indices.getInterval(team.member).high <= range.high)
    return body(team.member);
  Value begin = b.emit(team.member), end = b.emit(count);
  auto loop = scf::ForOp::create(b, begin, end, b.emit(team.size));
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(loop.getBody());
  body(b.indices.getSymbol(loop.getInductionVar(), range));
}

Buffer vox::viewSharedMemory(IndexBuilder &b, int64_t offset, int64_t size,
                             Type element) {
  auto getType = [&](int64_t count, Type type) {
    return MemRefType::get(
        count, type, AffineMap(),
        b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
  };
  Value memory = gpu::DynamicSharedMemoryOp::create(
      b, getType(ShapedType::kDynamic, b.getI8Type()));
  Buffer buffer;
  buffer.flat = memref::ViewOp::create(b, getType(size, element), memory,
                                       b.emit(offset), ValueRange());
  buffer.addresses = {-kNarrowLimit, kNarrowLimit};
  buffer.alignedBytes = Gpu::kAccessBytes;
  return buffer;
}

Launcher::~Launcher() {
  for (gpu::LaunchOp op : outlined)
    op.erase();
}

void Launcher::launch(const Index &blocks, int64_t sharedBytes,
                      function_ref<void(const Team &, const Team &)> body,
                      int64_t resident) {
  IndexContext &indices = b.indices;
  Index count = indices.getInterval(blocks).high <= kNarrowLimit
                    ? blocks
                    : b.min(blocks, kMaxBlocks);
  Value one = b.emit(1), grid = b.emit(count),
        threads = b.emit(Gpu::kBlockThreads);
  Value bytes = arith::ConstantIntOp::create(b, sharedBytes, 32);
  auto op = gpu::LaunchOp::create(b, grid, one, one, threads, one, one, bytes);
  b.setInsertionPointToEnd(&op.getBody().front());
  b.setInsertionPoint(gpu::TerminatorOp::create(b));
  body({indices.getSymbol(op.getThreadIds().x, {0, Gpu::kBlockThreads - 1}),
        Gpu::kBlockThreads},
       {indices.getSymbol(op.getBlockIds().x,
                          {0, indices.getInterval(count - 1).high}),
        count});

  // The kernel has to know what the host has tested.
  llvm::SetVector<Value> captures;
  getUsedValuesDefinedAbove(op.getBody(), captures);
  b.setInsertionPointToStart(&op.getBody().front());
  for (Value capture : captures)
    if (auto aligned = capture.getDefiningOp<memref::AssumeAlignmentOp>())
      replaceAllUsesInRegionWith(capture, b.clone(*aligned)->getResult(0),
                                 op.getBody());
  (void)sinkOperationsIntoLaunchOp(op, [](Operation *outside) {
    return outside->hasTrait<OpTrait::ConstantLike>();
  });
  SmallVector<Value> operands;
  gpu::GPUFuncOp function = outlineKernelFunc(op, "vox_kernel", operands);
  function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    b.getI32IntegerAttr(static_cast<int32_t>(resident)));
  kernels.insert(function);
  b.setInsertionPointAfter(op);
  gpu::LaunchFuncOp::create(b, function, op.getGridSizeOperandValues(),
                            op.getBlockSizeOperandValues(), bytes, operands);
  outlined.push_back(op);
}
