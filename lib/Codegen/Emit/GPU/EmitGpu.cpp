//===- EmitGpu.cpp - Sweeps as grids of threads ---------------------------===//
//
// A sweep of one stage and no tiles is one flat range of items. Otherwise each
// block takes a tile, and computes the stages into shared memory first.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/EmitKernels.h"
#include "Codegen/Emit/GPU/TeamEmitter.h"
#include "Codegen/Passes.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EMITGPUPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Past this, blocks take turns. It is well within CUDA's limit for x.
static constexpr int64_t kMaxBlocks = 1 << 22;
/// Tensors below this size are indexed in 32 bits, with room to spare.
static constexpr int64_t kNarrowLimit = (int64_t{1} << 31) - (1 << 16);

namespace {
class LaunchEmitter {
public:
  LaunchEmitter(IndexBuilder &b, const SweepJob &job, SymbolTable &kernels)
      : b(b), indices(b.indices), job(job), kernels(kernels) {}

  LogicalResult emit();

private:
  void emitVersion(Buffers buffers, Interval range);
  void emitTiles(Buffers &buffers, Interval range);
  void emitTile(const Box &tile, Value memory, const Team &threads,
                Buffers &buffers, Interval range);
  /// `body` gets the thread's place in its block, and the block's in the grid.
  void launch(const Index &blocks, int64_t sharedBytes,
              function_ref<void(const Team &, const Team &)> body);

  IndexBuilder &b;
  IndexContext &indices;
  const SweepJob &job;
  SymbolTable &kernels;
  Indices tileSize;
  std::optional<SharedMemory> shared;
  /// Symbols are found by a value's address, which a later version must not
  /// reuse. So these are erased last.
  SmallVector<gpu::LaunchOp> outlined;
};
} // namespace

void LaunchEmitter::launch(
    const Index &blocks, int64_t sharedBytes,
    function_ref<void(const Team &, const Team &)> body) {
  Index count = b.min(blocks, kMaxBlocks);
  Value one = b.emit(1), grid = b.emit(count),
        threads = b.emit(Gpu::kBlockThreads);
  Value bytes = arith::ConstantIntOp::create(b, sharedBytes, 32);
  auto op = gpu::LaunchOp::create(b, grid, one, one, threads, one, one, bytes);
  b.setInsertionPointToEnd(&op.getBody().front());
  b.setInsertionPoint(gpu::TerminatorOp::create(b));
  body({indices.getSymbol(op.getThreadIds().x, {0, Gpu::kBlockThreads - 1}),
        Gpu::kBlockThreads},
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
                            op.getBlockSizeOperandValues(), bytes, operands);
  outlined.push_back(op);
}

static MemRefType getSharedType(int64_t size, Type element) {
  return MemRefType::get(
      size, element, AffineMap(),
      gpu::AddressSpaceAttr::get(element.getContext(),
                                 gpu::AddressSpace::Workgroup));
}

void LaunchEmitter::emitTile(const Box &tile, Value memory, const Team &threads,
                             Buffers &buffers, Interval range) {
  for (auto [part, place] :
       llvm::zip_equal(job.sweep.getMembers(), job.schedule.getStages())) {
    Box box;
    for (const Sweep::Axis &axis : part.axes) {
      box.low.push_back(axis.cover(axis.needed, tile).low);
      box.size.push_back(axis.count(axis.needed, tile.size));
    }
    for (Value result : part.node->values) {
      if (!part.hasScratch())
        continue;
      Buffer buffer = Buffer::getRowMajor(box.size);
      buffer.offset = buffer.getAddress(indices, box.low) * -1;
      buffer.flat = memref::ViewOp::create(
          b,
          getSharedType(*product(box.size).getConstant(),
                        getElementTypeOrSelf(result)),
          memory, b.emit(shared->offsets.at(result)), ValueRange());
      buffer.addresses = {0, kNarrowLimit};
      buffer.alignedBytes = Gpu::kAccessBytes;
      buffers.try_emplace(result, buffer);
    }
    Job stage{*part.node->nest, box, buffers};
    TeamEmitter(b, stage, place, /*isWhole=*/false, range).emit(threads);
    // After the last too: the block's next tile overwrites the stages.
    gpu::BarrierOp::create(b);
  }
}

