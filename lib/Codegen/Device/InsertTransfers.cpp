//===- InsertTransfers.cpp - Move data between host and device ------------===//

#include "Codegen/Device/Placement.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_INSERTTRANSFERSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static bool writes(Operation *op, Value memref) {
  return op
      ->walk([&](Operation *nested) {
        return hasEffect<MemoryEffects::Write>(nested, memref)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` is a loop of the host's that does better with whole copies of
/// its buffers than by waiting for the device at each element.
static bool isLongScalarLoop(Operation *op) {
  constexpr uint64_t kFewIterations = 16;
  if (!isa<scf::ForOp>(op))
    return false;
  bool isLong = false;
  WalkResult walk = op->walk([&](Operation *nested) {
    if (auto loop = dyn_cast<scf::ForOp>(nested)) {
      std::optional<APInt> tripCount = loop.getStaticTripCount();
      isLong |= !tripCount || tripCount->ugt(kFewIterations) || nested != op;
    }
    return isa<memref::DimOp, memref::LoadOp, memref::StoreOp>(nested) ||
                   llvm::none_of(
                       llvm::concat<Value>(nested->getOperands(),
                                           nested->getResults()),
                       [](Value v) { return isa<BaseMemRefType>(v.getType()); })
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  if (!isLong || walk.wasInterrupted())
    return false;
  SmallVector<Value> used = getUsedMemory(op);
  return llvm::none_of(used, [&](Value memref) {
    return writes(op, memref) && llvm::count_if(used, [&](Value other) {
                                   return getRoot(other) == getRoot(memref);
                                 }) > 1;
  });
}

namespace {
class TransferInserter {
public:
  TransferInserter(func::FuncOp function, bool keepsConstants)
      : keepsConstants(keepsConstants), placement(function),
        builder(function.getContext()), b(builder, function.getLoc()) {}

  void run(func::FuncOp function);

private:
  /// Brings all that `op` uses to its side, and back what it writes.
  void mirrorOperands(Operation *op, bool toDevice);
  void mirror(Operation *op, Value memref, bool toDevice);
  /// Repeats a view of a constant on the device's copy of it.
  Value viewOnDevice(Value memref);
  Value allocate(Size count, Type element, bool onDevice);

  bool keepsConstants;
  Placement placement;
  OpBuilder builder;
  TensorBuilder b;
};
} // namespace

Value TransferInserter::allocate(Size count, Type element, bool onDevice) {
  auto type = MemRefType::get(ShapedType::kDynamic, element);
  auto alloc = b.create<memref::AllocOp>(type, b.getValue(count));
  if (onDevice)
    alloc->setAttr(kDeviceAttr, builder.getUnitAttr());
  return alloc;
}

Value TransferInserter::viewOnDevice(Value memref) {
  Operation *op = memref.getDefiningOp();
  IRMapping sources;
  if (auto view = dyn_cast<ViewLikeOpInterface>(op))
    sources.map(view.getViewSource(), viewOnDevice(view.getViewSource()));
  Operation *copy = builder.clone(*op, sources);
  if (isa<memref::GetGlobalOp>(copy))
    copy->setAttr(kDeviceAttr, builder.getUnitAttr());
  return sources.lookup(memref);
}

void TransferInserter::mirror(Operation *op, Value memref, bool toDevice) {
  builder.setInsertionPoint(op);
  auto isInside = [&](OpOperand &use) {
    return op->isAncestor(use.getOwner());
  };
  if (keepsConstants && getRoot(memref).getDefiningOp<memref::GetGlobalOp>())
    return memref.replaceUsesWithIf(viewOnDevice(memref), isInside);
  auto type = cast<MemRefType>(memref.getType());
  auto parts = b.create<memref::ExtractStridedMetadataOp>(memref);
  SmallVector<OpFoldResult> sizes = parts.getConstifiedMixedSizes(),
                            strides = parts.getConstifiedMixedStrides();
  // The copy keeps the view's layout, and fills [first, end) of it.
  Size first = b.get(parts.getConstifiedMixedOffset()), end = first + 1;
  Size isEmpty = false;
  for (auto [size, stride] : llvm::zip_equal(b.get(sizes), b.get(strides))) {
    first = first + min((size - 1) * stride, 0);
    end = end + max((size - 1) * stride, 0);
    isEmpty = isEmpty | (size == 0);
  }
  Value count = b.getValue(select(isEmpty, 0, end - first));
  Value copy =
      allocate(select(isEmpty, 0, end), type.getElementType(), toDevice);
  Value start = b.getValue(first);
  b.create<rt::TransferOp>(parts.getBaseBuffer(), start, copy, start, count,
                           toDevice);
  Value view = b.create<memref::ReinterpretCastOp>(
      type, copy, parts.getConstifiedMixedOffset(), sizes, strides);
  memref.replaceUsesWithIf(view, isInside);

  builder.setInsertionPointAfter(op);
  if (writes(op, view))
    b.create<rt::TransferOp>(copy, start, parts.getBaseBuffer(), start, count,
                             !toDevice);
  auto dealloc = b.create<memref::DeallocOp>(copy);
  if (toDevice)
    dealloc->setAttr(kDeviceAttr, builder.getUnitAttr());
}

void TransferInserter::mirrorOperands(Operation *op, bool toDevice) {
  for (Value memref : getUsedMemory(op))
    if (placement.isOnHost(memref) == toDevice)
      mirror(op, memref, toDevice);
}

/// Moves the one element that a load or a store of the host's touches.
template <typename Op>
static void transferElement(TensorBuilder &b, Op op, Value cell) {
  constexpr bool kIsStore = std::is_same_v<Op, memref::StoreOp>;
  auto parts = b.create<memref::ExtractStridedMetadataOp>(op.getMemRef());
  Size offset = b.get(parts.getOffset());
  for (auto [index, stride] :
       llvm::zip_equal(op.getIndices(), parts.getStrides()))
    offset = offset + b.get(index) * b.get(stride);
  Value at = b.getValue(offset), zero = b.getValue(0), one = b.getValue(1);
  op.getMemrefMutable().set(cell);
  op.getIndicesMutable().assign(zero);
  if (!kIsStore)
    b.create<rt::TransferOp>(parts.getBaseBuffer(), at, cell, zero, one, false);
  b.builder.setInsertionPointAfter(op);
  if (kIsStore)
    b.create<rt::TransferOp>(cell, zero, parts.getBaseBuffer(), at, one, true);
  b.create<memref::DeallocOp>(cell);
}

void TransferInserter::run(func::FuncOp function) {
  SmallVector<Operation *> ops;
  DenseSet<Operation *> scalarLoops;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    if (isLongScalarLoop(op))
      scalarLoops.insert(op);
    return isa<linalg::LinalgOp>(op) || scalarLoops.contains(op)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    b.moveTo(op->getLoc(), "");
    TypeSwitch<Operation *>(op)
        .Case<memref::AllocOp, memref::DeallocOp>([&](auto memoryOp) {
          if (!placement.isOnHost(memoryOp.getMemref()))
            op->setAttr(kDeviceAttr, builder.getUnitAttr());
        })
        .Case<memref::LoadOp, memref::StoreOp>([&](auto access) {
          Type element = access.getMemRefType().getElementType();
          if (!placement.isOnHost(access.getMemRef()))
            transferElement(b, access,
                            allocate(1, element, /*onDevice=*/false));
        })
        .Case([&](scf::ForOp) {
          if (scalarLoops.contains(op))
            mirrorOperands(op, /*toDevice=*/false);
        })
        .Case<memref::CopyOp, linalg::LinalgOp>([&](auto) {
          bool runsOnDevice = placement.runsOnDevice(op);
          if (!runsOnDevice)
            op->removeAttr(kGatherAttr);
          else if (auto copy = dyn_cast<memref::CopyOp>(op))
            op = convertToGather(copy);
          mirrorOperands(op, runsOnDevice);
        });
  }
}

namespace {
struct InsertTransfers final
    : vox::impl::InsertTransfersPassBase<InsertTransfers> {
  using Base::Base;

  void runOnOperation() override {
    TransferInserter(getOperation(), keepsConstants).run(getOperation());
  }
};

} // namespace
