//===- Schedule.cpp - Kernels as grids of threads -------------------------===//
//
// A kernel without stages is one flat range of items. With stages, each block
// takes a tile, and computes the stages into shared memory first.
//
//===----------------------------------------------------------------------===//

#include "Codegen/GPU/BlockTiling.h"
#include "Codegen/GPU/TeamEmitter.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SCHEDULEGPUPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Past this, blocks take turns. It is well within CUDA's limit for x.
static constexpr int64_t kMaxBlocks = 1 << 22;
/// Tensors below this size are indexed in 32 bits, with room to spare.
static constexpr int64_t kNarrowLimit = (int64_t{1} << 31) - (1 << 16);
static constexpr MachineTraits kGpu{kAccessBytes, /*isBigEndian=*/false,
                                    /*canStream=*/false,
                                    /*hasLanesInThreads=*/true};

namespace {
class LaunchEmitter {
public:
  LaunchEmitter(IndexBuilder &b, const Kernel &kernel, SymbolTable &kernels)
      : b(b), indices(b.indices), kernel(kernel), kernels(kernels),
        extents(kernel.getRoot().getExtents()) {}

  void emit();

private:
  void emitVersion(Buffers buffers, Interval range);
  void emitTiles(Buffers &buffers, Interval range);
  /// `body` gets the thread's place in its block, and the block's in the grid.
  void launch(const Index &blocks, int64_t sharedBytes,
              function_ref<void(const Team &, const Team &)> body);

  IndexBuilder &b;
  IndexContext &indices;
  const Kernel &kernel;
  SymbolTable &kernels;
  Indices extents;
};
} // namespace

void LaunchEmitter::launch(
    const Index &blocks, int64_t sharedBytes,
    function_ref<void(const Team &, const Team &)> body) {
  Index count = b.min(blocks, kMaxBlocks);
  Value one = b.emit(1), grid = b.emit(count), threads = b.emit(kBlockThreads);
  Value shared = arith::ConstantIntOp::create(b, sharedBytes, 32);
  auto op = gpu::LaunchOp::create(b, grid, one, one, threads, one, one, shared);
  b.setInsertionPointToEnd(&op.getBody().front());
  b.setInsertionPoint(gpu::TerminatorOp::create(b));
  body({indices.getSymbol(op.getThreadIds().x, {0, kBlockThreads - 1}),
        kBlockThreads},
       {indices.getSymbol(op.getBlockIds().x, {0, kMaxBlocks - 1}), count});

  (void)sinkOperationsIntoLaunchOp(op, [](Operation *outside) {
    return outside->hasTrait<OpTrait::ConstantLike>();
  });
  SmallVector<Value> operands;
  gpu::GPUFuncOp function = outlineKernelFunc(op, "vox_kernel", operands);
  // Without it, ptxas spills to fit more blocks on a core.
  function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    b.getI32IntegerAttr(2));
  kernels.insert(function);
  b.setInsertionPointAfter(op);
  gpu::LaunchFuncOp::create(b, function, op.getGridSizeOperandValues(),
                            op.getBlockSizeOperandValues(), shared, operands);
  op.erase();
}

void LaunchEmitter::emitTiles(Buffers &buffers, Interval range) {
  BlockTiling tiling = planBlocks(kernel);
  Indices counts;
  for (auto [extent, size] : llvm::zip_equal(extents, tiling.size))
    counts.push_back(b.pin(indices.ceilDiv(extent, size), {1, range.high}));
  Index tiles = b.pin(product(counts));
  launch(tiles, tiling.sharedBytes,
         [&](const Team &threads, const Team &blocks) {
           auto space =
               b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
           auto getType = [&](int64_t size, Type element) {
             return MemRefType::get(size, element, AffineMap(), space);
           };
           Value shared = gpu::DynamicSharedMemoryOp::create(
               b, getType(ShapedType::kDynamic, b.getI8Type()));
           emitShare(b, blocks, tiles, range, [&](const Index &number) {
             Box tile{indices.delinearize(number, counts), tiling.size};
             for (auto [low, size] : llvm::zip_equal(tile.low, tile.size))
               low = b.pin(low, range) * size;
             SmallVector<Box, 0> boxes = kernel.getBoxes(tile);
             for (size_t i : llvm::reverse(llvm::seq(boxes.size()))) {
               Nest &nest = *kernel.stages[i].nest;
               if (i > 0) {
                 Value flat = memref::ViewOp::create(
                     b,
                     getType(*product(boxes[i].size).getConstant(),
                             getElementTypeOrSelf(nest.getResult())),
                     shared, b.emit(tiling.offsets[i]), ValueRange());
                 Buffer stage = Buffer::getStage(flat, 0, boxes[i].size,
                                                 boxes[i].low, std::nullopt);
                 stage.addresses = {0, kNarrowLimit};
                 stage.alignedBytes = kAccessBytes;
                 buffers.try_emplace(nest.getResult(), stage);
               }
               Job job{nest, boxes[i], buffers, kGpu};
               TeamEmitter(b, job, /*isWhole=*/false, range).emit(threads);
               // After the root too: the block's next tile overwrites the
               // stages.
               gpu::BarrierOp::create(b);
             }
           });
         });
}

void LaunchEmitter::emitVersion(Buffers buffers, Interval range) {
  for (Buffer &buffer : llvm::make_second_range(buffers)) {
    buffer.addresses = range;
    buffer.alignedBytes = kAccessBytes;
  }
  if (kernel.stages.size() > 1)
    return emitTiles(buffers, range);
  Box whole{Indices(extents.size()), extents};
  Job job{kernel.getRoot(), whole, buffers, kGpu};
  TeamEmitter team(b, job, /*isWhole=*/true, range);
  launch(indices.ceilDiv(team.countItems(), kBlockThreads), 0,
         [&](const Team &threads, const Team &blocks) {
           team.emit({blocks.member * threads.size + threads.member,
                      blocks.size * threads.size});
         });
}

void LaunchEmitter::emit() {
  Buffers buffers = viewInputs(b, kernel);
  Value result = kernel.getRoot().getResult();
  buffers.try_emplace(result, Buffer::get(b, result));
  Indices room;
  for (Value memref : llvm::make_first_range(buffers)) {
    bool isDense = cast<MemRefType>(memref.getType()).getLayout().isIdentity();
    room.push_back(isDense ? product(getExtents(indices, memref)) * -1 +
                                 kNarrowLimit
                           : -1);
  }
  b.emitIf(
      b.areNonNegative(room), [&] { emitVersion(buffers, {0, kNarrowLimit}); },
      [&] { emitVersion(buffers, {0}); });
}

namespace {
struct ScheduleGpu final : vox::impl::ScheduleGpuPassBase<ScheduleGpu> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    OpBuilder builder(&getContext());
    auto container =
        gpu::GPUModuleOp::create(builder, module.getLoc(), "vox_kernels");
    SymbolTable(module).insert(container);
    module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                    builder.getUnitAttr());
    SymbolTable kernels(container);
    Scheduler{
        estimateBlocks,
        [&](IndexBuilder &b, const Kernel &kernel, const KernelEstimate &) {
          b.prefersNarrow = true;
          LaunchEmitter(b, kernel, kernels).emit();
        },
        explain, "shared memory per block"}
        .run(module);
  }
};
} // namespace
