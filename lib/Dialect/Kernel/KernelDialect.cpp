//===- KernelDialect.cpp - The dialect, and the syntax of schedules -------===//

#include "Dialect/Kernel/Kernel.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::vox::kernel;

#include "Dialect/Kernel/KernelOpsDialect.cpp.inc"
#include "Dialect/Kernel/KernelOpsEnums.cpp.inc"

template <typename T>
static FailureOr<SmallVector<T>> parseList(AsmParser &parser) {
  SmallVector<T> list;
  auto parseElement = [&]() -> ParseResult {
    FailureOr<T> element = FieldParser<T>::parse(parser);
    if (succeeded(element))
      list.push_back(*element);
    return failure(failed(element));
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     parseElement))
    return failure();
  return list;
}

template <typename T>
static void printList(AsmPrinter &printer, ArrayRef<T> list) {
  printer << "[";
  printer.printStrippedAttrOrType(list);
  printer << "]";
}

#define GET_ATTRDEF_CLASSES
#include "Dialect/Kernel/KernelOpsAttrs.cpp.inc"

void KernelDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Kernel/KernelOpsAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Kernel/KernelOps.cpp.inc"
      >();
}

LogicalResult KernelDialect::verifyOperationAttribute(Operation *op,
                                                      NamedAttribute attr) {
  auto isSchedule = [](Attribute schedule) {
    auto sweeps = dyn_cast<ArrayAttr>(schedule);
    return sweeps && llvm::all_of(sweeps, llvm::IsaPred<SweepAttr>);
  };
  auto schedules = dyn_cast<ArrayAttr>(attr.getValue());
  if (attr.getName() == kSchedulesAttr && isa<FunctionOpInterface>(op) &&
      schedules && llvm::all_of(schedules, isSchedule))
    return success();
  return op->emitOpError("has the attribute ")
         << attr.getName() << ", but the only one is '" << kSchedulesAttr
         << "' on a function: a list of sweeps for each kernel";
}
