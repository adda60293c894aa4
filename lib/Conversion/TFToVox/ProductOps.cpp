//===- ProductOps.cpp - Matrix products -----------------------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Utils/Scalar.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// BatchMatMulV3 may multiply in a wider type than its operands have.
static LogicalResult convertFactors(Importer &b) {
  Type type = b.getResultElement();
  for (auto [i, factor] : llvm::enumerate(b.operands)) {
    if (failed(b.requireKind(i, Numbers)))
      return failure();
    bool isUnsigned = b.isUnsigned(i);
    if (factor.getElement() != type)
      factor.value = b.map(factor.value, type, [&](Value x) {
        return convert({&b, x, isUnsigned}, type, false).value;
      });
  }
  return success();
}

static LogicalResult importProduct(Importer &b, bool isBatched) {
  FailureOr<bool> flips[] = {
      b.getBool(isBatched ? "adj_x" : "transpose_a", false),
      b.getBool(isBatched ? "adj_y" : "transpose_b", false)};
  if (failed(flips[0]) || failed(flips[1]) || failed(convertFactors(b)))
    return failure();
  for (auto [input, flip] : llvm::zip_equal(b.operands, flips)) {
    if (input.getRank() < 2 || (!isBatched && input.getRank() > 2))
      return b.error() << "needs matrices, but has " << input.value.getType();
    if (isBatched && *flip && isa<ComplexType>(input.getElement()))
      input.value = b.map(input.value, input.getElement(),
                          [&](Value x) { return conjugate({&b, x}).value; });
  }
  return b.define(
      b.multiplyMatrices(b.operands[0], *flips[0], b.operands[1], *flips[1]));
}

static LogicalResult importEinsum(Importer &b) {
  FailureOr<StringRef> equation = b.getString("equation", std::nullopt);
  if (failed(equation) || failed(convertFactors(b)))
    return failure();
  return b.define(b.einsum(*equation, b.operands));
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
