//===- Placement.h - Which buffers live on the host -----------------------===//
//
// A buffer lives on the device, unless all its uses can be seen and only the
// host writes it: string offsets, sizes, constants and arguments so marked.
// Each such allocation starts out on the host. It moves if an op that could run
// on the device computes it, and either needs an input from there, or has no
// reader on the host. That repeats until nothing moves.
//
// The place is a mark on the allocation, and no memory space in the type. So
// views, branches and calls keep the types that bufferization gave them.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_DEVICE_PLACEMENT_H
#define VOX_LIB_CODEGEN_DEVICE_PLACEMENT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::vox {

/// The buffer that `memref` is a view of.
Value getRoot(Value memref);

/// Whether `root` is a constant, or an argument that the caller has on the
/// host.
bool startsOnHost(Value root);

/// Whether `root` goes through a branch, a loop, a call or a return. It can't
/// be told from the other buffers that do.
bool escapes(Value root);

/// The memrefs that `op` and its body use.
SmallVector<Value> getUsedMemory(Operation *op);

class Placement {
public:
  explicit Placement(func::FuncOp function);

  bool isOnHost(Value memref) const {
    return hostRoots.contains(getRoot(memref));
  }
  /// Whether a linalg op or a copy writes a buffer on the device, and so runs
  /// there.
  bool runsOnDevice(Operation *op) const;

private:
  DenseSet<Value> hostRoots;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_DEVICE_PLACEMENT_H
