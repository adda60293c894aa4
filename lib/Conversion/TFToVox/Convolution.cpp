//===- Convolution.cpp - A convolution, and its two adjoints --------------===//

#include "Conversion/TFToVox/Convolution.h"

#include "Conversion/VoxToLinalg/Adjoints.h"
#include "Conversion/VoxToLinalg/Windows.h"
#include "Utils/Scalar.h"
#include "Utils/Structured.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;

/// The one value of all the elements of `tensor`, if it is a constant.
static FloatAttr findSplat(Value tensor) {
  tensor = getReshapedSource(tensor);
  Attribute value;
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  matchPattern(fill ? fill.value() : tensor, m_Constant(&value));
  if (auto splat = dyn_cast_if_present<SplatElementsAttr>(value))
    value = splat.getSplatValue<Attribute>();
  return dyn_cast_if_present<FloatAttr>(value);
}

static DenseElementsAttr findConstant(Value tensor) {
  DenseElementsAttr constant;
  matchPattern(getReshapedSource(tensor), m_Constant(&constant));
  return constant;
}

/// The taps are a filter's outermost dimensions. So they are all alike exactly
/// if shifting its bytes by one tap changes nothing.
static bool isSameAtEachTap(const Array &filter, int64_t taps) {
  if (findSplat(filter.value))
    return true;
  DenseElementsAttr constant = findConstant(filter.value);
  if (!constant)
    return false;
  ArrayRef<char> bytes = constant.getRawData();
  size_t tapBytes = bytes.size() / taps;
  return bytes.drop_front(tapBytes) == bytes.drop_back(tapBytes);
}

/// Whether `filter`, as a matrix with a row for each tap and channel, is an
/// identity. TensorFlow leaves a large one as the op that makes it.
static bool isIdentity(const Array &filter) {
  Size side = filter.shape.back();
  if (!side.getConstant() || !(product(filter.shape) == side * side).is(1))
    return false;
  if (auto op =
          getReshapedSource(filter.value).getDefiningOp<MatrixSetDiagOp>()) {
    FloatAttr rest = findSplat(op.getInput());
    FloatAttr diagonal = findSplat(op.getDiagonals());
    int64_t size = side.getStatic();
    return rest && diagonal && rest.getValue().isZero() &&
           diagonal.getValue().isExactlyValue(1) &&
           op.getK() == ArrayRef<int64_t>{0, 0} &&
           op.getType().getShape() == ArrayRef{size, size};
  }
  DenseElementsAttr constant = findConstant(filter.value);
  return constant &&
         llvm::all_of(llvm::enumerate(constant.getValues<APFloat>()),
                      [&](auto entry) {
                        return entry.value().isExactlyValue(
                            entry.index() % (side.getStatic() + 1) == 0);
                      });
}

static Array asType(ArrayBuilder &b, const Array &tensor, Type type) {
  return {b.convert(tensor.value, type), tensor.shape};
}

namespace {
/// The loops of a convolution or of an adjoint. Those that the result has come
/// first, in its order, and the others are summed over.
class LoopOrder {
public:
  /// Place is the position of a window, and Tap one in it. Each of the two is
  /// three loops. In and Out are the channels within a group.
  enum Loop : uint8_t {
    Batch,
    Place,
    Tap = Place + 3,
    Group = Tap + 3,
    In,
    Out
  };

  LoopOrder(const Convolution &convolution, ArrayRef<Loop> result)
      : b(convolution.b), axes(convolution.axes), groups(convolution.groups) {
    for (Loop loop : llvm::concat<const Loop>(result, kAll))
      for (int i = 0; i < (loop == Place || loop == Tap ? 3 : 1); ++i)
        if (loop != Group || groups > 1)
          order.insert(loop + i);
  }

  /// The positions in the padded input, the filter and the result, with their
  /// channels cut into groups.
  SmallVector<AffineExpr> inInput() const {
    SmallVector<AffineExpr> position{get(Batch)};
    for (auto [i, axis] : llvm::enumerate(axes))
      position.push_back(get(Place + i) * axis.stride +
                         get(Tap + i) * axis.dilation);
    return withChannel(position, In);
  }
  SmallVector<AffineExpr> inFilter() const {
    return withChannel({get(Tap), get(Tap + 1), get(Tap + 2), get(In)}, Out);
  }
  SmallVector<AffineExpr> inResult() const {
    return withChannel({get(Batch), get(Place), get(Place + 1), get(Place + 2)},
                       Out);
  }

