//===- Schedule.cpp - Kernels as loops over tiles -------------------------===//

#include "Codegen/CPU/NestEmitter.h"
#include "Codegen/CPU/ResultWriter.h"
#include "Codegen/CPU/Threads.h"
#include "Codegen/CPU/Tiling.h"
#include "Codegen/LLVM/Machine.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SCHEDULECPUPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// A kernel that moves more than this would flush the cache anyway.
static constexpr int64_t kStreamingBytes = 24 << 20;

/// Whether a kernel only fills a table for another, such as a pool's divisors.
static bool fillsTable(const Kernel &kernel) {
  Nest &root = kernel.getRoot();
  return root.dims.size() == 1 && root.accesses.empty() && root.loops.empty() &&
         llvm::any_of(root.getResult().getUsers(),
                      llvm::IsaPred<memref::DeallocOp>);
}

/// A dynamic size takes several versions of each stage. More stages than one
/// pool has would then take seconds to compile.
static Effort chooseEffort(const Kernel &kernel) {
  constexpr size_t kMaxStages = 4;
  Nest &root = kernel.getRoot();
  if (root.op->hasAttr(kRareAttr))
    return Effort::Least;
  return (kernel.stages.size() > kMaxStages || fillsTable(kernel)) &&
                 !cast<ShapedType>(root.getResult().getType()).hasStaticShape()
             ? Effort::Moderate
             : Effort::Full;
}

namespace {
class KernelEmitter {
public:
  KernelEmitter(IndexBuilder &b, const Kernel &kernel,
                const MachineTraits &machine)
      : b(b), indices(b.indices), kernel(kernel), machine(machine),
        effort(chooseEffort(kernel)), extents(kernel.getRoot().getExtents()) {}

  void emit(SymbolTable &symbols, bool useThreads, double costPerElement);

private:
  void viewMemory();
  void viewStages(ArrayRef<Box> boxes, const Index &worker);
  void emitShare(const Share &share);
  void emitTile(const Indices &position, const Index &worker, Value isFirst);

  IndexBuilder &b;
  IndexContext &indices;
  const Kernel &kernel;
  const MachineTraits &machine;
  Effort effort;
  Indices extents;
  Tiling tiling;
  Indices tileCounts;
  Buffers buffers;
  /// For each stage, the memory of all workers and the elements of each.
  SmallVector<std::pair<Value, Index>, 0> scratch;
  std::optional<ResultWriter> writer;
};
} // namespace

void KernelEmitter::viewMemory() {
  buffers = viewInputs(b, kernel);
  auto getBytes = [&](Value memref) {
    return product(getExtents(indices, memref)) * getElementSize(memref);
  };
  Index bytesRead;
  for (Value memref : llvm::make_first_range(buffers))
    bytesRead = bytesRead + getBytes(memref);

  // The hardware keeps up with a copy, but not with reads that come in bursts.
  Value result = kernel.getRoot().getResult();
  Index written = getBytes(result);
  bool readsInBursts =
      kernel.stages.size() > 1 ||
      indices.estimate(bytesRead) > 2 * indices.estimate(written);
  for (auto &[memref, input] : buffers)
    input.isPrefetched =
        readsInBursts && indices.estimate(getBytes(memref)) > kCachedBytes;

  Buffer buffer = Buffer::get(b, result);
  Value isStreamed = b.areNonNegative(bytesRead + written - kStreamingBytes);
  if (machine.canStream && effort != Effort::Least && !fillsTable(kernel) &&
      !isZeroInteger(isStreamed))
    buffer.isStreamed = isStreamed;
  buffers.try_emplace(result, buffer);
}

void KernelEmitter::emit(SymbolTable &symbols, bool useThreads,
                         double costPerElement) {
  viewMemory();
  Index workers = useThreads && !fillsTable(kernel)
                      ? countWorkers(b, product(extents), costPerElement)
                      : 1;
  tiling = planTiling(b, kernel, extents, workers);
  for (auto [extent, size] : llvm::zip_equal(extents, tiling.size)) {
    tileCounts.push_back(extent == size ? 1
                                        : b.pin(indices.ceilDiv(extent, size)));
    indices.assumeAtLeast(tileCounts.back(), 1);
  }
  workers = b.min(workers, product(tileCounts));

  for (auto [stage, shape, ring] : llvm::drop_begin(
           llvm::zip_equal(kernel.stages, tiling.buffers, tiling.rings))) {
    // A ring may start up to a cache line later.
    Index size = Buffer::getStageSize(shape, ring) + kStageSlack +
                 (ring ? kCacheLine : 0);
    Index share = b.pin(indices.ceilDiv(size, kCacheLine)) * kCacheLine;
    auto type = MemRefType::get(ShapedType::kDynamic,
                                getElementTypeOrSelf(stage.nest->getResult()));
    scratch.emplace_back(
        memref::AllocOp::create(b, type, b.emit(share * workers),
                                b.getI64IntegerAttr(kCacheLine)),
        share);
  }
  Box first{Indices(extents.size()), tiling.size};
  viewStages(kernel.getBoxes(first), 0);
  Job job{kernel.getRoot(), first, buffers, machine, effort};
  writer.emplace(b, job, getPieceBytes(b, job, tiling.order), workers);

  emitWorkers(b, symbols, workers, b.pin(product(tileCounts)),
              [&](const Share &share) {
                emitShare(share);
                writer->emitFence();
              });
  writer->emitDealloc();
  for (Value memory : llvm::make_first_range(scratch))
    memref::DeallocOp::create(b, memory);
}

