//===- DecomposeOps.cpp - Upstream ops in terms of simpler ones -----------===//
//
// Upstream's softmax, pack, unpack, gather and scatter have no lowering that
// takes all their forms. Each is rebuilt here from linalg.generic ops and
// loops, with checks of its sizes and indices.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Upstream/DecomposeOps.h"
#include "Conversion/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_DECOMPOSEOPSPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Upstream's decomposition sums in the element type, which for f16 stops
/// growing at 2048.
static FailureOr<Value> decompose(TensorBuilder &b, linalg::SoftmaxOp op) {
  Type type = op.getInputOperandType().getElementType();
  if (!isa<FloatType>(type) ||
      type != op.getOutputOperandType().getElementType())
    return b.fail("needs an input and an output of one float type");
  Shape shape = b.getShape(op.getInput()), rows = shape;
  if (failed(
          b.requireSameSizes("the output", shape, b.getShape(op.getOutput()))))
    return failure();
  auto axis = static_cast<int64_t>(op.getDimension());
  Size length = std::exchange(rows[axis], 1);
  Type wide = type.isF64() ? type : b.builder.getF32Type();
  Type sumType = getSumType(wide, length);

  auto read = [&](Value tensor, ArrayRef<Size> position, Size along) {
    Shape moved(position);
    moved[axis] = along;
    return b.convert(b.extract(tensor, moved), wide);
  };
  Value peaks = b.generate(rows, wide, [&](ArrayRef<Size> at) {
    Value lowest =
        b.create<arith::ConstantOp>(b.builder.getFloatAttr(wide, -INFINITY));
    return b.fold(length, lowest, [&](Value peak, Size i) -> Value {
      return b.create<arith::MaximumFOp>(peak, read(op.getInput(), at, i));
    });
  });
  auto getWeight = [&](ArrayRef<Size> at, Size i) -> Value {
    Value x = read(op.getInput(), at, i);
    return b.create<math::ExpOp>(
        b.create<arith::SubFOp>(x, read(peaks, at, 0)));
  };
  Value totals = b.generate(rows, sumType, [&](ArrayRef<Size> at) {
    return b.fold(length, b.zero(sumType), [&](Value sum, Size i) -> Value {
      return b.create<arith::AddFOp>(sum, b.convert(getWeight(at, i), sumType));
    });
  });
  return b.generate(shape, type, [&](ArrayRef<Size> at) {
    Value weight = getWeight(at, at[axis]);
    return b.convert(b.create<arith::DivFOp>(weight, read(totals, at, 0)),
                     type);
  });
}

namespace {
/// How linalg.pack and linalg.unpack relate a plain tensor to its tiles.
/// Upstream's decompositions take only static tiles.
struct Packing {
  template <typename Op>
  Packing(TensorBuilder &b, Op op, Value plain)
      : shape(b.getShape(plain)), tiles(b.get(op.getMixedTiles())),
        tiledDims(op.getInnerDimsPos()), order(op.getOuterDimsPerm()) {
    if (order.empty())
      llvm::append_range(order, llvm::seq<int64_t>(shape.size()));
  }

  LogicalResult check(TensorBuilder &b, Value packed, bool mayPad) const {
    Shape counts = shape;
    for (auto [dim, tile] : llvm::zip_equal(tiledDims, tiles)) {
      if (failed(b.require(
              (0 < tile) & (tile <= kMaxElements),
              "a tile's size must lie between 1 and 2^56, but is {}", tile)) ||
          failed(b.require(Size(mayPad) | (shape[dim] % tile == 0),
                           "needs a padding value, since tiles of {} don't "
                           "fill a size of {}",
                           {tile, shape[dim]})))
        return failure();
      counts[dim] = ceilDiv(shape[dim], tile);
    }
    applyPermutationToVector(counts, order);
    llvm::append_range(counts, tiles);
    return b.requireSameSizes("the tiles", counts, b.getShape(packed));
  }

  Shape shape, tiles;
  SmallVector<int64_t, 5> tiledDims, order;
};
} // namespace

