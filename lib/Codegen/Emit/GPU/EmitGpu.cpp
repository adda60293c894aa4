//===- EmitGpu.cpp - Sweeps as grids of threads ---------------------------===//
//
// A sweep with steps is a march, and a product has a kernel of its own. Of the
// others, a single stage with no tiles is one flat range of items. Otherwise
// each block takes a tile, and computes the stages into shared memory first.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/GPU/MarchEmitter.h"
#include "Codegen/Emit/GPU/ProductKernel.h"
#include "Codegen/Emit/GPU/TeamEmitter.h"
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
  LaunchEmitter(IndexBuilder &b, const SweepJob &job, SymbolTable &kernels)
      : b(b), indices(b.indices), job(job), launcher(b, kernels) {}

  LogicalResult emit();

private:
  Indices getMarchingSides() const;
  Value areNarrow();
  Value areAligned();
  Version getVersion(bool isNarrow, bool isAligned, bool isRare);
  /// Emits the usual kernel, and another for tensors that it can't take.
  void emitVersions(bool needsAligned,
                    function_ref<void(Version &)> emitKernel);
  void emitFlat(Version &version);
  void emitTiles(Version &version);
  void emitTile(const Box &tile, const Team &threads, Version &version);

  IndexBuilder &b;
  IndexContext &indices;
  const SweepJob &job;
  Launcher launcher;
  Indices tileSize;
  std::optional<SharedMemory> shared;
};
} // namespace

/// Small tensors that aren't aligned have no use for a second set of vectors.
static bool isScalar(const Version &version) {
  return version.isRare && version.range.high == kNarrowLimit;
}

void LaunchEmitter::emitTile(const Box &tile, const Team &threads,
                             Version &version) {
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
      Buffer buffer = viewSharedMemory(b, shared->offsets.at(result),
                                       *product(box.size).getConstant(),
                                       getElementTypeOrSelf(result));
      buffer.strides = Buffer::getRowMajor(box.size).strides;
      buffer.offset = buffer.getAddress(indices, box.low) * -1;
      version.buffers.try_emplace(result, buffer);
    }
    Job stage{*part.node->nest, box, version.buffers};
    TeamEmitter(b, stage, place, /*isWhole=*/false, version.range,
                isScalar(version))
        .emit(threads);
    // After the last too: the block's next tile overwrites the stages.
    gpu::BarrierOp::create(b);
  }
}

void LaunchEmitter::emitTiles(Version &version) {
  Interval range = version.range;
  Indices counts;
  for (auto [extent, size] : llvm::zip_equal(job.extents, tileSize))
    counts.push_back(b.pin(indices.ceilDiv(extent, size), {1, range.high}));
  Index tiles = b.pin(product(counts));
  launcher.launch(
      tiles, shared->bytes, [&](const Team &threads, const Team &blocks) {
        emitShare(b, blocks, tiles, range, [&](const Index &number) {
          Box tile{indices.delinearize(number, counts), tileSize};
          for (auto [low, size] : llvm::zip_equal(tile.low, tile.size))
            low = b.pin(low, range) * size;
          emitTile(tile, threads, version);
        });
      });
}

void LaunchEmitter::emitFlat(Version &version) {
  Job whole{*job.sweep.getLast().node->nest,
            {Indices(job.extents.size()), job.extents},
            version.buffers};
  TeamEmitter team(b, whole, job.schedule.getStages().front(),
                   /*isWhole=*/true, version.range, isScalar(version));
  launcher.launch(indices.ceilDiv(team.countThreads(), Gpu::kBlockThreads), 0,
                  [&](const Team &threads, const Team &blocks) {
                    team.emit({blocks.member * threads.size + threads.member,
                               blocks.size * threads.size});
                  });
}

static bool isDense(const Buffer &buffer, const Indices &extents) {
  return buffer.offset == 0 &&
         buffer.strides == Buffer::getRowMajor(extents).strides;
}

/// The dynamic sizes that a march holds positions along, from step to step.
Indices LaunchEmitter::getMarchingSides() const {
  Indices sides;
  for (const Sweep::Part &part : job.sweep.parts)
    for (auto [axis, extent] : llvm::zip(part.axes, part.node->extents))
      if (job.sweep.stepped.any() && axis.moves() && extent.getAtom() &&
          !llvm::is_contained(sides, extent))
        sides.push_back(extent);
  return sides;
}

