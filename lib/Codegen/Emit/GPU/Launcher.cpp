//===- Launcher.cpp - GPU functions, and the threads that run them --------===//

#include "Codegen/Emit/GPU/Launcher.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::vox;

/// The size of a grid that could otherwise be more than CUDA allows.
static constexpr int64_t kMaxBlocks = 1 << 22;

void vox::emitGridStrideLoop(IndexBuilder &ib, const ProcInfo &procs,
                             const Index &count, Interval range,
                             function_ref<void(const Index &)> body) {
  range.high = std::min(range.high, ib.indices.getInterval(count - 1).high);
  if (procs.count == count &&
      ib.indices.getInterval(procs.id).high <= range.high)
    return body(procs.id);
  Value begin = ib.emit(procs.id), end = ib.emit(count);
  auto loop = scf::ForOp::create(ib, begin, end, ib.emit(procs.count));
  OpBuilder::InsertionGuard restore(ib);
  ib.setInsertionPointToStart(loop.getBody());
  body(ib.indices.getSymbol(loop.getInductionVar(), range));
}

Buffer vox::viewSharedMemory(IndexBuilder &ib, int64_t offset, int64_t size,
                             Type element) {
  auto getType = [&](int64_t count, Type type) {
    return MemRefType::get(
        count, type, AffineMap(),
        ib.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
  };
  Value memory = gpu::DynamicSharedMemoryOp::create(
      ib, getType(ShapedType::kDynamic, ib.getI8Type()));
  Buffer buffer;
  buffer.flat = memref::ViewOp::create(ib, getType(size, element), memory,
                                       ib.emit(offset), ValueRange());
  buffer.addresses = {-kNarrowLimit, kNarrowLimit};
  buffer.alignedBytes = Gpu::kAccessBytes;
  return buffer;
}

Launcher::~Launcher() {
  for (gpu::LaunchOp op : outlined)
    op.erase();
}

void Launcher::launch(
    const Index &blocks, int64_t sharedBytes,
    function_ref<void(const ProcInfo &, const ProcInfo &)> body,
    int64_t resident) {
  IndexContext &indices = ib.indices;
  Index count = indices.getInterval(blocks).high <= kNarrowLimit
                    ? blocks
                    : ib.min(blocks, kMaxBlocks);
  Value one = ib.emit(1), grid = ib.emit(count),
        threads = ib.emit(Gpu::kBlockThreads);
  Value bytes = arith::ConstantIntOp::create(ib, sharedBytes, 32);
  auto op = gpu::LaunchOp::create(ib, grid, one, one, threads, one, one, bytes);
  ib.setInsertionPointToEnd(&op.getBody().front());
  ib.setInsertionPoint(gpu::TerminatorOp::create(ib));
  body({indices.getSymbol(op.getThreadIds().x, {0, Gpu::kBlockThreads - 1}),
        Gpu::kBlockThreads},
       {indices.getSymbol(op.getBlockIds().x,
                          {0, indices.getInterval(count - 1).high}),
        count});

  // An assumption of alignment would be lost in a parameter, so repeat it
  // inside.
  llvm::SetVector<Value> captures;
  getUsedValuesDefinedAbove(op.getBody(), captures);
  ib.setInsertionPointToStart(&op.getBody().front());
  for (Value capture : captures)
    if (auto aligned = capture.getDefiningOp<memref::AssumeAlignmentOp>())
      replaceAllUsesInRegionWith(capture, ib.clone(*aligned)->getResult(0),
                                 op.getBody());
  (void)sinkOperationsIntoLaunchOp(op, [](Operation *outside) {
    return outside->hasTrait<OpTrait::ConstantLike>();
  });
  SmallVector<Value> operands;
  gpu::GPUFuncOp function = outlineKernelFunc(op, "vox_kernel", operands);
  function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    ib.getI32IntegerAttr(static_cast<int32_t>(resident)));
  functions.insert(function);
  ib.setInsertionPointAfter(op);
  gpu::LaunchFuncOp::create(ib, function, op.getGridSizeOperandValues(),
                            op.getBlockSizeOperandValues(), bytes, operands);
  outlined.push_back(op);
}
