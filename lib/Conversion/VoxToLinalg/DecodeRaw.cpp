//===- DecodeRaw.cpp - What decode_raw computes ---------------------------===//
//
// Words are put together by shifting bytes, which needs no alignment and means
// the same on any host.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::vox;

/// Cuts each row of bytes to `length`, or pads it with zeros.
static Value fitRows(TensorBuilder &b, Value bytes, Size length) {
  Shape shape = b.getShape(bytes);
  Size available = std::exchange(shape.back(), length);
  if (available.getConstant() == length.getConstant())
    return bytes;
  Value zero = b.zero(b.builder.getI8Type());
  return b.generate(shape, zero.getType(), [&](ArrayRef<Size> position) {
    return b.guard(
        position.back() < available, [&] { return b.extract(bytes, position); },
        zero);
  });
}

/// Joins each `size` bytes of a row into one of its `count` words.
static Value joinBytes(TensorBuilder &b, Value bytes, Size count, int64_t size,
                       bool littleEndian) {
  if (size == 1)
    return bytes;
  Type type = b.builder.getIntegerType(8 * size);
  Shape shape = b.getShape(bytes);
  shape.back() = count;
  // IREE miscompiles this as a linalg reduction, so it is a loop.
  return b.generate(shape, type, [&](ArrayRef<Size> position) {
    return b.fold(size, b.zero(type), [&](Value word, Size i) -> Value {
      Shape source(position);
      source.back() = source.back() * size + i;
      Size shift = (littleEndian ? i : size - 1 - i) * 8;
      Value wide = b.create<arith::ExtUIOp>(type, b.extract(bytes, source));
      return b.create<arith::OrIOp>(
          word, b.create<arith::ShLIOp>(wide, b.fromSize(shift, type)));
    });
  });
}

Value vox::lower(TensorBuilder &b, DecodeRawOp op, const Lowering &lowering) {
  Type type = lowering.element;
  Size count = lowering.resultShape.back();
  Value bytes = lowering.input;
  if (op.getFixedLength())
    bytes = fitRows(b, bytes, count * getElementBytes(type));

  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    Value words = joinBytes(b, bytes, count * 2, getElementBytes(part),
                            op.getLittleEndian());
    return b.generate(
        lowering.resultShape, type, [&](ArrayRef<Size> position) -> Value {
          auto getPart = [&](int64_t i) -> Value {
            Shape source(position);
            source.back() = source.back() * 2 + i;
            return b.create<arith::BitcastOp>(part, b.extract(words, source));
          };
          Value real = getPart(0);
          return b.create<complex::CreateOp>(type, real, getPart(1));
        });
  }

  Value words =
      joinBytes(b, bytes, count, getElementBytes(type), op.getLittleEndian());
  if (getElementTypeOrSelf(words) == type)
    return words;
  return b.map(words, type, [&](Value word) -> Value {
    if (type.isInteger(1))
      return b.create<arith::CmpIOp>(arith::CmpIPredicate::ne, word,
                                     b.zero(word.getType()));
    return b.create<arith::BitcastOp>(type, word);
  });
}
