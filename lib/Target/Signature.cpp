//===- Signature.cpp - A function as the C ABI sees it --------------------===//

#include "Target/Signature.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Dialect/Vox/IR/Marks.h"

using namespace mlir;
using namespace mlir::vox;

TensorType vox::asTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (tensor || !TensorType::isValidElementType(type))
    return tensor;
  return RankedTensorType::get({}, type);
}

std::optional<DLDataType> vox::getDLDataType(Type element) {
  auto make = [&](uint8_t code) {
    return DLDataType{code, static_cast<uint8_t>(8 * getElementBytes(element)),
                      1};
  };
  if (element.isIndex())
    return DLDataType{kDLInt, 64, 1};
  if (element.isInteger(1))
    return make(VoxBoolCode);
  if (element.isInteger() &&
      llvm::is_contained({8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()))
    return make(element.isUnsignedInteger() ? kDLUInt : kDLInt);
  if (isa<Float16Type, Float32Type, Float64Type, BFloat16Type>(element))
    return make(element.isBF16() ? kDLBfloat : kDLFloat);
  auto complex = dyn_cast<ComplexType>(element);
  if (complex && isa<Float32Type, Float64Type>(complex.getElementType()))
    return make(kDLComplex);
  return std::nullopt;
}

static LogicalResult addParameters(func::FuncOp function, Type declared,
                                   const std::string &title, bool isArgument,
                                   DLDeviceType device,
                                   SmallVector<Signature::Parameter> &list) {
  auto fail = [&] {
    return emitError(function.getLoc())
           << title << " of @" << function.getName() << " has type " << declared
           << ", ";
  };
  TensorType tensor = asTensor(declared);
  if (tensor && !tensor.hasRank())
    return fail() << (isArgument ? "but needs a rank; give it with --arg-shapes"
                                 : "and its rank can't be inferred");
  bool isString = isArgument && tensor == declared && hasStrings(declared);
  if (!tensor || (!isString && !getDLDataType(tensor.getElementType())))
    return fail() << "which can't cross the C ABI";
  auto type = cast<RankedTensorType>(tensor);
  if (type.getRank() > kMaxRank)
    return fail() << "whose rank exceeds the limit of " << kMaxRank;
  if (!isString) {
    list.push_back({type, title, device});
    return success();
  }
  Builder builder(function);
  RankedTensorType offsets = type.clone(builder.getI64Type());
  list.push_back({offsets, title + ", where each string begins in the data",
                  kDLCPU, VoxRoleBegins});
  list.push_back(
      {offsets, title + ", where each string ends", kDLCPU, VoxRoleEnds});
  list.push_back({RankedTensorType::get(ShapedType::kDynamic,
                                        builder.getIntegerType(8, false)),
                  title + ", the data", device, VoxRoleData});
  return success();
}

FailureOr<Signature> Signature::get(func::FuncOp function,
                                    DLDeviceType device) {
  Signature signature{function.getName().str(), function.getLoc(), {}, {}};
  for (auto [i, type] : llvm::enumerate(function.getArgumentTypes())) {
    size_t first = signature.arguments.size();
    if (failed(
            addParameters(function, type, "argument " + std::to_string(i),
                          /*isArgument=*/true,
                          function.getArgAttr(i, kHostAttr) ? kDLCPU : device,
                          signature.arguments)))
      return failure();
    for (Parameter &part : llvm::drop_begin(signature.arguments, first))
      part.mayMove =
          device != kDLCPU &&
          (part.device == kDLCPU || function.getArgAttr(i, kEitherSideAttr));
  }
  for (auto [i, type] : llvm::enumerate(function.getResultTypes()))
    if (failed(addParameters(function, type, "result " + std::to_string(i),
                             /*isArgument=*/false, device, signature.results)))
      return failure();
  return signature;
}
