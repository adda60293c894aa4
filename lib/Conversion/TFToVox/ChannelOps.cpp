//===- ChannelOps.cpp - Ops with a value for each channel -----------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Utils/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// Finds the channels of the first operand.
static FailureOr<int64_t> getChannelDim(Importer &b) {
  FailureOr<StringRef> format = b.getString("data_format", "NHWC");
  int64_t rank = b.operands[0].getRank();
  if (failed(format))
    return failure();
  if (rank < 2)
    return b.error() << "needs a rank of 2 or more, but has " << rank;
  return format->starts_with("NC") ? 1 : rank - 1;
}

/// Returns a vector in the shape that broadcasts along the channels.
static FailureOr<Array> alignWithChannels(Importer &b, int64_t dim,
                                          unsigned operand, StringRef name) {
  const Array &input = b.operands[0], &vector = b.operands[operand];
  if (failed(b.requireRank(operand, 1, name)) ||
      failed(b.require(vector.shape[0] == input.shape[dim],
                       name + " must have {} channels, but has {}",
                       {input.shape[dim], vector.shape[0]})))
    return failure();
  Shape shape{input.shape[dim]};
  Array aligned = b.toArray(vector.value, shape);
  shape.resize(input.getRank() - dim, 1);
  return b.toArray(b.reshape(aligned, shape), shape);
}

/// Applies `formula` in f32 or wider, and rounds to `type`.
static Array compute(Importer &b, ArrayRef<Array> inputs, Type type,
                     function_ref<Scalar(ArrayRef<Scalar>)> formula) {
  return *b.broadcastAndZip(inputs, type, [&](ValueRange elements) {
    auto x = llvm::map_to_vector(elements, [&](Value element) {
      return convert({&b, element}, widen(type), false);
    });
    return convert(formula(x), type, false).value;
  });
}

static Array sumEachChannel(Importer &b, const Array &input, int64_t dim) {
  SmallVector<bool> isSummed(input.getRank(), true);
  isSummed[dim] = false;
  return b.reduce(Reduction::Sum, input, isSummed, /*keepsDims=*/false,
                  /*isUnsigned=*/false);
}

static LogicalResult importBiasAdd(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<int64_t> dim = getChannelDim(b);
  if (failed(dim) || failed(b.requireKind(0, Numbers)) ||
      failed(b.requireOneType(0, 2)))
    return failure();
  FailureOr<Array> bias = alignWithChannels(b, *dim, 1, "the bias");
  if (failed(bias))
    return failure();
  return b.define(compute(b, {input, *bias}, input.getElement(),
                          [](ArrayRef<Scalar> x) { return x[0] + x[1]; }));
}

static LogicalResult importBiasAddGrad(Importer &b) {
  FailureOr<int64_t> dim = getChannelDim(b);
  if (failed(dim) || failed(b.requireKind(0, Numbers)))
    return failure();
  return b.define(sumEachChannel(b, b.operands[0], *dim));
}

namespace {
/// A batch normalisation at inference, as Keras 2 exports it.
struct BatchNorm {
  /// The mean and the variance are operands 3 and 4 in its gradient too.
  static FailureOr<BatchNorm> read(Importer &b, unsigned scaleOperand) {
    FailureOr<int64_t> dim = getChannelDim(b);
    FailureOr<double> epsilon = b.getFloat("epsilon", 1e-4F);
    FailureOr<bool> isTraining = b.getBool("is_training", true);
    if (failed(dim) || failed(epsilon) || failed(isTraining))
      return failure();
    if (*isTraining)
      return b.error() << "is_training must be false; pass training=False";
    for (unsigned i : llvm::seq(5U))
      if (failed(b.requireKind(i, Floats)))
        return failure();
    auto scale = alignWithChannels(b, *dim, scaleOperand, "the scale"),
         mean = alignWithChannels(b, *dim, 3, "the mean"),
         variance = alignWithChannels(b, *dim, 4, "the variance");
    if (failed(scale) || failed(mean) || failed(variance))
      return failure();
    Array inverse =
        compute(b, *variance, variance->getElement(), [&](ArrayRef<Scalar> x) {
          return (x[0] + x[0].like(*epsilon)).apply<math::RsqrtOp>();
        });
    return BatchNorm{*dim, *scale, *mean, inverse};
  }

  int64_t dim;
  Array scale, mean, inverseDeviation;
};
} // namespace

static LogicalResult importBatchNorm(Importer &b) {
  const Array &input = b.operands[0];
  FailureOr<BatchNorm> norm = BatchNorm::read(b, 1);
  if (failed(norm))
    return failure();
  FailureOr<Array> offset = alignWithChannels(b, norm->dim, 2, "the offset");
  if (failed(offset))
    return failure();
  Array result = compute(
      b, {input, norm->mean, norm->inverseDeviation, norm->scale, *offset},
      input.getElement(),
      [](ArrayRef<Scalar> x) { return (x[0] - x[1]) * (x[2] * x[3]) + x[4]; });
  // The others are the statistics, and what the gradient is given of them.
  const Array &mean = b.operands[3], &variance = b.operands[4];
  b.results = {result, mean, variance, mean, variance, mean};
  return success();
}

static LogicalResult importBatchNormGrad(Importer &b) {
  const Array &g = b.operands[0];
  FailureOr<BatchNorm> norm = BatchNorm::read(b, 2);
  if (failed(norm) ||
      failed(b.requireSameShape("the input", g.shape, b.operands[1].shape)))
    return failure();
  Type type = norm->scale.getElement();
  Array input = b.toArray(b.operands[1].value, g.shape);
  Array terms =
      compute(b, {g, input, norm->mean, norm->inverseDeviation}, type,
              [](ArrayRef<Scalar> x) { return x[0] * (x[1] - x[2]) * x[3]; });
  Array unused = b.toArray(b.empty(Size(0), type));
  b.results = {
      compute(b, {g, norm->inverseDeviation, norm->scale}, g.getElement(),
              [](ArrayRef<Scalar> x) { return x[0] * (x[1] * x[2]); }),
      sumEachChannel(b, terms, norm->dim),
      sumEachChannel(b, {b.convert(g.value, type), g.shape}, norm->dim), unused,
      unused};
  return success();
}

void tf::addChannelRules(OpRules &rules) {
  rules.insert({
      {"BiasAdd", {2, importBiasAdd}},
      {"BiasAddGrad", {1, importBiasAddGrad}},
      {"FusedBatchNormV3", {5, importBatchNorm}},
      {"FusedBatchNormGradV3", {6, importBatchNormGrad}},
  });
}