  Shape split(Shape shape) const {
    if (groups > 1) {
      Size channels = shape.pop_back_val();
      shape.append({groups, channels / groups});
    }
    return shape;
  }
  Value split(const Array &tensor) const {
    return b.reshape(tensor, split(tensor.shape));
  }

private:
  static constexpr Loop kAll[] = {Batch, Place, Tap, Group, In, Out};

  AffineExpr get(unsigned loop) const {
    return b.builder.getAffineDimExpr(llvm::find(order, loop) - order.begin());
  }
  SmallVector<AffineExpr> withChannel(SmallVector<AffineExpr> position,
                                      Loop channel) const {
    if (groups > 1)
      position.push_back(get(Group));
    position.push_back(get(channel));
    return position;
  }

  ArrayBuilder &b;
  const WindowAxes &axes;
  int64_t groups;
  llvm::SmallSetVector<unsigned, 16> order;
};
} // namespace

static Array pad(const Convolution &c, const Array &input) {
  Array padded = c.b.toArray(padForWindows(c.b, input.value, c.axes));
  padded.shape.front() = input.shape.front();
  padded.shape.back() = input.shape.back();
  return padded;
}

static Shape getResultShape(const Convolution &c, const Array &input,
                            Size channels) {
  Shape shape = getOutputShape(input.shape, c.axes);
  shape.back() = channels;
  return shape;
}

static bool isEmpty(ArrayRef<Size> shape) {
  return llvm::is_contained(getStaticShape(shape), 0);
}

static Array getZeros(ArrayBuilder &b, ArrayRef<Size> shape, Type element) {
  return b.toArray(b.fill(shape, b.zero(element)), shape);
}

static Array multiply(const Convolution &c, const Array &input,
                      const Array &filter) {
  LoopOrder loops(c, {LoopOrder::Batch, LoopOrder::Place, LoopOrder::Group,
                      LoopOrder::Out});
  Shape shape = getResultShape(c, input, filter.shape.back());
  Array sums =
      c.b.contract({loops.split(pad(c, input)), loops.split(filter)},
                   {loops.inInput(), loops.inFilter()}, loops.split(shape),
                   product(ArrayRef(filter.shape).drop_back()));
  return c.b.toArray(c.b.reshape(sums, shape), shape);
}

static Array extractPatches(const Convolution &c, const Array &input,
                            Size channels) {
  SmallVector<int64_t> taps(Window::kRank, 1), strides = taps, dilations = taps;
  for (const WindowAxis &axis : c.axes) {
    taps[axis.dim] = axis.taps.getStatic();
    strides[axis.dim] = axis.stride;
    dilations[axis.dim] = axis.dilation;
  }
  // The op's own SAME may crop, which a convolution's never does.
  Shape shape = getResultShape(c, input, channels);
  auto type = RankedTensorType::get(getStaticShape(shape), input.getElement());
  return {c.b.create<ExtractVolumePatchesOp>(type, pad(c, input).value, taps,
                                             strides, Padding::VALID,
                                             ArrayRef<int64_t>(), dilations),
          shape};
}

/// For a filter that is the same at each tap, a convolution is a sum over each
/// window and a 1x1x1 convolution that mixes the channels. The two commute, so
/// they are taken in the order that leaves fewer channels to sum.
static Array pool(const Convolution &c, const Array &input, Array filter) {
  ArrayBuilder &b = c.b;
  Type element = input.getElement(), type = widen(element);
  FloatAttr splat = findSplat(filter.value);
  std::fill_n(filter.shape.begin(), c.axes.size(), 1);
  filter.value =
      splat ? b.fill(filter.shape, b.constant(type, splat.getValueAsDouble()))
            : b.convert(
                  b.slice(filter.value, Shape(Window::kRank, 0), filter.shape),
                  type);
  auto mix = [&](const Array &x) {
    if (filter.shape[3].is(1) && filter.shape[4].is(c.groups))
      return *b.broadcastAndZip({x, filter}, type, [&](ValueRange factors) {
        return (Scalar{&b, factors[0]} * Scalar{&b, factors[1]}).value;
      });
    Convolution pointwise{b, {}, c.groups};
    for (auto [axis, own] : llvm::zip_equal(pointwise.axes, c.axes)) {
      axis.dim = own.dim;
      axis.inputSize = axis.outputSize = x.shape[own.dim];
    }
    return multiply(pointwise, x, filter);
  };
  bool mixesFirst = (filter.shape.back() < input.shape.back()).is(1);
  Array sums = asType(b, input, type);
  sums = mixesFirst ? mix(sums) : sums;
  for (const WindowAxis &axis : c.axes)
    sums.value = sumAlong(b, sums.value, axis);
  sums = b.toArray(sums.value, getOutputShape(sums.shape, c.axes));
  return asType(b, mixesFirst ? sums : mix(sums), element);
}

