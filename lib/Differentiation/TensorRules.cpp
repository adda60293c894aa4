//===- TensorRules.cpp - The gradients of slices, pads and the like -------===//

#include "Conversion/Upstream/DecomposeOps.h"
#include "Differentiation/Rules.h"
#include "Utils/Structured.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::vox;

/// For ops that leave the elements in their order.
static void pullBackReshape(Reverse &r, Value source, Value g) {
  r.add(source, r.b.reshape(g, r.b.getShape(source)));
}

static void pullBack(Reverse &r, tensor::CollapseShapeOp op, Value g) {
  r.add(op.getSrc(),
        r.b.expand(g, op.getSrcType(), op.getReassociationIndices(),
                   r.b.getShape(op.getSrc())));
}

static void pullBack(Reverse &r, tensor::ExpandShapeOp op, Value g) {
  r.add(op.getSrc(),
        r.b.create<tensor::CollapseShapeOp>(g, op.getReassociationIndices()));
}

static void pullBack(Reverse &r, tensor::ExtractSliceOp op, Value g) {
  TensorBuilder &b = r.b;
  Shape offsets = b.get(op.getMixedOffsets());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  if (op.hasUnitStride() && dropped.none()) {
    // An empty slice may start anywhere.
    Shape before, after;
    for (auto [whole, offset, size] : llvm::zip_equal(
             b.getShape(op.getSource()), offsets, b.get(op.getMixedSizes()))) {
      before.push_back(offset.is(0) ? 0 : select(size == 0, 0, offset));
      after.push_back(whole - size - before.back());
    }
    return r.add(op.getSource(), b.pad(g, before, after));
  }
  Shape strides = b.get(op.getMixedStrides());
  auto read = [&](ArrayRef<Size> at) {
    Shape source = offsets;
    for (auto [dim, stride] : llvm::enumerate(strides))
      if (!dropped[dim])
        source[dim] = source[dim] + at.consume_front() * stride;
    return b.extract(op.getSource(), source);
  };
  r.pullBackAs(op, [&] {
    return b.generate(b.getShape(op), op.getType().getElementType(), read);
  });
}

static void pullBack(Reverse &r, tensor::InsertSliceOp op, Value g) {
  r.add(op.getSource(), [&]() -> Value {
    return r.b.create<tensor::ExtractSliceOp>(
        op.getSourceType(), g, op.getMixedOffsets(), op.getMixedSizes(),
        op.getMixedStrides());
  });
  r.add(op.getDest(), [&]() -> Value {
    return r.b.create<tensor::InsertSliceOp>(
        r.getZeros(op.getSource()), g, op.getMixedOffsets(), op.getMixedSizes(),
        op.getMixedStrides());
  });
}

static void pullBack(Reverse &r, tensor::PadOp op, Value g) {
  TensorBuilder &b = r.b;
  auto adds = [](int64_t amount) { return amount >= 0; };
  if (r.getActiveCaptures(op).empty() &&
      llvm::all_of(op.getStaticLow(), adds) &&
      llvm::all_of(op.getStaticHigh(), adds))
    return r.add(op.getSource(), b.slice(g, b.get(op.getMixedLowPad()),
                                         b.getShape(op.getSource())));
  r.pullBackAs(op, [&] {
    return b.pad(op, [&](ArrayRef<Size> at) {
      return b.inlineBody(op.getRegion().front(), b.getValues(at)).front();
    });
  });
}

static void pullBack(Reverse &r, tensor::ConcatOp op, Value g) {
  Shape offsets(op.getRank(), 0);
  for (Value input : op.getInputs()) {
    Shape shape = r.b.getShape(input);
    r.add(input, [&] { return r.b.slice(g, offsets, shape); });
    offsets[op.getDim()] = offsets[op.getDim()] + shape[op.getDim()];
  }
}

static void pullBack(Reverse &r, tensor::GenerateOp op, Value) {
  TensorBuilder &b = r.b;
  auto compute = [&](ArrayRef<Size> at) {
    return b.inlineBody(op.getBody().front(), b.getValues(at)).front();
  };
  r.pullBackAs(op, [&] {
    return b.generate(b.getShape(op), op.getType().getElementType(), compute);
  });
}

static void pullBack(Reverse &r, tensor::SplatOp op, Value) {
  r.pullBackAs(op, [&] { return r.b.fill(r.b.getShape(op), op.getInput()); });
}

