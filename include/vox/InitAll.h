//===- InitAll.h - All of Vox in one call ---------------------------------===//

#ifndef VOX_INITALL_H
#define VOX_INITALL_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::vox {

/// Adds the vox dialect to `registry`, with the upstream dialects and
/// interfaces that Vox's pipelines need, and registers Vox's passes and
/// pipelines.
void registerVox(DialectRegistry &registry);

/// The first half of registerVox().
void registerVoxDialects(DialectRegistry &registry);
/// The second half of registerVox(). Calling it again does nothing.
void registerVoxPasses();

} // namespace mlir::vox

#endif // VOX_INITALL_H
