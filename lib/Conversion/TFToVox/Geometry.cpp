//===- Geometry.cpp - The windows and the layout of an op -----------------===//

#include "Conversion/TFToVox/Geometry.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

template <typename List>
List Geometry::toVolume(const List &list, int64_t width,
                        int64_t neutral) const {
  List result;
  for (int64_t dim : order) {
    llvm::append_range(result, ArrayRef(list).slice(dim * width, width));
    if (dim == 0 && rank == kImage)
      result.append(width, neutral);
  }
  return result;
}

LogicalResult Geometry::readList(Ints &list, StringRef name, bool isRequired,
                                 int64_t width, int64_t neutral) {
  FailureOr<Ints> given = b.getInts(name, isRequired);
  if (failed(given))
    return failure();
  if (given->empty() && !isRequired)
    given->assign(rank * width, neutral);
  if (static_cast<int64_t>(given->size()) != rank * width)
    return b.error() << name << " must have " << rank * width
                     << " entries, but has " << given->size();
  list = toVolume(*given, width, neutral);
  return success();
}

LogicalResult Geometry::read(bool isPool) {
  StringRef last = rank == kVolume ? "NDHWC" : "NHWC";
  StringRef first = rank == kVolume ? "NCDHW" : "NCHW";
  FailureOr<StringRef> format = b.getString("data_format", last);
  FailureOr<Padding> kind = b.getEnum<Padding>("padding", std::nullopt);
  if (failed(format) || failed(kind))
    return failure();
  if (*format != last && *format != first)
    return b.error() << "data_format can't be '" << *format << "'";
  order = llvm::to_vector(llvm::seq(rank));
  if (*format == first)
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  padding = *kind;
  return failure((isPool && failed(readList(sizes, "ksize", true, 1, 1))) ||
                 failed(readList(strides, "strides", true, 1, 1)) ||
                 failed(readList(dilations, "dilations", false, 1, 1)) ||
                 (padding == Padding::EXPLICIT &&
                  failed(readList(paddings, "explicit_paddings", true, 2, 0))));
}

FailureOr<Array> Geometry::getVolume(unsigned operand, StringRef name) {
  if (failed(b.requireRank(operand, rank, name)))
    return failure();
  Array volume = b.transpose(b.operands[operand], order);
  return rank == kVolume ? volume : b.expandDims(volume, 1);
}

FailureOr<Shape> Geometry::getVolumeShape(unsigned operand, StringRef name) {
  FailureOr<Shape> shape = b.getSizes(operand, name);
  if (failed(shape) || failed(b.requireValidShape(*shape)))
    return failure();
  if (static_cast<int64_t>(shape->size()) != rank)
    return b.error() << name << " must have " << rank << " values, but has "
                     << shape->size();
  return toVolume(*shape, 1, 1);
}

SmallVector<NamedAttribute> Geometry::getPoolClauses() const {
  return {{"ksize", b.builder.getDenseI64ArrayAttr(sizes)},
          {"strides", b.builder.getDenseI64ArrayAttr(strides)},
          {"padding", b.getEnumAttr(padding)},
          {"explicit_paddings", b.builder.getDenseI64ArrayAttr(paddings)}};
}

LogicalResult Geometry::define(Array volume) {
  if (rank == kImage) {
    Shape shape = volume.shape;
    shape.erase(shape.begin() + 1);
    volume = b.toArray(b.reshape(volume, shape), shape);
  }
  return b.define(b.transpose(volume, invertPermutationVector(order)));
}

FailureOr<Array> Geometry::getCotangent(unsigned operand, ArrayRef<Size> volume,
                                        const FailureOr<WindowAxes> &axes) {
  if (failed(axes) || failed(b.requireKind(operand, Floats)))
    return failure();
  FailureOr<Array> g = getVolume(operand, "the gradient");
  Shape expected = getOutputShape(volume, *axes);
  if (failed(g) ||
      failed(b.requireSameShape("the gradient", expected, g->shape)))
    return failure();
  return b.toArray(g->value, expected);
}
