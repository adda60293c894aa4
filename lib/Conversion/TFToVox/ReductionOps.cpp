//===- ReductionOps.cpp - Reductions along axes ---------------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Utils/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importReduction(Importer &b, Reduction kind,
                                     unsigned kinds) {
  const Array &tensor = b.operands[0];
  auto axes = b.getAxes(b.getConstants(1, "axis"), tensor.getRank());
  FailureOr<bool> keepsDims = b.getBool("keep_dims", false);
  if (failed(axes) || failed(keepsDims) || failed(b.requireKind(0, kinds)))
    return failure();
  return b.define(b.reduce(kind, tensor, *axes, *keepsDims, b.isUnsigned(0)));
}

static LogicalResult importSoftmax(Importer &b, bool isLogarithm) {
  const Array &input = b.operands[0];
  FailureOr<unsigned> axis = b.getAxis(-1, input.getRank());
  if (failed(axis) || failed(b.requireKind(0, Floats)))
    return failure();
  Type type = input.getElement(), wide = widen(type);
  auto read = [&](const Array &tensor, Shape position) {
    position.back() = tensor.shape.back().is(1) ? 0 : position.back();
    return convert({&b, b.extract(tensor.value, position), false}, wide, false);
  };
  Array peaks = input, totals = input;
  b.accumulate(Reduction::Max, peaks, *axis, /*isUnsigned=*/false);
  auto shift = [&](ArrayRef<Size> at) {
    Scalar x = read(input, Shape(at));
    return x - read(peaks, Shape(at));
  };
  totals.value = b.generate(input.shape, wide, [&](ArrayRef<Size> at) {
    return shift(at).apply<math::ExpOp>().value;
  });
  b.accumulate(Reduction::Sum, totals, *axis, /*isUnsigned=*/false);
  Value result = b.generate(input.shape, type, [&](ArrayRef<Size> at) {
    Scalar x = shift(at), total = read(totals, Shape(at));
    x = isLogarithm ? x - total.apply<math::LogOp>()
                    : x.apply<math::ExpOp>() / total;
    return convert(x, type, false).value;
  });
  return b.define(result, input.shape);
}

void tf::addReductionRules(OpRules &rules) {
  auto reduction = [](Reduction kind, unsigned kinds) {
    return OpRule{2,
                  [=](Importer &b) { return importReduction(b, kind, kinds); }};
  };

  rules.insert({
      {"Sum", reduction(Reduction::Sum, Numbers)},
      {"Mean", reduction(Reduction::Mean, Numbers)},
      {"Prod", reduction(Reduction::Product, Numbers)},
      {"Min", reduction(Reduction::Min, Reals)},
      {"Max", reduction(Reduction::Max, Reals)},
      {"All", reduction(Reduction::Min, Bools)},
      {"Any", reduction(Reduction::Max, Bools)},
      {"Softmax", {1, [](Importer &b) { return importSoftmax(b, false); }}},
      {"LogSoftmax", {1, [](Importer &b) { return importSoftmax(b, true); }}},
  });
}