void LaunchEmitter::emitTiles(Buffers &buffers, Interval range) {
  Indices counts;
  for (auto [extent, size] : llvm::zip_equal(job.extents, tileSize))
    counts.push_back(b.pin(indices.ceilDiv(extent, size), {1, range.high}));
  Index tiles = b.pin(product(counts));
  launch(tiles, shared->bytes, [&](const Team &threads, const Team &blocks) {
    Value memory = gpu::DynamicSharedMemoryOp::create(
        b, getSharedType(ShapedType::kDynamic, b.getI8Type()));
    emitShare(b, blocks, tiles, range, [&](const Index &number) {
      Box tile{indices.delinearize(number, counts), tileSize};
      for (auto [low, size] : llvm::zip_equal(tile.low, tile.size))
        low = b.pin(low, range) * size;
      emitTile(tile, memory, threads, buffers, range);
    });
  });
}

void LaunchEmitter::emitVersion(Buffers buffers, Interval range) {
  for (Buffer &buffer : llvm::make_second_range(buffers)) {
    buffer.addresses = range;
    buffer.alignedBytes = Gpu::kAccessBytes;
  }
  if (job.sweep.getMembers().size() > 1 || job.sweep.moving.any())
    return emitTiles(buffers, range);
  Job whole{*job.sweep.getLast().node->nest,
            {Indices(job.extents.size()), job.extents},
            buffers};
  TeamEmitter team(b, whole, job.schedule.getStages().front(),
                   /*isWhole=*/true, range);
  launch(indices.ceilDiv(team.countItems(), Gpu::kBlockThreads), 0,
         [&](const Team &threads, const Team &blocks) {
           team.emit({blocks.member * threads.size + threads.member,
                      blocks.size * threads.size});
         });
}

LogicalResult LaunchEmitter::emit() {
  for (auto [dim, size] : llvm::enumerate(job.schedule.getTile()))
    tileSize.push_back(job.sweep.moving[dim] ? size : job.extents[dim]);
  if (job.sweep.stepped.none())
    shared = SharedMemory::plan(job.sweep, tileSize, Gpu::kAccessBytes);
  if (!shared || shared->bytes > Gpu::kMaxSharedBytes)
    return emitError(b.getLoc(), "on a GPU, a sweep has no steps, reads none ")
           << "of its stages in memory, and keeps the others in "
           << Gpu::kMaxSharedBytes << " bytes";

  Indices room;
  for (const Sweep::Part &part : job.sweep.parts) {
    const Indices &extents = part.node->extents;
    const auto *buffer = job.memory.find(part.node->values.front());
    if (buffer == job.memory.end())
      continue;
    bool isDense =
        buffer->second.offset == 0 &&
        buffer->second.strides == Buffer::getRowMajor(extents).strides;
    room.push_back(isDense ? product(extents) * -1 + kNarrowLimit : -1);
  }
  b.emitIf(
      b.areNonNegative(room),
      [&] { emitVersion(job.memory, {0, kNarrowLimit}); },
      [&] { emitVersion(job.memory, {0}); });
  for (gpu::LaunchOp op : outlined)
    op.erase();
  return success();
}

namespace {
struct EmitGpu final : vox::impl::EmitGpuPassBase<EmitGpu> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    OpBuilder builder(&getContext());
    auto container =
        gpu::GPUModuleOp::create(builder, module.getLoc(), "vox_kernels");
    SymbolTable(module).insert(container);
    module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                    builder.getUnitAttr());
    SymbolTable kernels(container);
    auto emit = [&](IndexBuilder &b, const SweepJob &job) {
      llvm::SaveAndRestore narrow(b.prefersNarrow, true);
      return LaunchEmitter(b, job, kernels).emit();
    };
    if (failed(emitKernels(module, /*isOnDevice=*/true, emit)))
      signalPassFailure();
  }
};
} // namespace
