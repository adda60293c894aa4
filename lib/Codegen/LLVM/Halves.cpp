//===- Halves.cpp - Conversions of f16, for processors without them -------===//
//
// LLVM would call a function for each element.
//
//===----------------------------------------------------------------------===//

#include "Codegen/LLVM/Functions.h"
#include "Codegen/LLVM/Lanes.h"

using namespace mlir;
using namespace mlir::vox;

/// How much longer f32's fraction is, and how much larger its exponent's bias.
static constexpr int64_t kShift = 13, kRebias = (127 - 15) << 23;
/// The bits of f16's infinity, and as an f32 those of its least normal number.
static constexpr int64_t kHalfInfinity = 0x7c00,
                         kLeastNormal = kRebias + (1 << 23);

static Lanes extend(Lanes half) {
  Type f32 = half.b->getF32Type();
  Lanes bits = half.toBits().convert<arith::ExtUIOp>(half.b->getI32Type());
  Lanes magnitude = bits & 0x7fff, normal = (magnitude << kShift) + kRebias;
  // A denormal is the normal number with its fraction, less the implicit one.
  Lanes denormal = (normal + (1 << 23)).fromBits(f32) - 0x1p-14;
  Lanes result = normal.unless(magnitude > kHalfInfinity - 1, normal + kRebias)
                     .unless(magnitude < 0x400, denormal.toBits());
  return (result | ((bits ^ magnitude) << 16)).fromBits(f32);
}

static Lanes truncate(Lanes x) {
  Lanes bits = x.toBits(), magnitude = bits & 0x7fffffff;
  // Adding just under half of the last place, and its bit, rounds to even.
  Lanes normal =
      (magnitude + (0xfff - kRebias) + ((magnitude >> kShift) & 1)) >> kShift;
  // The last place of 0.5 is that of a denormal, so this sum rounds as it must.
  Lanes denormal = (magnitude.fromBits(x.getElement()) + 0.5).toBits() & 0x7ff;
  Lanes result = normal.unless(magnitude < kLeastNormal, denormal);
  result = result.unless(result > kHalfInfinity, kHalfInfinity)
               .unless(magnitude > 0x7f800000, kHalfInfinity | 0x200);
  return (result | ((bits ^ magnitude) >> 16))
      .convert<arith::TruncIOp>(x.b->getI16Type())
      .fromBits(x.b->getF16Type());
}

void vox::expandHalfConversion(Operation *op) {
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  if (truncation ? truncation.getRoundingmode().has_value()
                 : !isa<arith::ExtFOp>(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Lanes from{&b, op->getOperand(0)}, to{&b, op->getResult(0)};
  if (from.getElement().isF16() && to.getElement().isF32())
    to.value.replaceAllUsesWith(extend(from).value);
  else if (from.getElement().isF32() && to.getElement().isF16())
    to.value.replaceAllUsesWith(truncate(from).value);
  else
    return;
  op->erase();
}
