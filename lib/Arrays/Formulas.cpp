//===- Formulas.cpp - Functions of elements that front ends share ---------===//

#include "Arrays/Formulas.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::vox;

Scalar vox::absolute(Scalar x) {
  return x.isFloat() ? x.apply<math::AbsFOp>() : select(x < x.like(0), -x, x);
}

Scalar vox::sign(Scalar x) {
  return select(x < x.like(0), x.like(-1), select(x.like(0) < x, x.like(1), x));
}

/// Whether a quotient that was rounded toward zero was rounded up.
static Scalar wasRoundedUp(Scalar remainder, Scalar y) {
  Scalar zero = y.like(0);
  return ~(remainder == zero) & ((remainder < zero) ^ (y < zero));
}

Scalar vox::floorQuotient(Scalar x, Scalar y) {
  Scalar quotient = x / y;
  return select(wasRoundedUp(x % y, y), quotient - x.like(1), quotient);
}

Scalar vox::floorRemainder(Scalar x, Scalar y) {
  Scalar remainder = x % y;
  return select(wasRoundedUp(remainder, y), remainder + y, remainder);
}

Scalar vox::power(Scalar x, Scalar y) {
  if (x.isFloat())
    return x.apply<math::PowFOp>(y);
  // Square and multiply, from the exponent's highest bit down.
  int64_t bits = x.getType().getIntOrFloatBitWidth();
  Scalar result = x.like(1);
  result.value = x.b->fold(bits, result.value, [&](Value partial, Size i) {
    Scalar shift{x.b, x.b->fromSize(bits - 1 - i, x.getType()), true};
    Scalar isSet = (y.apply<arith::ShRUIOp>(shift) & y.like(1)) == y.like(1);
    Scalar root{x.b, partial, x.isUnsigned};
    return (root * root * select(isSet, x, x.like(1))).value;
  });
  return select(y < y.like(0), x.like(0), result);
}

Scalar vox::sigmoid(Scalar x) {
  return x.like(1) / (x.like(1) + (-x).apply<math::ExpOp>());
}
