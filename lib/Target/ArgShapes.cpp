//===- ArgShapes.cpp - Pinning the shapes of arguments --------------------===//

#include "Target/ArgShapes.h"
#include "Target/Signature.h"
#include "Utils/Size.h"
#include "Utils/TensorTypes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::vox;

std::string vox::toString(ArrayRef<int64_t> shape) {
  auto spell = [](int64_t size) {
    return ShapedType::isDynamic(size) ? "?" : std::to_string(size);
  };
  return shape.empty() ? "scalar"
                       : llvm::join(llvm::map_to_vector(shape, spell), "x");
}

static llvm::Expected<SmallVector<int64_t>> parseShape(StringRef text) {
  SmallVector<int64_t> shape;
  if (text.empty() || text == "scalar")
    return shape;
  Shape known;
  for (StringRef word : llvm::split(text, 'x')) {
    int64_t &size = shape.emplace_back(ShapedType::kDynamic);
    if (word != "?" && (word.getAsInteger(10, size) || size < 0))
      return llvm::createStringError("--arg-shapes: a size must be a number or "
                                     "'?', but '" +
                                     text + "' has '" + word + "'");
    known.push_back(std::max<int64_t>(size, 1));
    if (shape.size() > kMaxRank ||
        (kMaxElements < saturatingProduct(known)).is(1))
      return llvm::createStringError(
          "--arg-shapes: '" + text + "' exceeds the limit of " +
          Twine(kMaxRank) + " dimensions or of 2^56 elements");
  }
  return shape;
}

llvm::Expected<ArgShapes> vox::parseArgShapes(StringRef text) {
  ArgShapes shapes;
  for (StringRef word : llvm::split(text, ',')) {
    shapes.emplace_back();
    if (word.trim() != "*")
      if (llvm::Error error = parseShape(word.trim()).moveInto(shapes.back()))
        return error;
  }
  return shapes;
}

/// Moves the calls of `entry` to a copy, so that its own type can change.
static LogicalResult detachCallers(func::FuncOp entry) {
  Operation *module = entry->getParentOp();
  if (SymbolTable::symbolKnownUseEmpty(entry, module))
    return success();
  func::FuncOp copy = entry.clone();
  copy.setPrivate();
  return SymbolTable::replaceAllSymbolUses(
      entry, SymbolTable(module).insert(copy), module);
}

LogicalResult vox::pinArgShapes(func::FuncOp function,
                                const ArgShapes &shapes) {
  if (shapes.size() != function.getNumArguments())
    return function.emitError("--arg-shapes gives ")
           << shapes.size() << " shapes, but @" << function.getName() << " has "
           << function.getNumArguments() << " arguments";
  if (failed(detachCallers(function)))
    return failure();

  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (auto [argument, given] :
       llvm::zip_equal(function.getArguments(), shapes)) {
    TensorType declared = asTensor(argument.getType());
    if (!given || !declared)
      continue;
    TensorType exact = mergeShapes(declared, declared.clone(*given));
    if (!exact)
      return emitError(argument.getLoc(), "--arg-shapes gives ")
             << toString(*given) << " to argument " << argument.getArgNumber()
             << ", which is declared as " << argument.getType();
    if (exact == declared)
      continue;
    argument.setType(exact);
    auto cast =
        tensor::CastOp::create(builder, argument.getLoc(), declared, argument);
    argument.replaceAllUsesExcept(cast, cast);
  }
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           function.getResultTypes()));
  return success();
}
