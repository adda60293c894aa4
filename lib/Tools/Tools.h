//===- Tools.h - The tools, for executables and for the wheel -------------===//

#ifndef VOX_LIB_TOOLS_TOOLS_H
#define VOX_LIB_TOOLS_TOOLS_H

namespace mlir::vox {

/// Each takes over the process, and returns its exit status.
int voxOptMain(int argc, char **argv);
int voxRunMain(int argc, char **argv);
int voxCompileMain(int argc, char **argv);

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_TOOLS_H
