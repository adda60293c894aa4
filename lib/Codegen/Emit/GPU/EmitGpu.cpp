//===- EmitGpu.cpp - Sweeps as grids of threads ---------------------------===//
//
// Each sweep becomes one launch, in one of four forms:
//
//   the sweep has        a thread block                   see
//   a product            multiplies a tile of it          GpuProductEmitter.h
//   steps                marches through its tile         MarchEmitter.h
//   tiles                keeps stages in shared memory    emitTiles()
//   a stage, no tiles    takes any items of it            emitFlat()
//
// Wide accesses need aligned tensors, and 32-bit indices need small ones. The
// host tests both once, and otherwise launches a second, slower version.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/SharedMemory.h"
#include "Codegen/Emit/GPU/GpuProductEmitter.h"
#include "Codegen/Emit/GPU/GridStrideEmitter.h"
#include "Codegen/Emit/GPU/MarchEmitter.h"
#include "Codegen/Passes.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EMITGPUPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Multiples of a position below this still fit 32 bits, and one register.
static constexpr int64_t kNarrowSide = 1 << 22;

namespace {
/// What the host has found out about the tensors of a sweep.
struct Version {
  Buffers buffers;
  /// Where their addresses lie.
  Interval range;
  /// Whether few calls take it: it is for tensors that are huge or unaligned.
  bool isRare;
};

class LaunchEmitter {
public:
  LaunchEmitter(IndexBuilder &ib, const SweepPlan &plan, SymbolTable &functions)
      : ib(ib), indices(ib.indices), plan(plan), launcher(ib, functions) {}

  LogicalResult emit();

private:
  Indices getMarchingSides() const;
  Value areNarrow();
  Value areAligned();
  Version getVersion(bool isNarrow, bool isAligned, bool isRare);
  /// Emits the usual version, and another for the tensors that it can't take.
  void emitVersions(bool needsAligned,
                    function_ref<void(Version &)> emitLaunch);
  void emitFlat(Version &version);
  void emitTiles(Version &version);
  void emitTile(const Box &tile, const ProcInfo &threads, Version &version);

  IndexBuilder &ib;
  IndexContext &indices;
  const SweepPlan &plan;
  Launcher launcher;
  Indices tileSize;
  std::optional<SharedMemory> shared;
};
} // namespace

/// Small tensors that aren't aligned have no use for a second set of vectors.
static bool isScalar(const Version &version) {
  return version.isRare && version.range.high == kNarrowLimit;
}

void LaunchEmitter::emitTile(const Box &tile, const ProcInfo &threads,
                             Version &version) {
  for (auto [part, place] :
       llvm::zip_equal(plan.sweep.getMembers(), plan.schedule.getStages())) {
    Box box;
    for (const Sweep::Axis &axis : part.axes) {
      box.low.push_back(axis.cover(axis.needed, tile).low);
      box.size.push_back(axis.count(axis.needed, tile.size));
    }
    for (Value result : part.node->values) {
      if (!part.hasScratch())
        continue;
      Buffer buffer = viewSharedMemory(ib, shared->offsets.at(result),
                                       *product(box.size).getConstant(),
                                       getElementTypeOrSelf(result));
      buffer.strides = Buffer::getRowMajor(box.size).strides;
      buffer.offset = buffer.getAddress(indices, box.low) * -1;
      version.buffers.try_emplace(result, buffer);
    }
    BoxedStage stage{*part.node->nest, box, version.buffers};
    GridStrideEmitter(ib, stage, place, /*isWhole=*/false, version.range,
                      isScalar(version))
        .emit(threads);
    // After the last too: the block's next tile overwrites the stages.
    gpu::BarrierOp::create(ib);
  }
}

