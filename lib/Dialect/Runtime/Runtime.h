//===- Runtime.h - What compiled code asks of its host --------------------===//

#ifndef VOX_LIB_DIALECT_RUNTIME_RUNTIME_H
#define VOX_LIB_DIALECT_RUNTIME_RUNTIME_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Runtime/RuntimeOpsDialect.h.inc"

#define GET_OP_CLASSES
#include "Dialect/Runtime/RuntimeOps.h.inc"

#endif // VOX_LIB_DIALECT_RUNTIME_RUNTIME_H
