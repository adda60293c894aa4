//===- Adjoints.cpp - Windows and pads, backward --------------------------===//

#include "Conversion/VoxToLinalg/Adjoints.h"

#include "Conversion/VoxToLinalg/Divisor.h"
#include "Conversion/VoxToLinalg/Windows.h"
#include "Utils/Scalar.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
/// Builds the element of sumOverReaders(), one axis inside the other.
struct ReaderSum {
  Value build(size_t depth) {
    if (depth == axes.size())
      return term(position, taps);
    Readers readers(axes[depth]);
    return b.sum(readers.getMost(), type, [&](Size which) {
      Readers::Reader reader = readers.get(phases[depth], which);
      position[axes[depth].dim] = reader.output;
      taps[depth] = reader.tap;
      return b.guard(
          reader.exists, [&] { return build(depth + 1); }, b.zero(type));
    });
  }

  TensorBuilder &b;
  ArrayRef<WindowAxis> axes;
  Type type;
  function_ref<Value(ArrayRef<Size>, ArrayRef<Size>)> term;
  Shape position, taps = Shape(axes.size());
  SmallVector<Readers::Phase> phases = {};
};
} // namespace

Value vox::sumOverReaders(
    TensorBuilder &b, ArrayRef<Size> shape, ArrayRef<WindowAxis> axes,
    Type type, function_ref<Value(ArrayRef<Size>, ArrayRef<Size>)> term) {
  // Finding a position's readers takes a division by the stride, which is slow
  // if it differs among the lanes of a vector. So the last such dimension
  // becomes two, with a loop over the quotients and one over the phases:
  // position 5 with a stride of 2 is computed at (2, 1). Nothing then has to
  // divide.
  const WindowAxis *split = nullptr;
  for (const WindowAxis &axis : axes)
    if (Readers(axis).getPeriod() > 1 && isAlongRow(shape, axis.dim))
      split = &axis;
  Shape loops(shape), offsets(shape.size(), 0);
  Readers::Phase first;
  if (split) {
    constexpr int64_t kShortPeriod = 64;
    Readers readers(*split);
    int64_t period = readers.getPeriod();
    first = readers.getPhase(0);
    offsets[split->dim] = first.phase;
    Size length = shape[split->dim] + first.phase;
    loops[split->dim] = period <= kShortPeriod ? period : min(length, period);
    loops.insert(&loops[split->dim], ceilDiv(length, period));
  }

  Value sums = b.generate(loops, type, [&](ArrayRef<Size> at) {
    ReaderSum sum{b, axes, type, term, Shape(at)};
    if (split)
      sum.position.erase(&sum.position[split->dim]);
    for (const WindowAxis &axis : axes)
      sum.phases.push_back(
          &axis == split
              ? Readers::Phase{at[axis.dim] + first.quotient, at[axis.dim + 1]}
              : Readers(axis).getPhase(sum.position[axis.dim]));
    return sum.build(0);
  });
  if (!split)
    return sums;

  // Join the two again, and drop the positions that rounding up has added.
  SmallVector<ReassociationIndices> groups(shape.size());
  for (int64_t dim : llvm::seq<int64_t>(loops.size()))
    groups[dim - (dim > split->dim)].push_back(dim);
  return b.slice(b.create<tensor::CollapseShapeOp>(sums, groups), offsets,
                 shape);
}

static Value spreadAlong(TensorBuilder &b, Value g, const WindowAxis &axis) {
  // With a stride of 1 the readers form a window, and windows get faster code.
  if (axis.stride == 1 && (getMostReaders(axis) == axis.taps).is(1))
    return sumAlong(b, g, axis.reverse());
  Shape shape = b.getShape(g);
  shape[axis.dim] = axis.inputSize;
  Type type = getElementTypeOrSelf(g);
  Type sumType = getSumType(type, getMostReaders(axis));
  auto read = [&](ArrayRef<Size> output, ArrayRef<Size>) {
    return b.convert(b.extract(g, output), sumType);
  };
  return b.convert(sumOverReaders(b, shape, axis, sumType, read), type);
}

Value vox::spread(TensorBuilder &b, Value g, ArrayRef<WindowAxis> axes) {
  // The stage that a window along the depth reads has to be kept in a ring of
  // whole planes. With the depth last, a gradient has only one such stage.
  for (const WindowAxis &axis : llvm::reverse(axes))
    g = spreadAlong(b, g, axis);
  return g;
}

Value vox::spreadMeans(TensorBuilder &b, Value g, const WindowAxes &axes,
                       bool countsPadding) {
  Type element = getElementTypeOrSelf(g), type = getSumType(element, 1);
  // This multiplies by the reciprocal, so that pools with one window, such as
  // the moments of SSIM, share one division.
  g = Divisor::ofWindows(b, axes, countsPadding, type)
          .apply(b, g, type, [&](Value x, Value count) {
            Scalar term{&b, b.convert(x, type)};
            return (term * (term.like(1) / Scalar{&b, count})).value;
          });
  return b.convert(spread(b, g, axes), element);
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
      Scalar wins = (best < value) | isNaN(value) | (winner < winner.like(0));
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

/// The maxima are taken again, along the width, the height and then the depth,
/// and `g` goes back through those steps. So it first picks the first plane
/// that holds the maximum, then the first row in that, and then the first
/// column. That is the tap that PyTorch picks.
Value vox::spreadToMaxima(TensorBuilder &b, Value g, Value x,
                          const WindowAxes &axes) {
  std::array<Value, 3> inputs{nullptr, nullptr, x};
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
  return b.convert(g, element);
}

Value vox::unpad(TensorBuilder &b, Value g, unsigned dim,
                 const Border &border) {
  if (border.isEmpty())
    return g;
  Shape shape = b.getShape(g);
  shape[dim] = border.size;
  Type element = getElementTypeOrSelf(g);
  Type type = getSumType(element, max(border.low, border.high));
  return b.generate(shape, element, [&](ArrayRef<Size> position) {
    auto read = [&](Size index) {
      Shape at(position);
      at[dim] = index + border.low;
      return b.convert(b.extract(g, at), type);
    };
    Size own = position[dim];
    Value sum = read(own);
    // Adds what one side of the padding sends to this element. The side is the
    // `amount` positions from `first`. With EDGE, all of those repeat the
    // element at the edge. With a mirror, only the position `mirrored` can
    // repeat this one.
    auto addSide = [&](Size amount, Size first, Size mirrored, Size isEdge) {
      if (amount.is(0))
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
    addSide(border.low, 0 - border.low, border.mapLow(own), own <= 0);
    addSide(border.high, border.size, border.mapHigh(own),
            border.size - 1 <= own);
    return b.convert(sum, element);
  });
}