Array Convolution::apply(const Array &input, const Array &filter) const {
  Shape shape = getResultShape(*this, input, filter.shape.back());
  if (isEmpty(shape) || isEmpty(filter.shape))
    return getZeros(b, shape, input.getElement());
  int64_t taps = product(getTaps(axes)).getStatic();
  if (taps > 1 && isSameAtEachTap(filter, taps))
    return pool(*this, input, filter);
  if (groups == 1 && isIdentity(filter))
    return extractPatches(*this, input, shape.back());
  return multiply(*this, input, filter);
}

/// With strides of 1, the adjoint is a convolution too. Its filter is mirrored,
/// and trades the channels that it takes for those that it gives.
static Array convolveBack(const Convolution &c, const Array &g,
                          const Array &filter) {
  ArrayBuilder &b = c.b;
  Convolution back = c;
  for (WindowAxis &axis : back.axes)
    axis = axis.reverse();
  Size ins = filter.shape[3], outs = filter.shape[4] / c.groups;
  Shape shape = getTaps(c.axes), grouped = shape;
  shape.append({outs, ins * c.groups});
  grouped.append({outs, c.groups, ins});
  if (FloatAttr splat = findSplat(filter.value))
    return back.apply(
        g, {b.fill(shape, b.create<arith::ConstantOp>(splat)), shape});
  Value mirrored = b.generate(grouped, g.getElement(), [&](ArrayRef<Size> at) {
    Shape source;
    for (auto [axis, tap] : llvm::zip(c.axes, at))
      source.push_back(axis.taps - 1 - tap);
    source.append({at[5], at[4] * outs + at[3]});
    return b.extract(filter.value, source);
  });
  return back.apply(g, {b.reshape({mirrored, grouped}, shape), shape});
}

Array Convolution::applyToInput(const Array &g, const Array &filter) const {
  Shape shape = g.shape;
  for (const WindowAxis &axis : axes)
    shape[axis.dim] = axis.inputSize;
  Size ins = filter.shape[3];
  shape.back() = ins * groups;
  if (isEmpty(g.shape) || isEmpty(shape))
    return getZeros(b, shape, g.getElement());
  if (llvm::all_of(axes, [](const WindowAxis &a) { return a.stride == 1; }))
    return convolveBack(*this, g, filter);

  // Each window's patch is a product, and the patches are folded.
  Type type = widen(g.getElement());
  LoopOrder loops(*this, {LoopOrder::Batch, LoopOrder::Place, LoopOrder::Tap,
                          LoopOrder::Group, LoopOrder::In});
  Shape patchShape(ArrayRef(g.shape).drop_back());
  patchShape.append(getTaps(axes));
  patchShape.push_back(shape.back());
  Array products = b.contract(
      {loops.split(asType(b, g, type)), loops.split(asType(b, filter, type))},
      {loops.inResult(), loops.inFilter()}, loops.split(patchShape),
      filter.shape.back() / groups);
  Value patches = b.reshape(products, patchShape);
  Value sums = sumOverReaders(
      b, shape, axes, type, [&](ArrayRef<Size> window, ArrayRef<Size> taps) {
        Shape at(window);
        at.insert(at.end() - 1, taps.begin(), taps.end());
        return b.extract(patches, at);
      });
  return b.toArray(b.convert(sums, g.getElement()), shape);
}

Array Convolution::applyToFilter(const Array &g, const Array &input) const {
  Shape shape = getTaps(axes);
  shape.append({input.shape.back() / groups, g.shape.back()});
  if (isEmpty(g.shape) || isEmpty(shape))
    return getZeros(b, shape, g.getElement());
  LoopOrder loops(
      *this, {LoopOrder::Tap, LoopOrder::In, LoopOrder::Group, LoopOrder::Out});
  Array sums =
      b.contract({loops.split(pad(*this, input)), loops.split(g)},
                 {loops.inInput(), loops.inResult()}, loops.split(shape),
                 product(ArrayRef(g.shape).drop_back()));
  return b.toArray(b.reshape(sums, shape), shape);
}
