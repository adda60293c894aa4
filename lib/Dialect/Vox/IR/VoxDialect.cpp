//===- VoxDialect.cpp - The vox dialect and its interfaces ----------------===//

#include "vox/Dialect/Vox/IR/Vox.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::vox;

#include "vox/Dialect/Vox/IR/VoxOpsDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "vox/Dialect/Vox/IR/VoxOpsTypes.cpp.inc"

namespace {

struct VoxInlinerInterface final : DialectInlinerInterface {
  explicit VoxInlinerInterface(Dialect *dialect)
      : DialectInlinerInterface(dialect) {}

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

struct VoxBytecodeInterface final : BytecodeDialectInterface {
  explicit VoxBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  /// Raise this with any change to an op's attributes, and keep reading the
  /// older versions.
  static constexpr uint64_t kVersion = 1;

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > kVersion) {
      reader.emitError("this bytecode has version ")
          << version << " of the vox dialect, but this release reads up to "
          << kVersion << "; upgrade Vox";
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};

} // namespace

void VoxDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "vox/Dialect/Vox/IR/VoxOps.cpp.inc"
      >();
  addTypes<StringType>();
  addInterfaces<VoxBytecodeInterface, VoxInlinerInterface>();
}

Operation *VoxDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
