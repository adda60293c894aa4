//===- Divisor.cpp - What a mean divides by -------------------------------===//

#include "Conversion/VoxToLinalg/Divisor.h"
#include "Conversion/VoxToLinalg/Adjoints.h"
#include "Conversion/VoxToLinalg/Windows.h"

using namespace mlir;
using namespace mlir::vox;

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

// A table is the pool's own sum, over a vector of ones. Unlike a formula with
// minima, that lets the code generator see that it is constant wherever no tap
// lies in the padding.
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
