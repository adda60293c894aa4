//===- IndexTest.cpp - Polynomial indices ---------------------------------===//

#include "Codegen/Analysis/Index.h"

#include <gtest/gtest.h>

using namespace mlir::vox;

namespace {

TEST(Index, DelinearizingAndLinearizingCancel) {
  IndexContext indices;
  Index offset = indices.createVariable({0});
  Index width = indices.createVariable({1}),
        channels = indices.createVariable({1});
  Indices at = indices.delinearize(offset, {7, width, channels});
  EXPECT_TRUE((at[0] * width + at[1]) * channels + at[2] == offset);
}

TEST(Index, IntervalsDecideQuotients) {
  IndexContext indices;
  Index row = indices.createVariable({0}),
        column = indices.createVariable({0, 15});
  EXPECT_TRUE(indices.floorDiv(row * 16 + column, 16) == row);
  EXPECT_TRUE(indices.floorDiv(column - 17, 32) == -1);
  EXPECT_FALSE(indices.floorDiv(row * 16 + column + 1, 16) == row);
}

TEST(Index, SubstitutionEvaluatesQuotients) {
  IndexContext indices;
  Index x = indices.createVariable({});
  Index remainder = indices.mod(x * 5 - 1, 3);
  for (int64_t value = -7; value <= 7; ++value)
    EXPECT_EQ(
        indices.substitute(remainder, {{*x.getAtom(), value}}).getConstant(),
        ((value * 5 - 1) % 3 + 3) % 3);
}

TEST(Index, IntervalsSaturate) {
  IndexContext indices;
  Index big = indices.createVariable({1, int64_t{1} << 40});
  Interval square = indices.getInterval(big * big);
  EXPECT_EQ(square.low, 1);
  EXPECT_EQ(square.high, Interval::kInfinity);
  EXPECT_FALSE(indices.isNonNegative(big - big * big));
}

} // namespace
