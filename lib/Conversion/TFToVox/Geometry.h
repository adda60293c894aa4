//===- Geometry.h - The windows and the layout of an op -------------------===//

#ifndef VOX_LIB_CONVERSION_TFTOVOX_GEOMETRY_H
#define VOX_LIB_CONVERSION_TFTOVOX_GEOMETRY_H

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Window.h"

namespace mlir::vox::tf {

/// The attributes of an op on images or volumes in either layout, as those of
/// one on NDHWC volumes. An image is a volume of one plane.
class Geometry {
public:
  using Ints = SmallVector<int64_t>;
  static constexpr int64_t kImage = 4, kVolume = 5;

  /// `rank` is that of the op's own tensors. A pool has a `ksize`.
  Geometry(Importer &b, int64_t rank) : b(b), rank(rank) {}
  LogicalResult read(bool isPool);

  FailureOr<Array> getVolume(unsigned operand, StringRef name);
  /// Of a volume whose sizes are the values of `operand`.
  FailureOr<Shape> getVolumeShape(unsigned operand, StringRef name);
  FailureOr<WindowAxes> resolve(ArrayRef<Size> volume) const {
    return Window{"ksize", sizes, strides, dilations, paddings, padding}
        .resolve(b, volume);
  }
  /// Reads the cotangent of a result that has the windows `axes` of `volume`.
  FailureOr<Array> getCotangent(unsigned operand, ArrayRef<Size> volume,
                                const FailureOr<WindowAxes> &axes);
  SmallVector<NamedAttribute> getPoolClauses() const;
  /// Adds `volume` as a result, in the op's own layout.
  LogicalResult define(Array volume);

  Importer &b;
  int64_t rank;
  Ints sizes;

private:
  /// Reorders a list with `width` entries for each dimension.
  template <typename List>
  List toVolume(const List &list, int64_t width, int64_t neutral) const;
  LogicalResult readList(Ints &list, StringRef name, bool isRequired,
                         int64_t width, int64_t neutral);

  /// The op's dimensions, with the channels last.
  Ints order;
  Ints strides, dilations, paddings;
  Padding padding = Padding::VALID;
};

} // namespace mlir::vox::tf

#endif // VOX_LIB_CONVERSION_TFTOVOX_GEOMETRY_H
