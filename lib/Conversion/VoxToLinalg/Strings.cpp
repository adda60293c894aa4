//===- Strings.cpp - What the ops on strings compute ----------------------===//
//
// A tensor of strings has become begins, ends and data. A substring only moves
// the offsets, and decode_raw gathers each string into a row of bytes.
//
// The offsets come from the caller, so each op checks them before it reads. A
// check can't stand in the body of a linalg op. So a reduction finds the first
// string at fault, and one check after it reports that string.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Lowerings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::vox;

/// Returns the first `i` at which `isGood(i, begins[i], ends[i])` is false, or
/// the number of strings if there is none.
static Size findFirstBad(TensorBuilder &b, Value begins, Value ends, Size count,
                         function_ref<Size(Size, Size, Size)> isGood) {
  Type i64 = b.builder.getI64Type();
  Value init = b.fill({}, b.fromSize(count, i64));
  AffineExpr loop = b.builder.getAffineDimExpr(0);
  Value first = b.combine(
      {begins, ends}, {{loop}, {loop}}, init,
      [&](ValueRange elements) -> Value {
        Size i = b.get(b.create<linalg::IndexOp>(0).getResult());
        Size begin = b.toSize(elements[0]), end = b.toSize(elements[1]);
        Size bad = select(isGood(i, begin, end), count, i);
        return b.create<arith::MinSIOp>(elements[2], b.fromSize(bad, i64));
      });
  return b.toSize(b.extract(first, {}));
}

namespace {
/// The offsets of strings, in one list.
struct Offsets {
  Offsets(TensorBuilder &b, const Strings &strings)
      : b(b), count(product(b.getShape(strings.begins))),
        dataSize(b.getShape(strings.data).front()),
        begins(b.reshape(strings.begins, count)),
        ends(b.reshape(strings.ends, count)) {}

  /// Zero past the last string.
  Size read(Value offsets, Size i) {
    return b.toSize(b.guard(
        i < count, [&] { return b.extract(offsets, i); },
        b.zero(b.builder.getI64Type())));
  }
  Size getLength(Size i) {
    Size begin = read(begins, i);
    return read(ends, i) - begin;
  }

  /// Checks that strings lie inside the data, up to the first whose length
  /// fails `isGood(i, length)`. Returns that one, or `count`.
  Size findBadLength(function_ref<Size(Size, Size)> isGood) {
    auto isInside = [&](Size begin, Size end) {
      Size isOrdered = (0 <= begin) & (begin <= end);
      return isOrdered & (end <= dataSize);
    };
    if (count.is(0))
      return count;
    Size bad =
        findFirstBad(b, begins, ends, count, [&](Size i, Size begin, Size end) {
          Size inside = isInside(begin, end);
          return inside & isGood(i, end - begin);
        });
    Size begin = read(begins, bad), end = read(ends, bad);
    (void)b.require(isInside(begin, end),
                    "string {} must lie inside the {} bytes of data, but runs "
                    "from {} to {}",
                    {bad, dataSize, begin, end});
    return bad;
  }

  TensorBuilder &b;
  Size count, dataSize;
  Value begins, ends;
};
} // namespace

/// `getPos` and `getLen` take a string's number, which may be past the last.
static Strings cut(TensorBuilder &b, const Strings &strings,
                   function_ref<Size(Offsets &, Size)> getPos,
                   function_ref<Size(Offsets &, Size)> getLen) {
  Offsets offsets(b, strings);
  Size bad = offsets.findBadLength([&](Size i, Size length) {
    Size pos = getPos(offsets, i);
    return (0 - length <= pos) & (pos <= length);
  });
  (void)b.require(bad == offsets.count,
                  "pos must lie inside each string, but is {} where string {} "
                  "has {} bytes",
                  {getPos(offsets, bad), bad, offsets.getLength(bad)});

  Shape shape = b.getShape(strings.begins);
  auto move = [&](bool isEnd) {
    Type i64 = b.builder.getI64Type();
    return b.generate(shape, i64, [&](ArrayRef<Size> at) {
      Size i = 0;
      for (auto [index, size] : llvm::zip_equal(at, shape))
        i = i * size + index;
      Size pos = getPos(offsets, i), len = getLen(offsets, i);
      Size begin = b.toSize(b.extract(strings.begins, at));
      Size end = b.toSize(b.extract(strings.ends, at));
      begin = select(pos < 0, end, begin) + pos;
      end = select(len < 0, end, min(begin + min(len, kMaxElements), end));
      return b.fromSize(isEnd ? end : begin, i64);
    });
  };
  return {move(/*isEnd=*/false), move(/*isEnd=*/true), strings.data};
}

Strings vox::cutStrings(TensorBuilder &b, SubstrOp op, const Strings &strings) {
  return cut(
      b, strings, [&](Offsets &, Size) { return op.getPosAttr().getInt(); },
      [&](Offsets &, Size) { return op.getLenAttr().getInt(); });
}

Strings vox::cutStrings(TensorBuilder &b, DynamicSubstrOp op,
                        const Strings &strings) {
  Shape shape = b.getShape(op.getPos()), given = b.getShape(strings.begins);
  auto repeat = [&](Value offsets) {
    return b.generate(shape, b.builder.getI64Type(), [&](ArrayRef<Size> at) {
      Shape source;
      for (auto [index, size] : llvm::zip_equal(at, given))
        source.push_back(size.is(1) ? 0 : index);
      return b.extract(offsets, source);
    });
  };
  Value starts = b.reshape(op.getPos(), product(shape));
  Value lengths = b.reshape(op.getLen(), product(shape));
  return cut(
      b, {repeat(strings.begins), repeat(strings.ends), strings.data},
      [&](Offsets &offsets, Size i) { return offsets.read(starts, i); },
      [&](Offsets &offsets, Size i) { return offsets.read(lengths, i); });
}

/// Checks the offsets, and returns the length that the strings are decoded at.
static Size checkLength(TensorBuilder &b, DecodeRawOp op,
                        const Strings &strings) {
  Offsets offsets(b, strings);
  if (std::optional<int64_t> fixedLength = op.getFixedLength()) {
    offsets.findBadLength([](Size, Size) { return true; });
    return *fixedLength;
  }
  Size length = offsets.getLength(0);
  Size bad =
      offsets.findBadLength([&](Size, Size size) { return size == length; });
  (void)b.require(bad == offsets.count,
                  "all strings must have one length, but string 0 has {} bytes "
                  "and string {} has {}",
                  {length, bad, offsets.getLength(bad)});
  int64_t declared = op.getType().getShape().back();
  if (ShapedType::isDynamic(declared))
    return length;
  return select(offsets.count == 0,
                declared * getElementBytes(op.getType().getElementType()),
                length);
}

FailureOr<Value> vox::gatherStrings(TensorBuilder &b, DecodeRawOp op,
                                    const Strings &strings) {
  Shape shape = b.getShape(strings.begins);
  shape.push_back(checkLength(b, op, strings));
  // Strings may share their bytes, so the data's size is no bound.
  if (failed(b.requireWithinLimit("the input", shape)))
    return failure();
  Value zero = b.zero(b.builder.getI8Type());
  return b.generate(shape, zero.getType(), [&](ArrayRef<Size> position) {
    auto read = [&](Value offsets) {
      return b.toSize(b.extract(offsets, position.drop_back()));
    };
    Size offset = read(strings.begins) + position.back();
    return b.guard(
        op.getFixedLength() ? offset < read(strings.ends) : true,
        [&] { return b.extract(strings.data, offset); }, zero);
  });
}
