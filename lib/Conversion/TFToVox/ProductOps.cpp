//===- ProductOps.cpp - Matrix products -----------------------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Utils/Scalar.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

namespace {
/// What to read for each operand, and where.
struct Factors {
  SmallVector<Value> sources;
  SmallVector<SmallVector<AffineExpr>> positions;
  SmallVector<bool> isConjugated;
};
} // namespace

/// Sums the products of `factors` over the loops past the rank of `shape`,
/// which have `terms` turns in all.
static LogicalResult contract(Importer &b, const Factors &factors,
                              ArrayRef<Size> shape, Size terms) {
  Type type = b.getResultElement(), wide = getSumType(type, terms);
  for (unsigned i : llvm::seq<unsigned>(factors.sources.size()))
    if (failed(b.requireKind(i, Numbers)))
      return failure();
  Value sums = b.combine(
      factors.sources, factors.positions, b.fill(shape, b.zero(wide)),
      [&](ValueRange x) {
        std::optional<Scalar> term;
        for (auto [i, isConjugated] : llvm::enumerate(factors.isConjugated)) {
          Scalar factor = convert({&b, x[i], b.isUnsigned(i)}, wide, false);
          factor = isConjugated ? conjugate(factor) : factor;
          term = term ? *term * factor : factor;
        }
        return (Scalar{&b, x.back(), false} + *term).value;
      });
  if (wide != type)
    sums = b.map(sums, type, [&](Value sum) {
      return convert({&b, sum, false}, type, false).value;
    });
  return b.define(sums, shape);
}

static LogicalResult importProduct(Importer &b, bool isBatched) {
  FailureOr<bool> flips[] = {
      b.getBool(isBatched ? "adj_x" : "transpose_a", false),
      b.getBool(isBatched ? "adj_y" : "transpose_b", false)};
  if (failed(flips[0]) || failed(flips[1]))
    return failure();
  SmallVector<Shape, 0> batches;
  SmallVector<std::pair<Size, Size>> matrices;
  for (auto [input, flip] : llvm::zip_equal(b.operands, flips)) {
    if (input.getRank() < 2 || (!isBatched && input.getRank() > 2))
      return b.error() << "needs matrices, but has " << input.value.getType();
    Shape &batch = batches.emplace_back(input.shape);
    Size columns = batch.pop_back_val(), rows = batch.pop_back_val();
    matrices.emplace_back(*flip ? columns : rows, *flip ? rows : columns);
  }
  FailureOr<Shape> shape = b.broadcastShapes(batches);
  if (failed(shape) ||
      failed(b.require(matrices[0].second == matrices[1].first,
                       "the inner sizes must be equal, but are {} and {}",
                       {matrices[0].second, matrices[1].first})))
    return failure();

  auto loop = [&](unsigned i) {
    return b.builder.getAffineDimExpr(shape->size() + i);
  };
  AffineExpr loops[][2] = {{loop(0), loop(2)}, {loop(2), loop(1)}};
  Factors factors;
  for (int i : {0, 1}) {
    std::tie(factors.sources.emplace_back(), factors.positions.emplace_back()) =
        b.broadcast(b.operands[i], *shape, /*kept=*/2);
    factors.positions.back().append(
        {loops[i][*flips[i]], loops[i][!*flips[i]]});
    factors.isConjugated.push_back(isBatched && *flips[i]);
  }
  shape->append({matrices[0].first, matrices[1].second});
  return contract(b, factors, *shape, matrices[0].second);
}

/// A letter is its code. The dimensions of an ellipsis count up to -1.
static SmallVector<int64_t> parseLabels(StringRef term, int64_t ellipsisRank) {
  auto [before, after] = term.split("...");
  SmallVector<int64_t> labels(before.bytes());
  if (term.contains("..."))
    llvm::append_range(
        labels, llvm::seq<int64_t>(-std::max<int64_t>(ellipsisRank, 0), 0));
  llvm::append_range(labels, after.bytes());
  return labels;
}

static LogicalResult importEinsum(Importer &b) {
  FailureOr<StringRef> equation = b.getString("equation", std::nullopt);
  if (failed(equation))
    return failure();
  auto refuse = [&] {
    return b.error() << "the equation '" << *equation
                     << "' doesn't fit the ranks of the operands";
  };
  auto [left, right] = equation->split("->");
  SmallVector<StringRef> terms(llvm::split(left, ','));
  if (terms.size() != b.operands.size() || !equation->contains("->"))
    return refuse();

  SmallVector<SmallVector<int64_t>> inputs;
  llvm::MapVector<int64_t, Size> sizes;
  int64_t ellipsisRank = 0;
  for (auto [term, input] : llvm::zip_equal(terms, b.operands)) {
    int64_t unnamed = input.getRank() - llvm::count_if(term, llvm::isAlpha);
    ellipsisRank = std::max(ellipsisRank, unnamed);
    if (inputs.emplace_back(parseLabels(term, unnamed)).size() !=
        input.shape.size())
      return refuse();
    for (auto [label, size] : llvm::zip_equal(inputs.back(), input.shape))
      if (Size first = sizes.try_emplace(label, size).first->second; failed(
              b.require(first == size,
                        "sizes with one label must be equal, but are {} and {}",
                        {first, size})))
        return failure();
  }

  llvm::SetVector<int64_t> loops;
  Shape shape;
  for (int64_t label : parseLabels(right, ellipsisRank)) {
    if (!sizes.contains(label) || !loops.insert(label))
      return refuse();
    shape.push_back(sizes[label]);
  }
  Size turns = 1;
  for (auto [label, size] : sizes)
    if (loops.insert(label))
      turns = turns * size;
  Factors factors;
  for (auto [labels, input] : llvm::zip_equal(inputs, b.operands)) {
    factors.sources.push_back(input.value);
    factors.isConjugated.push_back(false);
    factors.positions.push_back(llvm::map_to_vector(labels, [&](int64_t label) {
      return b.builder.getAffineDimExpr(llvm::find(loops, label) -
                                        loops.begin());
    }));
  }
  return contract(b, factors, shape, turns);
}

void tf::addProductRules(OpRules &rules) {
  auto product = [](bool isBatched) {
    return OpRule{2, [=](Importer &b) { return importProduct(b, isBatched); }};
  };
  rules.insert({
      {"MatMul", product(false)},
      {"BatchMatMul", product(true)},
      {"BatchMatMulV2", product(true)},
      {"BatchMatMulV3", product(true)},
      {"Einsum", {1, importEinsum, OpRule::Variadic}},
  });
}
