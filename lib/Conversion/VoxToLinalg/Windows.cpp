//===- Windows.cpp - Windows on tensors, forward and backward -------------===//

#include "Conversion/VoxToLinalg/Windows.h"
#include "Dialect/Vox/IR/Elements.h"

using namespace mlir;
using namespace mlir::vox;

Value vox::padForWindows(TensorBuilder &b, Value tensor,
                         ArrayRef<WindowAxis> axes, Value padding) {
  Shape before(cast<ShapedType>(tensor.getType()).getRank(), 0), after = before;
  for (const WindowAxis &axis : axes) {
    before[axis.dim] = axis.before;
    after[axis.dim] = axis.after + axis.overhang;
  }
  return b.pad(tensor, before, after, padding);
}

static TensorBuilder::Slide getSlide(const WindowAxis &axis) {
  return {axis.dim, axis.outputSize, *axis.taps.getConstant(), axis.stride,
          axis.dilation};
}

Value vox::sumAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis) {
  if (axis.isIdentity())
    return tensor;
  Type type = getElementTypeOrSelf(tensor);
  Type sumType = getSumType(type, axis.taps);
  // Adding to -0.0 changes nothing, so the first addition folds away.
  Value initial = b.constant(sumType, -0.0);
  Value sums = b.reduceWindows(padForWindows(b, tensor, axis), getSlide(axis),
                               initial, [&](Value sum, Value x) {
                                 return b.add(sum, b.convertTerm(x, sumType));
                               });
  return b.convert(sums, type);
}

Value vox::maxAlong(TensorBuilder &b, Value tensor, const WindowAxis &axis,
                    bool isUnsigned) {
  if (axis.isIdentity())
    return tensor;
  Type type = getElementTypeOrSelf(tensor);
  Value lowest =
      isUnsigned ? b.zero(type) : b.create<arith::ConstantOp>(getLowest(type));
  return b.reduceWindows(padForWindows(b, tensor, axis, lowest), getSlide(axis),
                         lowest, [&](Value most, Value x) -> Value {
                           if (isa<FloatType>(type))
                             return b.create<arith::MaximumFOp>(most, x);
                           if (isUnsigned)
                             return b.create<arith::MaxUIOp>(most, x);
                           return b.create<arith::MaxSIOp>(most, x);
                         });
}

Value vox::correlateAlong(TensorBuilder &b, Value tensor, Value weights,
                          const WindowAxis &axis) {
  Type type = getElementTypeOrSelf(tensor), wide = getSumType(type, 1);
  Type sumType = getSumType(type, axis.taps);
  SmallVector<AffineExpr> source = b.getIdentity(tensor);
  AffineExpr tap = b.builder.getAffineDimExpr(source.size());
  source[axis.dim] = source[axis.dim] * axis.stride + tap;
  Value initial = b.fill(getOutputShape(b.getShape(tensor), axis),
                         b.constant(sumType, -0.0));
  Value sums =
      b.combine({tensor, weights}, {source, {tap}}, initial, [&](ValueRange x) {
        Value element = b.convert(x[0], wide);
        Value term = b.create<arith::MulFOp>(element, b.convert(x[1], wide));
        return b.add(x[2], b.convertTerm(term, sumType));
      });
  return b.convert(sums, type);
}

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

bool vox::isAlongRow(ArrayRef<Size> shape, unsigned dim) {
  constexpr int64_t kLongRow = 64;
  ArrayRef<Size> inner = shape.drop_front(dim + 1);
  if (std::optional<int64_t> length = product(inner).getConstant())
    return *length < kLongRow;
  return llvm::count_if(inner, [](Size size) { return !size.is(1); }) == 1;
}

