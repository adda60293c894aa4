//===- Marks.h - The attributes in the dialect's name ---------------------===//
//
// A mark is a discardable attribute whose name starts with "vox.". A program
// may mark its arguments. All other marks carry a fact from one pass to a later
// one, which relies on it without looking again. So the dialect verifies where
// each stands, and the pipelines refuse a program that comes with one.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIALECT_VOX_IR_MARKS_H
#define VOX_LIB_DIALECT_VOX_IR_MARKS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::vox {

/// Marks an argument whose values, and not only its shape, may set shapes.
constexpr StringLiteral kHostAttr = "vox.host";
/// Marks an argument of the device's that a caller may also pass from the host.
constexpr StringLiteral kEitherSideAttr = "vox.either_side";

/// Marks a function that the C ABI calls. Once it is bufferized, the attribute
/// tells for each argument whether its elements are read.
constexpr StringLiteral kEntryAttr = "vox.entry";
/// Marks a function that threads share. It neither fails nor allocates.
constexpr StringLiteral kOutlinedAttr = "vox.kernel";
/// Marks a linalg.generic in gather form. Its result overlaps nothing it reads.
/// The value, if any, only tells such ops apart.
constexpr StringLiteral kGatherAttr = "vox.gather";
/// Marks an op in gather form that writes over what earlier ops may read.
constexpr StringLiteral kUpdateAttr = "vox.update";
/// Marks an op in gather form that is seldom run, and not worth much code.
constexpr StringLiteral kRareAttr = "vox.rare";
/// Marks an op in gather form whose last dimension is only ever combined.
constexpr StringLiteral kPartialAttr = "vox.partial";
/// Marks a memref.alloc or a memref.dealloc of device memory, or a
/// memref.get_global of the device's copy of a constant.
constexpr StringLiteral kDeviceAttr = "vox.device";

/// What one pass promises another, and so no program may claim.
constexpr StringLiteral kInternalMarks[] = {
    kEntryAttr, kOutlinedAttr, kGatherAttr, kUpdateAttr,
    kRareAttr,  kPartialAttr,  kDeviceAttr};

} // namespace mlir::vox

#endif // VOX_LIB_DIALECT_VOX_IR_MARKS_H