static void pullBack(Reverse &r, tensor::ExtractOp op, Value g) {
  // This adds to one element in place. Adding a whole tensor of zeros around it
  // would make a loop of such reads quadratic.
  Value sums = r.getCotangentOrZeros(op.getTensor());
  r.setCotangents(
      op.getTensor(),
      r.b.addAt(sums, r.b.get(getAsOpFoldResult(op.getIndices())), g));
}

static void pullBack(Reverse &r, tensor::InsertOp op, Value g) {
  Shape position = r.b.get(getAsOpFoldResult(op.getIndices()));
  r.add(op.getScalar(), [&] { return r.b.extract(g, position); });
  r.add(op.getDest(),
        [&] { return r.b.insert(r.getZeros(op.getScalar()), g, position); });
}

static void pullBack(Reverse &r, tensor::FromElementsOp op, Value g) {
  SmallVector<int64_t> strides = computeSuffixProduct(op.getType().getShape());
  for (auto [i, element] : llvm::enumerate(op.getElements())) {
    auto at =
        llvm::to_vector_of<Size>(delinearize(static_cast<int64_t>(i), strides));
    r.add(element, [&] { return r.b.extract(g, at); });
  }
}

static void pullBack(Reverse &r, tensor::ScatterOp op, Value g) {
  r.add(op.getSource(), [&]() -> Value {
    return r.b.create<tensor::GatherOp>(op.getSourceType(), g, op.getIndices(),
                                        op.getScatterDims());
  });
  r.add(op.getDest(), [&]() -> Value {
    return r.b.create<tensor::ScatterOp>(
        op.getType(), r.getZeros(op.getSource()), g, op.getIndices(),
        op.getScatterDims(), /*unique=*/true);
  });
}

/// For y = softmax(x), the gradient is y * (g - sum(y * g)).
static void pullBack(Reverse &r, linalg::SoftmaxOp op, Value g) {
  TensorBuilder &b = r.b;
  Value y = op->getResult(0);
  Type type = getElementTypeOrSelf(y), wide = getSumType(type, 1);
  Shape shape = b.getShape(y), rows = shape;
  size_t axis = op.getDimension();
  Type sumType = getSumType(type, std::exchange(rows[axis], 1));
  SmallVector<AffineExpr> all = b.getIdentity(y), along = all, first = all;
  along[axis] = b.builder.getAffineDimExpr(shape.size());
  first[axis] = b.builder.getAffineConstantExpr(0);
  Value products = b.zip({y, g}, wide, [&](ValueRange x) -> Value {
    Value weight = b.convert(x[0], wide);
    return b.create<arith::MulFOp>(weight, b.convert(x[1], wide));
  });
  Value sums = b.combine(
      products, {along}, b.fill(rows, b.zero(sumType)),
      [&](ValueRange x) { return b.add(x[1], b.convertTerm(x[0], sumType)); });
  r.add(op.getInput(),
        b.combine({products, y, sums}, {all, all, first}, b.empty(shape, type),
                  [&](ValueRange x) {
                    Value weight = b.convert(x[1], wide);
                    Value mean =
                        b.create<arith::MulFOp>(weight, b.convert(x[2], wide));
                    return b.convert(b.create<arith::SubFOp>(x[0], mean), type);
                  }));
}

LogicalResult vox::pullBackTensorOp(Reverse &r, Operation *op) {
  Value g = r.getCotangent(op->getResult(0));
  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case<linalg::SoftmaxOp, tensor::CollapseShapeOp, tensor::ConcatOp,
            tensor::ExpandShapeOp, tensor::ExtractOp, tensor::ExtractSliceOp,
            tensor::FromElementsOp, tensor::GenerateOp, tensor::InsertOp,
            tensor::InsertSliceOp, tensor::PadOp, tensor::ScatterOp,
            tensor::SplatOp>([&](auto op) { pullBack(r, op, g); })
      .Case<linalg::PackOp, linalg::UnPackOp, tensor::GatherOp>([&](auto) {
        r.pullBackAs(op->getResult(0), [&] {
          // What is wrong with the op's sizes has been reported.
          FailureOr<Value> same = decomposeOp(r.b, op);
          isKnown = succeeded(same);
          return isKnown ? *same : g;
        });
      })
      .Case(
          [&](tensor::ReshapeOp op) { pullBackReshape(r, op.getSource(), g); })
      .Case([&](tensor::CastOp op) { r.add(op.getSource(), g); })
      .Case([&](bufferization::AllocTensorOp op) { r.add(op.getCopy(), g); })
      .Default([&](Operation *) { isKnown = false; });
  return success(isKnown);
}