Value vox::sumOverReaders(
    TensorBuilder &b, ArrayRef<Size> shape, ArrayRef<WindowAxis> axes,
    Type type, function_ref<Value(ArrayRef<Size>, ArrayRef<Size>)> term) {
  // A vector can't divide its positions by the stride. So the last such
  // dimension becomes two, of quotients and of phases, and is joined afterward.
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

  SmallVector<ReassociationIndices> groups(shape.size());
  for (int64_t dim : llvm::seq<int64_t>(loops.size()))
    groups[dim - (dim > split->dim)].push_back(dim);
  return b.slice(b.create<tensor::CollapseShapeOp>(sums, groups), offsets,
                 shape);
}

static Value spreadAlong(TensorBuilder &b, Value g, const WindowAxis &axis) {
  // With a stride of 1 it is the same window, and can be as fast.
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
  // With the depth last, only one stage of a gradient needs a ring of planes.
  for (const WindowAxis &axis : llvm::reverse(axes))
    g = spreadAlong(b, g, axis);
  return g;
}

void Divisor::addTable(TensorBuilder &b, unsigned dim, Value counts) {
  Value one = b.constant(type, 1);
  tables.emplace_back(dim, b.map(counts, type, [&](Value count) -> Value {
    if (type.isInteger())
      return b.create<arith::MaxUIOp>(count, one);
    Value isMore =
        b.create<arith::CmpFOp>(arith::CmpFPredicate::OGT, count, one);
    return b.create<arith::SelectOp>(isMore, count, one);
  }));
}

// A table is the same sum, over ones. A compiler then sees that it is constant
// away from the borders.
Divisor Divisor::ofWindows(TensorBuilder &b, ArrayRef<WindowAxis> axes,
                           bool countsPadding, Type type) {
  Divisor divisor(type);
  for (WindowAxis axis : axes) {
    if (axis.countsAllTaps(countsPadding)) {
      divisor.factors.push_back(*axis.taps.getConstant());
      continue;
    }
    unsigned dim = std::exchange(axis.dim, 0);
    if (countsPadding) {
      axis.inputSize = axis.before + axis.inputSize + axis.after;
      axis.before = axis.after = 0;
    }
    Value ones = b.fill(axis.inputSize, b.constant(type, 1));
    divisor.addTable(b, dim, sumAlong(b, ones, axis));
  }
  return divisor;
}

Divisor Divisor::ofReaders(TensorBuilder &b, ArrayRef<WindowAxis> axes,
                           Type type) {
  Divisor divisor(type);
  for (WindowAxis axis : axes) {
    if (getMostReaders(axis).is(1))
      continue;
    unsigned dim = std::exchange(axis.dim, 0);
    auto getOne = [&](auto, auto) { return b.constant(type, 1); };
    divisor.addTable(b, dim,
                     sumOverReaders(b, axis.inputSize, axis, type, getOne));
  }
  return divisor;
}

Value Divisor::apply(TensorBuilder &b, Value tensor, Type element,
                     function_ref<Value(Value, Value)> compute) const {
  SmallVector<Value> inputs{tensor};
  SmallVector<SmallVector<AffineExpr>> positions{b.getIdentity(tensor)};
  for (auto [dim, table] : tables) {
    inputs.push_back(table);
    positions.push_back({b.builder.getAffineDimExpr(dim)});
  }
  auto multiply = [&](Value x, Value y) {
    return type.isInteger()
               ? b.builder.createOrFold<arith::MulIOp>(b.loc, x, y)
               : b.builder.createOrFold<arith::MulFOp>(b.loc, x, y);
  };
  return b.combine(
      inputs, positions, b.empty(b.getShape(tensor), element),
      [&](ValueRange x) {
        Value divisor = b.constant(type, 1);
        for (int64_t factor : factors)
          divisor =
              multiply(b.constant(type, static_cast<double>(factor)), divisor);
        for (Value count : x.drop_front().drop_back())
          divisor = multiply(count, divisor);
        return compute(x.front(), divisor);
      });
}

Value Divisor::divide(TensorBuilder &b, Value tensor, Type element) const {
  return apply(b, tensor, element, [&](Value x, Value divisor) {
    return b.convert(b.create<arith::DivFOp>(b.convert(x, type), divisor),
                     element);
  });
}
