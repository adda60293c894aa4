//===- Readers.cpp - The taps that lie on a position ----------------------===//

#include "Dialect/Vox/IR/Readers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::vox;

Readers::Readers(const WindowAxis &window) : axis(window) {
  auto swap = [&] {
    std::swap(axis.taps, axis.outputSize);
    std::swap(axis.stride, axis.dilation);
    isSwapped = !isSwapped;
  };
  int64_t most = getMost().getConstant().value_or(kMaxElements);
  if (!axis.outputSize.getConstant())
    return;
  swap();
  if (getMost().getStatic() >= most || axis.taps.is(0))
    swap();
}

Size Readers::getMost() const {
  return ceilDiv(axis.taps, axis.stride / std::gcd(axis.stride, axis.dilation));
}

Readers::Phase Readers::getPhase(Size position) const {
  Size padded = position + axis.before;
  if (axis.stride == 1)
    return {padded, 0};
  Size quotient = floorDiv(padded, axis.stride);
  return {quotient, padded - quotient * axis.stride};
}

/// The number whose product with `factor` is 1 modulo `modulus`, by Euclid's
/// algorithm. The two must have no common divisor.
static int64_t invertModulo(int64_t factor, int64_t modulus) {
  factor %= modulus;
  return factor <= 1
             ? factor
             : modulus - (invertModulo(modulus, factor) * modulus - 1) / factor;
}

Readers::Reader Readers::get(Phase position, Size which) const {
  // This solves `output * stride + tap * dilation = quotient * stride + phase`.
  // Modulo the stride, that is `tap * dilation = phase`, whose solutions are
  // `gap` apart. `first` is the least, and its output lies `behind` the
  // quotient. Without a dilation, the first tap is the phase itself.
  int64_t stride = axis.stride, dilation = axis.dilation;
  int64_t common = std::gcd(stride, dilation), gap = stride / common;
  Size first = position.phase, behind = 0, exists = true;
  if (dilation > 1 && stride > 1) {
    first =
        floorDiv(position.phase, common) * invertModulo(dilation / common, gap);
    first = first - floorDiv(first, gap) * gap;
    Size excess = first * dilation - position.phase;
    behind = floorDiv(excess, stride);
    // There is no solution unless the common divisor divides the phase too.
    exists = common == 1 ? true : excess <= behind * stride;
  }
  Size output = position.quotient - behind - which * (dilation / common);
  Size tap = first + which * gap;
  if (gap > 1 && !(axis.taps % gap).is(0))
    exists = exists & (tap < axis.taps);
  exists = exists & (0 <= output) & (output < axis.outputSize);
  return isSwapped ? Reader{tap, output, exists} : Reader{output, tap, exists};
}
