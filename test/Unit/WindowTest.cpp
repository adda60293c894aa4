//===- WindowTest.cpp - The arithmetic of windows -------------------------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/Readers.h"

#include <gtest/gtest.h>

#include <set>

using namespace mlir;
using namespace mlir::vox;

namespace {

/// A window along the width only.
struct Case {
  int64_t size, taps, stride, dilation;
  Padding padding;
  int64_t before = 0, after = 0;
  bool ceilMode = false, mayCrop = false;

  std::optional<WindowAxis> resolve() const {
    std::array<int64_t, 5> sizes{1, 1, 1, taps, 1}, strides{1, 1, 1, stride, 1},
        dilations{1, 1, 1, dilation, 1};
    std::array<int64_t, 10> pads{0, 0, 0, 0, 0, 0, before, after, 0, 0};
    Window window;
    window.sizes = sizes;
    window.strides = strides;
    window.dilations = dilations;
    if (padding == Padding::EXPLICIT)
      window.explicitPaddings = pads;
    window.padding = padding;
    window.ceilMode = ceilMode;
    window.mayCrop = mayCrop;
    SizeBuilder builder(std::nullopt, "");
    auto axes = window.resolve(builder, Shape{1, 1, 1, size, 1});
    return failed(axes) ? std::nullopt : std::optional(axes->back());
  }
  int64_t getOutputs() const { return resolve()->outputSize.getStatic(); }
};

TEST(Window, Valid) {
  EXPECT_EQ((Case{7, 3, 2, 1, Padding::VALID}).getOutputs(), 3);
  EXPECT_EQ((Case{7, 3, 1, 3, Padding::VALID}).getOutputs(), 1);
}

TEST(Window, RoundsTowardZeroBeforeItFails) {
  EXPECT_EQ((Case{4, 5, 1, 1, Padding::VALID}).getOutputs(), 0);
  EXPECT_EQ((Case{4, 7, 2, 1, Padding::VALID}).getOutputs(), 0);
  EXPECT_FALSE((Case{4, 6, 1, 1, Padding::VALID}).resolve());
}

TEST(Window, SamePutsTheOddCellAfter) {
  WindowAxis axis = *Case{6, 4, 1, 1, Padding::SAME}.resolve();
  EXPECT_TRUE(axis.outputSize.is(6) && axis.before.is(1) && axis.after.is(2));
}

TEST(Window, OnlyPatchesCrop) {
  Case sparse{10, 1, 5, 1, Padding::SAME};
  EXPECT_TRUE(sparse.resolve()->before.is(0));
  sparse.mayCrop = true;
  EXPECT_TRUE(sparse.resolve()->before.is(-2));
}

TEST(Window, CeilModeDropsAWindowThatStartsPastTheInput) {
  EXPECT_EQ((Case{5, 2, 2, 1, Padding::VALID, 0, 0, true}).getOutputs(), 3);
  EXPECT_EQ((Case{5, 2, 2, 1, Padding::EXPLICIT, 1, 1, true}).getOutputs(), 3);
}

TEST(Window, RefusesWhatWouldOverflow) {
  EXPECT_FALSE((Case{9, 1 << 20, 1, 1 << 20, Padding::SAME}).resolve());
  EXPECT_FALSE((Case{9, 1, 1, 1, Padding::EXPLICIT, INT64_MAX}).resolve());
}

TEST(Window, DivisorCountsTaps) {
  forEachPosition({6, 4, 3, 3, 4, 4, 2}, [](ArrayRef<int64_t> p) {
    Case c{p[0] + 1,          p[1] + 1, p[2] + 1, p[3] + 1,
           Padding::EXPLICIT, p[4],     p[5],     p[6] != 0};
    std::optional<WindowAxis> axis = c.resolve();
    for (int64_t o = 0; axis && o < axis->outputSize.getStatic(); ++o) {
      int64_t inside = 0, padded = 0;
      for (int64_t tap = 0; tap < c.taps; ++tap) {
        int64_t at = o * c.stride - c.before + tap * c.dilation;
        inside += at >= 0 && at < c.size;
        padded += at < c.size + c.after;
      }
      // A window with nothing to count sums to zero, so any divisor will do.
      EXPECT_TRUE(inside == 0 || axis->getDivisor(o, false).is(inside));
      EXPECT_TRUE(padded == 0 || axis->getDivisor(o, true).is(padded));
      EXPECT_GT(axis->getDivisor(o, false).getStatic(), 0);
    }
  });
}

TEST(Window, ReadersInvertPositions) {
  forEachPosition({12, 6, 6, 6, 3, 2}, [](ArrayRef<int64_t> p) {
    Case c{p[0] + 1,
           p[1] + 1,
           p[2] + 1,
           p[3] + 1,
           p[5] ? Padding::SAME : Padding::EXPLICIT,
           p[5] ? 0 : p[4]};
    c.mayCrop = true;
    std::optional<WindowAxis> axis = c.resolve();
    if (!axis)
      return;
    std::multiset<std::array<int64_t, 3>> expected, found;
    forEachPosition({axis->outputSize.getStatic(), c.taps}, [&](auto tap) {
      if (Size at = axis->getPosition(tap[0], tap[1]); axis->contains(at).is(1))
        expected.insert({at.getStatic(), tap[0], tap[1]});
    });
    Readers readers(*axis);
    forEachPosition({c.size, readers.getMost().getStatic()}, [&](auto turn) {
      auto [output, tap, exists] =
          readers.get(readers.getPhase(turn[0]), turn[1]);
      if (exists.is(1))
        found.insert({turn[0], output.getStatic(), tap.getStatic()});
    });
    EXPECT_EQ(found, expected);
  });
}

} // namespace
