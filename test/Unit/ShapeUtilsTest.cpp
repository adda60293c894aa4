//===- ShapeUtilsTest.cpp - Constant tensors as arrays and shapes ---------===//

#include "vox/Utils/ShapeUtils.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Diagnostics.h"

#include <gtest/gtest.h>

using namespace mlir;
using vox::ShapeUtils;

namespace {

using Longs = SmallVector<int64_t>;
constexpr int64_t kDynamic = ShapedType::kDynamic;

struct ShapeUtilsTest : testing::Test {
  Attribute parse(StringRef text) { return parseAttribute(text, &context); }

  /// Whether `result` is a failure, and the last error mentions `word`.
  template <typename T>
  bool fails(const FailureOr<T> &result, StringRef word) {
    return failed(result) && StringRef(message).contains(word);
  }

  MLIRContext context;
  Location loc = UnknownLoc::get(&context);
  std::string message;
  ScopedDiagnosticHandler handler{
      &context, [this](Diagnostic &error) { message = error.str(); }};
};

TEST_F(ShapeUtilsTest, FlattensAndKeepsTheSign) {
  EXPECT_EQ(*ShapeUtils::getLongArray(
                parse("dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>"), loc),
            (Longs{1, -2, 3, 4}));
  EXPECT_EQ(*ShapeUtils::getIntArray(parse("dense<200> : tensor<2xui8>"), loc),
            (SmallVector<int32_t>{200, 200}));
}

TEST_F(ShapeUtilsTest, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(fails(
      ShapeUtils::getIntArray(parse("dense<2147483648> : tensor<i64>"), loc),
      "2147483648"));
  EXPECT_TRUE(
      fails(ShapeUtils::getLongArray(
                parse("dense<9223372036854775808> : tensor<ui64>"), loc),
            "9223372036854775808"));
  EXPECT_TRUE(fails(
      ShapeUtils::getLongArray(parse("dense<1.0> : tensor<f32>"), loc), "f32"));
}

TEST_F(ShapeUtilsTest, ReadsOnlyConstantValues) {
  context.loadDialect<arith::ArithDialect>();
  Block block;
  auto builder = OpBuilder(&context);
  builder.setInsertionPointToEnd(&block);
  Value constant = arith::ConstantOp::create(
      builder, loc, cast<TypedAttr>(parse("dense<[4, -1]> : tensor<2xi32>")));
  EXPECT_EQ(*ShapeUtils::toShape(constant), (Longs{4, kDynamic}));
  EXPECT_TRUE(
      fails(ShapeUtils::getIntArray(block.addArgument(constant.getType(), loc)),
            "constant"));
}

TEST_F(ShapeUtilsTest, ToShapeRefusesOtherNegatives) {
  EXPECT_TRUE(fails(
      ShapeUtils::toShape(parse("dense<[3, -2]> : tensor<2xi64>"), loc), "-2"));
}

TEST_F(ShapeUtilsTest, Reduce) {
  Longs shape{2, 3, 4, 5};
  EXPECT_EQ(*ShapeUtils::reduce(shape, 1, loc), Longs{120});
  EXPECT_EQ(*ShapeUtils::reduce(shape, 2, loc), (Longs{2, 60}));
  EXPECT_EQ(*ShapeUtils::reduce(shape, 3, loc), (Longs{2, 3, 20}));
  EXPECT_EQ(*ShapeUtils::reduce(shape, -1, loc), (Longs{2, 3, 20}));
  EXPECT_EQ(*ShapeUtils::reduce(shape, 4, loc), shape);
  EXPECT_EQ(*ShapeUtils::reduce({2, kDynamic, 4}, 2, loc),
            (Longs{2, kDynamic}));
  for (int64_t axis : {0, 5, -4})
    EXPECT_TRUE(
        fails(ShapeUtils::reduce(shape, axis, loc), std::to_string(axis)));
  EXPECT_TRUE(failed(ShapeUtils::reduce({INT64_MAX, 2}, 1, loc)));
}

} // namespace