void KernelEmitter::viewStages(ArrayRef<Box> boxes, const Index &worker) {
  for (size_t i : llvm::seq<size_t>(1, boxes.size())) {
    const Stage &stage = kernel.stages[i];
    const std::optional<Ring> &ring = tiling.rings[i];
    auto [memory, share] = scratch[i - 1];
    Buffer buffer = Buffer::getStage(memory, worker * share, tiling.buffers[i],
                                     boxes[i].low, ring);
    if (ring) {
      // What starts on a cache line is the part of each row that is computed.
      Index skipped;
      for (size_t dim : llvm::seq<size_t>(ring->dim + 1, stage.axes.size()))
        if (stage.axes[dim].mayOverrun)
          skipped =
              skipped + b.max(boxes[i].low[dim] * -1, 0) * buffer.strides[dim];
      buffer.offset = buffer.offset +
                      b.pin(indices.mod(skipped * -1, getLineElements(memory)));
    }
    buffers.insert_or_assign(stage.nest->getResult(), buffer);
  }
}

/// Takes a stretch of the tiles as lines along one dimension.
void KernelEmitter::emitShare(const Share &share) {
  const Index &worker = share.worker, &begin = share.begin, &end = share.end;
  SmallVector<unsigned> dims = llvm::filter_to_vector(
      tiling.order, [&](unsigned dim) { return tileCounts[dim] != 1; });
  if (tiling.sliding && llvm::is_contained(dims, *tiling.sliding)) {
    llvm::erase(dims, *tiling.sliding);
    dims.push_back(*tiling.sliding);
  }
  Indices position(extents.size());
  if (dims.empty())
    return emitTile(position, worker, b.areNonNegative({}));
  unsigned along = dims.pop_back_val();
  Indices counts = llvm::map_to_vector<0>(
      dims, [&](unsigned dim) { return tileCounts[dim]; });
  const Index &length = tileCounts[along];

  Index firstLine = indices.floorDiv(begin, length);
  b.emitLoop(
      firstLine, indices.ceilDiv(end, length), 1, [&](const Index &line) {
        for (auto [dim, index] :
             llvm::zip_equal(dims, indices.delinearize(line, counts))) {
          position[dim] = b.pin(index);
          indices.assumeAtLeast(position[dim], 0);
        }
        // A ring still holds the rows of the tile before.
        Index first = b.max(share.start - line * length, 0);
        b.emitLoop(b.max(begin - line * length, 0),
                   b.min(end - line * length, length), 1, [&](const Index &i) {
                     position[along] = i;
                     emitTile(position, worker,
                              b.areNonNegative(
                                  along == tiling.sliding ? first - i : 0));
                   });
      });
}

void KernelEmitter::emitTile(const Indices &position, const Index &worker,
                             Value isFirst) {
  Box tile;
  for (auto [index, size, extent] :
       llvm::zip_equal(position, tiling.size, extents)) {
    tile.low.push_back(index * size);
    bool isFull = size == extent || indices.mod(extent, size) == 0;
    tile.size.push_back(isFull ? size : b.min(size, extent - tile.low.back()));
    indices.assumeAtLeast(tile.size.back(), 1);
  }

  SmallVector<Box, 0> boxes = kernel.getBoxes(tile);
  viewStages(boxes, worker);
  for (size_t i : llvm::reverse(llvm::seq<size_t>(1, boxes.size()))) {
    const Stage &stage = kernel.stages[i];
    const std::optional<Ring> &ring = tiling.rings[i];
    Box &box = boxes[i];
    for (auto [dim, low, size] : llvm::enumerate(box.low, box.size)) {
      Index end = low + size;
      if (ring && ring->dim == dim)
        low = low + b.select(isFirst, 0, ring->overlap);
      if (stage.axes[dim].mayOverrun) {
        low = b.max(low, 0);
        end = b.min(end, stage.nest->dims[dim].extent);
      }
      size = end - low;
    }
    emitNest(b, {*stage.nest, box, buffers, machine, effort},
             llvm::to_vector(llvm::seq<unsigned>(box.size.size())));
  }
  writer->emitTile(tile, worker, [&](const Buffer &target) {
    buffers.insert_or_assign(kernel.getRoot().getResult(), target);
    emitNest(b, {kernel.getRoot(), tile, buffers, machine, effort},
             tiling.order);
  });
}

namespace {
struct ScheduleCpu final : vox::impl::ScheduleCpuPassBase<ScheduleCpu> {
  using Base::Base;

  void runOnOperation() override {
    auto machine = createMachine(triple, cpu);
    if (!machine) {
      emitError(getOperation().getLoc(), toString(machine.takeError()));
      return signalPassFailure();
    }
    MachineTraits traits = getTraits(**machine);
    SymbolTable symbols(getOperation());
    Scheduler{estimateKernel,
              [&](IndexBuilder &b, const Kernel &kernel,
                  const KernelEstimate &estimate) {
                KernelEmitter(b, kernel, traits)
                    .emit(symbols, useThreads, estimate.costPerElement);
              },
              explain, "scratch per thread"}
        .run(getOperation());
  }
};
} // namespace
