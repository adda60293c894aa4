//===- Halves.cpp - Conversions of f16, for processors without them -------===//
//
// LLVM would call a function for each element.
//
//===----------------------------------------------------------------------===//

#include "Codegen/LLVM/MathFunctions.h"
#include "Codegen/LLVM/MathValue.h"

using namespace mlir;
using namespace mlir::vox;

/// How much longer f32's fraction is, and how much larger its exponent's bias.
static constexpr int64_t kShift = 13, kRebias = (127 - 15) << 23;
/// The bits of f16's infinity, and as an f32 those of its least normal number.
static constexpr int64_t kHalfInfinity = 0x7c00,
                         kLeastNormal = kRebias + (1 << 23);

static MathValue extend(MathValue half) {
  Type f32 = half.builder->getF32Type();
  MathValue bits =
      half.toBits().convert<arith::ExtUIOp>(half.builder->getI32Type());
  MathValue magnitude = bits & 0x7fff, normal = (magnitude << kShift) + kRebias;
  // A denormal is the normal number with its fraction, less the implicit one.
  MathValue denormal = (normal + (1 << 23)).fromBits(f32) - 0x1p-14;
  MathValue result =
      normal.unless(magnitude > kHalfInfinity - 1, normal + kRebias)
          .unless(magnitude < 0x400, denormal.toBits());
  return (result | ((bits ^ magnitude) << 16)).fromBits(f32);
}

static MathValue truncate(MathValue x) {
  MathValue bits = x.toBits(), magnitude = bits & 0x7fffffff;
  // Adding just under half of the last place, and its bit, rounds to even.
  MathValue normal =
      (magnitude + (0xfff - kRebias) + ((magnitude >> kShift) & 1)) >> kShift;
  // The last place of 0.5 is that of a denormal, so this sum rounds as it must.
  MathValue denormal =
      (magnitude.fromBits(x.getElement()) + 0.5).toBits() & 0x7ff;
  MathValue result = normal.unless(magnitude < kLeastNormal, denormal);
  result = result.unless(result > kHalfInfinity, kHalfInfinity)
               .unless(magnitude > 0x7f800000, kHalfInfinity | 0x200);
  return (result | ((bits ^ magnitude) >> 16))
      .convert<arith::TruncIOp>(x.builder->getI16Type())
      .fromBits(x.builder->getF16Type());
}

void vox::expandHalfConversion(Operation *op) {
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  if (truncation ? truncation.getRoundingmode().has_value()
                 : !isa<arith::ExtFOp>(op))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  MathValue from{&builder, op->getOperand(0)}, to{&builder, op->getResult(0)};
  if (from.getElement().isF16() && to.getElement().isF32())
    to.value.replaceAllUsesWith(extend(from).value);
  else if (from.getElement().isF32() && to.getElement().isF16())
    to.value.replaceAllUsesWith(truncate(from).value);
  else
    return;
  op->erase();
}
