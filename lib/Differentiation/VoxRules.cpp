//===- VoxRules.cpp - The gradients of the vox ops ------------------------===//

#include "Conversion/VoxToLinalg/Windows.h"
#include "Dialect/Vox/IR/Band.h"
#include "Dialect/Vox/IR/Border.h"
#include "Differentiation/Rules.h"
#include "Utils/Scalar.h"

using namespace mlir;
using namespace mlir::vox;

static void pullBack(Reverse &r, AvgPool3DOp op, Value g) {
  TensorBuilder &b = r.b;
  WindowAxes axes = Window::ofPool(op).getAxes(b.getShape(op.getInput()));
  Type element = getElementTypeOrSelf(g), type = getSumType(element, 1);
  // The moments of one window share the reciprocal.
  g = Divisor::ofWindows(b, axes, op.getCountIncludePad(), type)
          .apply(b, g, type, [&](Value x, Value count) {
            Scalar term{&b, b.convert(x, type)};
            return (term * (term.like(1) / Scalar{&b, count})).value;
          });
  r.add(op.getInput(), b.convert(spread(b, g, axes), element));
}

/// The tap that wins each window along `axis`: as in PyTorch, the last NaN, or
/// else the first of the largest. -1 if there is none.
static Value findWinners(TensorBuilder &b, Value x, const WindowAxis &axis) {
  Type type = getElementTypeOrSelf(x), i32 = b.builder.getI32Type();
  bool isPadded = !axis.before.is(0) || !axis.after.is(0) || axis.overhang != 0;
  auto find = [&](ArrayRef<Size> output) {
    auto step = [&](ValueRange state,
                    ArrayRef<Size> tap) -> SmallVector<Value> {
      Shape at(output);
      at[axis.dim] = axis.getPosition(at[axis.dim], tap.front());
      Size isInside = isPadded ? axis.contains(at[axis.dim]) : true;
      Scalar best{&b, state[0]}, winner{&b, state[1]};
      Scalar value{
          &b, b.guard(isInside, [&] { return b.extract(x, at); }, best.value)};
      Scalar wins =
          (best < value) | ~(value == value) | (winner < winner.like(0));
      Scalar own{&b, b.fromSize(tap.front(), i32)};
      return {select(wins, value, best).value,
              b.guard(
                  isInside, [&] { return select(wins, own, winner).value; },
                  winner.value)};
    };
    return b.foldPositions(axis.taps, {b.zero(type), b.constant(i32, -1)}, step)
        .back();
  };
  return b.generate(getOutputShape(b.getShape(x), axis), i32, find);
}

/// With the width taken first, the depth has the last word. So the winner is
/// the first by plane, row and column.
static void pullBack(Reverse &r, MaxPool3DOp op, Value g) {
  TensorBuilder &b = r.b;
  WindowAxes axes = Window::ofPool(op).getAxes(b.getShape(op.getInput()));
  std::array<Value, 3> inputs{nullptr, nullptr, op.getInput()};
  for (size_t i : {1, 0})
    inputs[i] = maxAlong(b, inputs[i + 1], axes[i + 1]);

  Type element = getElementTypeOrSelf(g);
  Type type = getSumType(element, getMostReaders(axes));
  g = b.convert(g, type);
  for (auto [axis, input] : llvm::zip_equal(axes, inputs)) {
    if (axis.taps.is(1)) {
      g = spread(b, g, axis);
      continue;
    }
    Value winners = findWinners(b, input, axis);
    auto read = [&](ArrayRef<Size> output, ArrayRef<Size> tap) {
      Scalar winner{&b, b.extract(winners, output)},
          term{&b, b.extract(g, output)};
      Scalar own{&b, b.fromSize(tap.front(), winner.getType())};
      return select(winner == own, term, term.like(0)).value;
    };
    g = sumOverReaders(b, b.getShape(input), axis, type, read);
  }
  r.add(op.getInput(), b.convert(g, element));
}

static void pullBack(Reverse &r, Correlate1DOp op, Value) {
  TensorBuilder &b = r.b;
  SizeBuilder unchecked(std::nullopt, "");
  WindowAxis axis = *resolveWindow(unchecked, op, b.getShape(op.getInput()),
                                   b.getShape(op.getWeights()).front());
  r.pullBackAs(op, [&] {
    return correlateAlong(b, op.getInput(), op.getWeights(), axis);
  });
}

