//===- Contract.cpp - Sums of products ------------------------------------===//

#include "Arrays/ArrayBuilder.h"
#include "Utils/Scalar.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::vox;

Array ArrayBuilder::contract(ValueRange factors,
                             ArrayRef<SmallVector<AffineExpr>> positions,
                             ArrayRef<Size> shape, Size terms) {
  Type type = getElementTypeOrSelf(factors.front());
  Type sumType = getSumType(type, terms);
  Type termType = isa<FloatType>(type) ? widen(type) : sumType;
  Value sums = combine(factors, positions, fill(shape, zero(sumType)),
                       [&](ValueRange x) {
                         auto read = [&](Value factor) {
                           return vox::convert({this, factor}, termType, false);
                         };
                         Scalar term = read(x.front());
                         for (Value factor : x.drop_front().drop_back())
                           term = term * read(factor);
                         if (term.isFloat())
                           term.value = convertTerm(term.value, sumType);
                         return (Scalar{this, x.back()} + term).value;
                       });
  if (sumType != type)
    sums = map(sums, type, [&](Value sum) {
      return vox::convert({this, sum}, type, false).value;
    });
  return toArray(sums, shape);
}

FailureOr<Array> ArrayBuilder::multiplyMatrices(const Array &lhs,
                                                bool isLhsTransposed,
                                                const Array &rhs,
                                                bool isRhsTransposed) {
  const Array *inputs[] = {&lhs, &rhs};
  bool flips[] = {isLhsTransposed, isRhsTransposed};
  SmallVector<Shape, 0> batches;
  SmallVector<std::pair<Size, Size>> matrices;
  for (auto [input, flip] : llvm::zip_equal(inputs, flips)) {
    Shape &batch = batches.emplace_back(input->shape);
    Size columns = batch.pop_back_val(), rows = batch.pop_back_val();
    matrices.emplace_back(flip ? columns : rows, flip ? rows : columns);
  }
  FailureOr<Shape> shape = broadcastShapes(batches);
  if (failed(shape) ||
      failed(require(matrices[0].second == matrices[1].first,
                     "the inner sizes must be equal, but are {} and {}",
                     {matrices[0].second, matrices[1].first})))
    return failure();

  auto loop = [&](unsigned i) {
    return builder.getAffineDimExpr(shape->size() + i);
  };
  AffineExpr loops[][2] = {{loop(0), loop(2)}, {loop(2), loop(1)}};
  SmallVector<Value> factors(2);
  SmallVector<SmallVector<AffineExpr>> positions(2);
  for (int i : {0, 1}) {
    std::tie(factors[i], positions[i]) =
        broadcast(*inputs[i], *shape, /*kept=*/2);
    positions[i].append({loops[i][flips[i]], loops[i][!flips[i]]});
  }
  shape->append({matrices[0].first, matrices[1].second});
  return contract(factors, positions, *shape, matrices[0].second);
}

/// Gives each dimension of a term of an einsum a number. A letter is its code.
/// The dimensions of an ellipsis count up to -1, which aligns them from the
/// right across the terms.
static SmallVector<int64_t> parseLabels(StringRef term, int64_t ellipsisRank) {
  auto [before, after] = term.split("...");
  SmallVector<int64_t> labels(before.bytes());
  if (term.contains("..."))
    llvm::append_range(
        labels, llvm::seq<int64_t>(-std::max<int64_t>(ellipsisRank, 0), 0));
  llvm::append_range(labels, after.bytes());
  return labels;
}

FailureOr<Array> ArrayBuilder::einsum(StringRef equation,
                                      ArrayRef<Array> inputs) {
  auto refuse = [&] {
    return fail("the equation '" + equation +
                "' doesn't fit the ranks of the operands");
  };
  auto [left, right] = equation.split("->");
  SmallVector<StringRef> terms(llvm::split(left, ','));
  if (terms.size() != inputs.size() || !equation.contains("->"))
    return refuse();

  SmallVector<SmallVector<int64_t>> inputLabels;
  llvm::MapVector<int64_t, Size> sizes;
  int64_t ellipsisRank = 0;
  for (auto [term, input] : llvm::zip_equal(terms, inputs)) {
    int64_t unnamed = input.getRank() - llvm::count_if(term, llvm::isAlpha);
    ellipsisRank = std::max(ellipsisRank, unnamed);
    if (inputLabels.emplace_back(parseLabels(term, unnamed)).size() !=
        input.shape.size())
      return refuse();
    for (auto [label, size] : llvm::zip_equal(inputLabels.back(), input.shape))
      if (Size first = sizes.try_emplace(label, size).first->second; failed(
              require(first == size,
                      "sizes with one label must be equal, but are {} and {}",
                      {first, size})))
        return failure();
  }

  // Each label is a loop: first those of the result, and then those to sum
  // over.
  llvm::SetVector<int64_t> loops;
  Shape shape;
  for (int64_t label : parseLabels(right, ellipsisRank)) {
    if (!sizes.contains(label) || !loops.insert(label))
      return refuse();
    shape.push_back(sizes[label]);
  }
  Size iterations = 1;
  for (auto [label, size] : sizes)
    if (loops.insert(label))
      iterations = iterations * size;
  SmallVector<Value> factors;
  SmallVector<SmallVector<AffineExpr>> positions;
  for (auto [labels, input] : llvm::zip_equal(inputLabels, inputs)) {
    factors.push_back(input.value);
    positions.push_back(llvm::map_to_vector(labels, [&](int64_t label) {
      return builder.getAffineDimExpr(llvm::find(loops, label) - loops.begin());
    }));
  }
  return contract(factors, positions, shape, iterations);
}
