//===- Marks.cpp - The attributes in the dialect's name -------------------===//

#include "Dialect/Vox/IR/Marks.h"
#include "vox/Dialect/Vox/IR/Vox.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::vox;

static bool isInGatherForm(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return generic && generic.getInputs().empty() &&
         !generic.getOutputs().empty() && generic.getNumReductionLoops() == 0 &&
         llvm::all_of(generic.getIndexingMapsArray(),
                      std::mem_fn(&AffineMap::isIdentity));
}

static InFlightDiagnostic refuse(Operation *op, NamedAttribute mark) {
  return op->emitOpError("has the attribute ") << mark.getName() << ", which ";
}

static LogicalResult verifyUnit(Operation *op, NamedAttribute mark) {
  if (isa<UnitAttr>(mark.getValue()))
    return success();
  return refuse(op, mark) << "takes no value, but has " << mark.getValue();
}

LogicalResult VoxDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute mark) {
  StringRef name = mark.getName();
  if (name == kHostAttr || name == kEitherSideAttr)
    return refuse(op, mark) << "belongs on an argument of a function";
  if (!llvm::is_contained(kInternalMarks, name))
    return refuse(op, mark) << "the vox dialect doesn't have";
  if (llvm::is_contained({kGatherAttr, kPartialAttr, kRareAttr, kUpdateAttr},
                         name) &&
      !isInGatherForm(op))
    return refuse(op, mark) << "belongs on a linalg.generic with no inputs, "
                               "plain outputs and only parallel loops";
  if (name == kDeviceAttr &&
      !isa<memref::AllocOp, memref::DeallocOp, memref::GetGlobalOp>(op))
    return refuse(op, mark) << "belongs on a memref.alloc or a memref.dealloc, "
                               "or on a memref.get_global";
  if ((name == kEntryAttr || name == kOutlinedAttr) &&
      !isa<FunctionOpInterface>(op))
    return refuse(op, mark) << "belongs on a function";
  if ((name == kEntryAttr && isa<DenseBoolArrayAttr>(mark.getValue())) ||
      (name == kGatherAttr && isa<IntegerAttr>(mark.getValue())))
    return success();
  return verifyUnit(op, mark);
}

LogicalResult VoxDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                   unsigned index,
                                                   NamedAttribute mark) {
  if (mark.getName() == kHostAttr || mark.getName() == kEitherSideAttr)
    return verifyUnit(op, mark);
  return refuse(op, mark)
         << "is on argument " << index
         << ", where only \"vox.host\" can be, or \"vox.either_side\"";
}

LogicalResult VoxDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                      unsigned index,
                                                      NamedAttribute mark) {
  return refuse(op, mark) << "can't be on result " << index;
}