void LaunchEmitter::emitTiles(Version &version) {
  Interval range = version.range;
  Indices counts;
  for (auto [extent, size] : llvm::zip_equal(plan.extents, tileSize))
    counts.push_back(
        ib.materialize(indices.ceilDiv(extent, size), {1, range.high}));
  Index tiles = ib.materialize(product(counts));
  launcher.launch(
      tiles, shared->bytes,
      [&](const ProcInfo &threads, const ProcInfo &blocks) {
        emitGridStrideLoop(ib, blocks, tiles, range, [&](const Index &number) {
          Box tile{indices.delinearize(number, counts), tileSize};
          for (auto [low, size] : llvm::zip_equal(tile.low, tile.size))
            low = ib.materialize(low, range) * size;
          emitTile(tile, threads, version);
        });
      });
}

void LaunchEmitter::emitFlat(Version &version) {
  BoxedStage whole{*plan.sweep.getLast().node->nest,
                   {Indices(plan.extents.size()), plan.extents},
                   version.buffers};
  GridStrideEmitter emitter(ib, whole, plan.schedule.getStages().front(),
                            /*isWhole=*/true, version.range, isScalar(version));
  launcher.launch(indices.ceilDiv(emitter.countThreads(), Gpu::kBlockThreads),
                  0, [&](const ProcInfo &threads, const ProcInfo &blocks) {
                    emitter.emit({blocks.id * threads.count + threads.id,
                                  blocks.count * threads.count});
                  });
}

static bool isDense(const Buffer &buffer, const Indices &extents) {
  return buffer.offset == 0 &&
         buffer.strides == Buffer::getRowMajor(extents).strides;
}

/// The dynamic sizes that a march holds positions along, from step to step.
Indices LaunchEmitter::getMarchingSides() const {
  Indices sides;
  for (const Sweep::Part &part : plan.sweep.parts)
    for (auto [axis, extent] : llvm::zip(part.axes, part.node->extents))
      if (plan.sweep.stepped.any() && axis.moves() && extent.getAtom() &&
          !llvm::is_contained(sides, extent))
        sides.push_back(extent);
  return sides;
}

/// Whether 32 bits are enough for each address.
Value LaunchEmitter::areNarrow() {
  Indices room;
  for (const Index &side : getMarchingSides())
    room.push_back(side * -1 + kNarrowSide);
  if (plan.sweep.partials)
    room.push_back(product(plan.extents) * -1 + kNarrowLimit);
  for (const Sweep::Part &part : plan.sweep.parts) {
    const Indices &extents = part.node->extents;
    for (Value value : part.node->values)
      if (const auto *found = plan.memory.find(value);
          found != plan.memory.end())
        room.push_back(isDense(found->second, extents)
                           ? product(extents) * -1 + kNarrowLimit
                           : -1);
  }
  return ib.areNonNegative(room);
}

/// Whether a tensor is too small for a wide access.
static bool isTiny(const StageGraph::Node &node) {
  return product(node.extents).getConstant().value_or(2) < 2;
}

/// Whether each tensor starts where a wide access can.
Value LaunchEmitter::areAligned() {
  Value all = arith::ConstantIntOp::create(ib, 1, 1);
  for (const Sweep::Part &part : plan.sweep.parts)
    for (Value value : part.node->values) {
      Value flat = plan.memory.lookup(value).flat, root = flat;
      while (auto view = root ? root.getDefiningOp<memref::ReinterpretCastOp>()
                              : nullptr)
        root = view.getSource();
      if (flat && !isTiny(*part.node) && !root.getDefiningOp<memref::AllocOp>())
        all =
            ib.emitAnd(all, isAligned(ib, flat, ib.emit(0), Gpu::kAccessBytes));
    }
  return all;
}