/// Adds each element of the padding along `dim` to the one that it repeats.
static Value unpad(TensorBuilder &b, Value g, unsigned dim,
                   const Border &border) {
  Shape shape = b.getShape(g);
  shape[dim] = border.size;
  Type element = getElementTypeOrSelf(g);
  Type type = getSumType(element, std::max(border.low, border.high));
  return b.generate(shape, element, [&](ArrayRef<Size> position) {
    auto read = [&](Size index) {
      Shape at(position);
      at[dim] = index + border.low;
      return b.convert(b.extract(g, at), type);
    };
    Size own = position[dim];
    Value sum = read(own);
    // The side is the `amount` positions from `first`.
    auto addSide = [&](int64_t amount, Size first, Size mirrored, Size isEdge) {
      if (amount == 0)
        return;
      auto readAll = [&] {
        return b.sum(amount, type, [&](Size i) { return read(first + i); });
      };
      sum = b.add(
          sum, border.mode == PadMode::EDGE
                   ? b.guard(isEdge, readAll, b.zero(type))
                   : b.guard((first <= mirrored) & (mirrored < first + amount),
                             [&] { return read(mirrored); }, b.zero(type)));
    };
    addSide(border.low, -border.low, border.mapLow(own), own <= 0);
    addSide(border.high, border.size, border.mapHigh(own),
            border.size - 1 <= own);
    return b.convert(sum, element);
  });
}

static void pullBack(Reverse &r, PadOp op, Value g) {
  for (auto [dim, size] : llvm::enumerate(r.b.getShape(op.getInput())))
    if (Border border(op, dim, size); border.low != 0 || border.high != 0)
      g = unpad(r.b, g, dim, border);
  r.add(op.getInput(), g);
}

static void pullBack(Reverse &r, ExtractVolumePatchesOp op, Value g) {
  Shape shape = r.b.getShape(op.getInput());
  auto [constants, values] =
      decomposeMixedValues(r.b.getMixed(ArrayRef(shape).slice(1, 3)));
  r.add(op.getInput(), r.b.create<FoldVolumePatchesOp>(
                           op.getInput().getType(), g, values, constants,
                           op.getKsizes(), op.getStrides(), op.getPadding(),
                           op.getExplicitPaddings(), op.getDilations()));
}

static void pullBack(Reverse &r, FoldVolumePatchesOp op, Value g) {
  TensorBuilder &b = r.b;
  if (op.getReduction() == FoldReduction::MEAN) {
    WindowAxes axes = Window::ofPatches(op).getAxes(b.getShape(op));
    Type element = getElementTypeOrSelf(g);
    g = Divisor::ofReaders(b, axes, getSumType(element, getMostReaders(axes)))
            .divide(b, g, element);
  }
  r.add(op.getInput(),
        b.create<ExtractVolumePatchesOp>(
            op.getInput().getType(), g, op.getKsizes(), op.getStrides(),
            op.getPadding(), op.getExplicitPaddings(), op.getDilations()));
}

static void pullBack(Reverse &r, MatrixDiagPartOp op, Value g) {
  TensorBuilder &b = r.b;
  Value input = op.getInput(), padding = op.getPaddingValue();
  r.add(input, [&]() -> Value {
    return b.create<MatrixSetDiagOp>(input.getType(), r.getZeros(input), g,
                                     op.getK(), op.getAlign());
  });
  if (!padding || !r.isActive(padding))
    return;
  Band band(op, b.getShape(input));
  r.pullBackAs(op, [&] {
    Value fill = b.extract(padding, {}), zero = b.zero(fill.getType());
    return b.generate(
        b.getShape(op), fill.getType(), [&](ArrayRef<Size> at) -> Value {
          return b.create<arith::SelectOp>(
              b.getCondition(band.findInMatrices(at).isInside), zero, fill);
        });
  });
}

static void pullBack(Reverse &r, MatrixSetDiagOp op, Value g) {
  Value diagonals = op.getDiagonals();
  r.add(op.getInput(), [&]() -> Value {
    return r.b.create<MatrixSetDiagOp>(g.getType(), g, r.getZeros(diagonals),
                                       op.getK(), op.getAlign());
  });
  r.add(diagonals, [&]() -> Value {
    return r.b.create<MatrixDiagPartOp>(diagonals.getType(), g, Value(),
                                        op.getK(), op.getAlign());
  });
}

static void pullBack(Reverse &, StopGradientOp, Value) {}

// Bytes and strings have no gradient.
static void pullBack(Reverse &, DecodeRawOp, Value) {}
static void pullBack(Reverse &, SubstrOp, Value) {}

namespace {
template <typename Op>
struct Model final : DifferentiableOpInterface::ExternalModel<Model<Op>, Op> {
  void pullBack(Operation *op, Reverse &reverse) const {
    ::pullBack(reverse, cast<Op>(op), reverse.getCotangent(op->getResult(0)));
  }
};
} // namespace

template <typename... Ops>
static void attachModels(MLIRContext *context, VoxDialect *) {
  (Ops::template attachInterface<Model<Ops>>(*context), ...);
}

void vox::registerVoxRules(DialectRegistry &registry) {
  registry.addExtension(attachModels<
#define GET_OP_LIST
#include "vox/Dialect/Vox/IR/VoxOps.cpp.inc"
                        >);
}