/// Whether 32 bits are enough for each address.
Value LaunchEmitter::areNarrow() {
  Indices room;
  for (const Index &side : getMarchingSides())
    room.push_back(side * -1 + kNarrowSide);
  if (job.sweep.partials)
    room.push_back(product(job.extents) * -1 + kNarrowLimit);
  for (const Sweep::Part &part : job.sweep.parts) {
    const Indices &extents = part.node->extents;
    for (Value value : part.node->values)
      if (const auto *found = job.memory.find(value); found != job.memory.end())
        room.push_back(isDense(found->second, extents)
                           ? product(extents) * -1 + kNarrowLimit
                           : -1);
  }
  return b.areNonNegative(room);
}

/// Whether a tensor is too small for a wide access.
static bool isTiny(const StageGraph::Node &node) {
  return product(node.extents).getConstant().value_or(2) < 2;
}

/// Whether each tensor starts where a wide access can.
Value LaunchEmitter::areAligned() {
  Value all = arith::ConstantIntOp::create(b, 1, 1);
  for (const Sweep::Part &part : job.sweep.parts)
    for (Value value : part.node->values) {
      Value flat = job.memory.lookup(value).flat, root = flat;
      while (auto view = root ? root.getDefiningOp<memref::ReinterpretCastOp>()
                              : nullptr)
        root = view.getSource();
      if (flat && !isTiny(*part.node) && !root.getDefiningOp<memref::AllocOp>())
        all = b.both(all, isAligned(b, flat, b.emit(0), Gpu::kAccessBytes));
    }
  return all;
}

Version LaunchEmitter::getVersion(bool isNarrow, bool isAligned, bool isRare) {
  Version version{job.memory,
                  isNarrow ? Interval{0, kNarrowLimit} : Interval{0}, isRare};
  for (const Sweep::Part &part : job.sweep.parts)
    for (Value value : part.node->values) {
      auto *found = version.buffers.find(value);
      if (found == version.buffers.end())
        continue;
      Buffer &buffer = found->second;
      buffer.addresses = version.range;
      buffer.alignedBytes = Gpu::kAccessBytes;
      // A march tests no access, and reads whole chunks around its elements.
      if (job.sweep.stepped.any() &&
          !(isAligned && isDense(buffer, part.node->extents)))
        buffer.alignedBytes = 0;
      if (isAligned && !isTiny(*part.node))
        buffer.flat = memref::AssumeAlignmentOp::create(b, buffer.flat,
                                                        Gpu::kAccessBytes);
    }
  return version;
}

void LaunchEmitter::emitVersions(bool needsAligned,
                                 function_ref<void(Version &)> emitKernel) {
  Value narrow = areNarrow();
  bool isHuge = matchPattern(narrow, m_Zero());
  Value isUsual = isHuge ? arith::ConstantIntOp::create(b, 1, 1) : narrow;
  if (needsAligned)
    isUsual = b.both(isUsual, areAligned());
  auto emitUsual = [&] {
    // What holds within this branch must not be assumed after it.
    llvm::SaveAndRestore outside(indices);
    for (const Index &side : isHuge ? Indices() : getMarchingSides())
      indices.assumeAtMost(side, kNarrowSide);
    Version version = getVersion(!isHuge, needsAligned, /*isRare=*/false);
    emitKernel(version);
  };
  b.emitIf(isUsual, emitUsual, [&] {
    Version version = getVersion(matchPattern(narrow, m_One()),
                                 /*isAligned=*/false, /*isRare=*/true);
    emitKernel(version);
  });
}

LogicalResult LaunchEmitter::emit() {
  const Sweep &sweep = job.sweep;
  ArrayRef<kernel::PlaceAttr> places = job.schedule.getStages();
  if (llvm::any_of(places, std::mem_fn(&kernel::PlaceAttr::getBlocks))) {
    if (failed(verifyProductKernel(b, job)))
      return failure();
    // It has one wide access in thousands, which can test for itself.
    emitVersions(/*needsAligned=*/false, [&](Version &version) {
      emitProductKernel(b, job, version.buffers, launcher);
    });
    return success();
  }

  if (sweep.stepped.any() || sweep.partials) {
    FailureOr<MarchEmitter> march = MarchEmitter::create(b, job, launcher);
    if (failed(march))
      return failure();
    emitVersions(march->hasLanes(), [&](Version &version) {
      march->emit(version.buffers, version.range, version.isRare);
    });
    return success();
  }

  for (auto [dim, size] : llvm::enumerate(job.schedule.getTile()))
    tileSize.push_back(sweep.moving[dim] ? size : job.extents[dim]);
  shared = SharedMemory::plan(sweep, tileSize, Gpu::kAccessBytes);
  if (!shared || shared->bytes > Gpu::kMaxSharedBytes)
    return emitError(b.getLoc(), "on a GPU, a sweep without steps reads none ")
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