static FailureOr<Value> decompose(TensorBuilder &b, linalg::PackOp op) {
  Packing packing(b, op, op.getSource());
  Value padding = op.getPaddingValue();
  if (failed(packing.check(b, op.getDest(), /*mayPad=*/padding != nullptr)))
    return failure();
  Type type = getElementTypeOrSelf(op.getSource());
  return b.generate(b.getShape(op.getDest()), type, [&](ArrayRef<Size> at) {
    size_t rank = packing.shape.size();
    Shape position(at.take_front(rank));
    applyPermutationToVector(position, invertPermutationVector(packing.order));
    Size isInside = true;
    for (auto [dim, tile, offset] : llvm::zip_equal(
             packing.tiledDims, packing.tiles, at.drop_front(rank))) {
      position[dim] = position[dim] * tile + offset;
      if (padding)
        isInside = isInside & (position[dim] < packing.shape[dim]);
    }
    return b.guard(
        isInside, [&] { return b.extract(op.getSource(), position); }, padding);
  });
}

static FailureOr<Value> decompose(TensorBuilder &b, linalg::UnPackOp op) {
  Packing packing(b, op, op.getDest());
  if (failed(packing.check(b, op.getSource(), /*mayPad=*/true)))
    return failure();
  Type type = getElementTypeOrSelf(op.getSource());
  return b.generate(packing.shape, type, [&](ArrayRef<Size> at) {
    Shape position(at), offsets;
    for (auto [dim, tile] : llvm::zip_equal(packing.tiledDims, packing.tiles))
      std::tie(position[dim], offsets.emplace_back()) =
          b.divideUnsigned(at[dim], tile);
    applyPermutationToVector(position, packing.order);
    llvm::append_range(position, offsets);
    return b.extract(op.getSource(), position);
  });
}

namespace {
/// How tensor.gather and tensor.scatter relate a whole tensor to the slices
/// that coordinates pick from it.
class Picking {
public:
  Picking(TensorBuilder &b, Value whole, Value coordinates,
          ArrayRef<int64_t> dims, RankedTensorType slices)
      : b(b), extents(b.getShape(whole)), batch(b.getShape(coordinates)),
        coordinates(coordinates), dims(dims) {
    batch.pop_back();
    keepsDims =
        slices.getRank() == static_cast<int64_t>(batch.size() + extents.size());
  }

  Shape getSlicesShape() const {
    Shape shape = batch;
    for (auto [dim, extent] : llvm::enumerate(extents))
      if (!llvm::is_contained(dims, dim))
        shape.push_back(extent);
      else if (keepsDims)
        shape.push_back(1);
    return shape;
  }

  /// Where the element at `at` of the slices lies in the whole.
  Shape getPosition(ArrayRef<Size> at) const {
    ArrayRef<Size> pick = at.take_front(batch.size());
    at = at.drop_front(batch.size());
    Shape position;
    for (int64_t dim : llvm::seq<int64_t>(extents.size())) {
      const int64_t *found = llvm::find(dims, dim);
      position.push_back(found == dims.end()
                             ? at.front()
                             : getCoordinate(pick, found - dims.begin()));
      if (found == dims.end() || keepsDims)
        at = at.drop_front();
    }
    return position;
  }

  LogicalResult checkCoordinates() const {
    for (auto [i, dim] : llvm::enumerate(dims)) {
      auto which = static_cast<int64_t>(i);
      Size extent = extents[dim];
      auto isInside = [&](Size x) { return (0 <= x) & (x < extent); };
      // The last coordinate that is outside, or else 0.
      Value stray = b.generate({}, b.builder.getIndexType(), [&](auto) {
        return b
            .foldPositions(batch, b.getValue(0),
                           [&](ValueRange last, ArrayRef<Size> pick) {
                             Size x = getCoordinate(pick, which);
                             return b.getValues(
                                 select(isInside(x), b.get(last.front()), x));
                           })
            .front();
      });
      Size found = b.get(b.extract(stray, {}));
      if (failed(b.require(isInside(found) | (product(batch) == 0),
                           "coordinate " + Twine(i) +
                               " must lie inside a dimension of size {}, but "
                               "is {}",
                           {extent, found})))
        return failure();
    }
    return success();
  }

private:
  Size getCoordinate(ArrayRef<Size> pick, int64_t which) const {
    Shape position(pick);
    position.push_back(which);
    return b.toSize(b.extract(coordinates, position));
  }