Version LaunchEmitter::getVersion(bool isNarrow, bool isAligned, bool isRare) {
  Version version{plan.memory,
                  isNarrow ? Interval{0, kNarrowLimit} : Interval{0}, isRare};
  for (const Sweep::Part &part : plan.sweep.parts)
    for (Value value : part.node->values) {
      auto *found = version.buffers.find(value);
      if (found == version.buffers.end())
        continue;
      Buffer &buffer = found->second;
      buffer.addresses = version.range;
      buffer.alignedBytes = Gpu::kAccessBytes;
      // A march doesn't test the alignment of each access, and reads whole
      // vectors around its elements. So it gets them only where that is safe.
      if (plan.sweep.stepped.any() &&
          !(isAligned && isDense(buffer, part.node->extents)))
        buffer.alignedBytes = 0;
      if (isAligned && !isTiny(*part.node))
        buffer.flat = memref::AssumeAlignmentOp::create(ib, buffer.flat,
                                                        Gpu::kAccessBytes);
    }
  return version;
}

void LaunchEmitter::emitVersions(bool needsAligned,
                                 function_ref<void(Version &)> emitLaunch) {
  Value narrow = areNarrow();
  bool isHuge = matchPattern(narrow, m_Zero());
  Value isUsual = isHuge ? arith::ConstantIntOp::create(ib, 1, 1) : narrow;
  if (needsAligned)
    isUsual = ib.emitAnd(isUsual, areAligned());
  auto emitUsual = [&] {
    // What holds within this branch must not be assumed after it.
    llvm::SaveAndRestore outside(indices);
    for (const Index &side : isHuge ? Indices() : getMarchingSides())
      indices.assumeAtMost(side, kNarrowSide);
    Version version = getVersion(!isHuge, needsAligned, /*isRare=*/false);
    emitLaunch(version);
  };
  ib.emitIf(isUsual, emitUsual, [&] {
    Version version = getVersion(matchPattern(narrow, m_One()),
                                 /*isAligned=*/false, /*isRare=*/true);
    emitLaunch(version);
  });
}

LogicalResult LaunchEmitter::emit() {
  const Sweep &sweep = plan.sweep;
  ArrayRef<kernel::PlaceAttr> places = plan.schedule.getStages();
  if (llvm::any_of(places, std::mem_fn(&kernel::PlaceAttr::getBlocks))) {
    if (failed(verifyGpuProduct(ib, plan)))
      return failure();
    // It has one wide access in thousands, which can test for itself.
    emitVersions(/*needsAligned=*/false, [&](Version &version) {
      emitGpuProduct(ib, plan, version.buffers, launcher);
    });
    return success();
  }

  if (sweep.stepped.any() || sweep.partials) {
    FailureOr<MarchEmitter> march = MarchEmitter::create(ib, plan, launcher);
    if (failed(march))
      return failure();
    emitVersions(march->hasLanes(), [&](Version &version) {
      march->emit(version.buffers, version.range, version.isRare);
    });
    return success();
  }

  for (auto [dim, size] : llvm::enumerate(plan.schedule.getTile()))
    tileSize.push_back(sweep.moving[dim] ? size : plan.extents[dim]);
  shared = SharedMemory::plan(sweep, tileSize, Gpu::kAccessBytes);
  if (!shared || shared->bytes > Gpu::kMaxSharedBytes)
    return emitError(ib.getLoc(), "on a GPU, a sweep without steps reads none ")
           << "of its stages in memory, and keeps the others in "
           << Gpu::kMaxSharedBytes << " bytes";
  bool hasLanes = llvm::any_of(places, [](kernel::PlaceAttr place) {
    return !place.getVectors().empty() &&
           place.getVectors().back().getLanes() > 1;
  });
  emitVersions(hasLanes, [&](Version &version) {
    if (places.size() > 1 || sweep.moving.any())
      return emitTiles(version);
    emitFlat(version);
  });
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
    SymbolTable functions(container);
    auto emit = [&](IndexBuilder &ib, const SweepPlan &plan) {
      llvm::SaveAndRestore narrow(ib.prefersNarrow, true);
      return LaunchEmitter(ib, plan, functions).emit();
    };
    if (failed(emitKernels(module, /*isOnDevice=*/true, emit)))
      signalPassFailure();
  }
};
} // namespace