  TensorBuilder &b;
  Shape extents, batch;
  Value coordinates;
  ArrayRef<int64_t> dims;
  bool keepsDims;
};
} // namespace

static FailureOr<Value> decompose(TensorBuilder &b, tensor::GatherOp op) {
  Picking picking(b, op.getSource(), op.getIndices(), op.getGatherDims(),
                  op.getType());
  if (failed(picking.checkCoordinates()))
    return failure();
  return b.generate(picking.getSlicesShape(), op.getType().getElementType(),
                    [&](ArrayRef<Size> at) {
                      return b.extract(op.getSource(), picking.getPosition(at));
                    });
}

static FailureOr<Value> decompose(TensorBuilder &b, tensor::ScatterOp op) {
  Picking picking(b, op.getDest(), op.getIndices(), op.getScatterDims(),
                  op.getSourceType());
  Shape shape = picking.getSlicesShape();
  if (failed(b.requireSameSizes("the source", shape,
                                b.getShape(op.getSource()))) ||
      failed(picking.checkCoordinates()))
    return failure();
  auto write = [&](ValueRange dest, ArrayRef<Size> at) -> SmallVector<Value> {
    return {b.insert(b.extract(op.getSource(), at), dest.front(),
                     picking.getPosition(at))};
  };
  return b.foldPositions(shape, op.getDest(), write).front();
}

/// Resources and sparse constants have no folders, and only some a lowering.
static FailureOr<Value> decompose(TensorBuilder &b, arith::ConstantOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  DenseElementsAttr dense;
  if (auto sparse = dyn_cast<SparseElementsAttr>(op.getValue())) {
    dense = DenseElementsAttr::get(
        type, llvm::to_vector(sparse.getValues<Attribute>()));
  } else if (auto resource =
                 dyn_cast<DenseResourceElementsAttr>(op.getValue())) {
    if (!resource.getRawHandle().getBlob())
      return b.fail("needs the resource '" + resource.getRawHandle().getKey() +
                    "', whose data the file doesn't hold");
    ArrayRef<char> bytes = resource.getData();
    Type element = type.getElementType();
    if (isa<StringType>(element))
      return b.fail("can't take strings from a resource");
    int64_t expected = type.getNumElements() *
                       (element.isIndex() ? 8 : getElementBytes(element));
    if (failed(b.require(expected == static_cast<int64_t>(bytes.size()),
                         "needs a resource of {} bytes, but it has {}",
                         {expected, static_cast<int64_t>(bytes.size())})))
      return failure();
    dense = getElementsFromBytes(type, {bytes.data(), bytes.size()});
  }
  return dense ? b.create<arith::ConstantOp>(dense) : Value();
}

FailureOr<Value> vox::decomposeOp(TensorBuilder &b, Operation *op) {
  return TypeSwitch<Operation *, FailureOr<Value>>(op)
      .Case<arith::ConstantOp, linalg::PackOp, linalg::SoftmaxOp,
            linalg::UnPackOp, tensor::GatherOp, tensor::ScatterOp>(
          [&](auto op) { return decompose(b, op); })
      .Default([](Operation *) { return Value(); });
}

namespace {
struct DecomposeOps final : vox::impl::DecomposeOpsPassBase<DecomposeOps> {
  void runOnOperation() override {
    WalkResult walk = getOperation().walk([](Operation *op) -> WalkResult {
      if (op->getNumResults() != 1)
        return WalkResult::advance();
      OpBuilder builder(op);
      TensorBuilder b(builder, op->getLoc(), getErrorSubject(op),
                      rt::CheckOp::insert);
      FailureOr<Value> result = decomposeOp(b, op);
      if (succeeded(result) && *result)
        b.replace(op, *result);
      return LogicalResult(result);
    });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
