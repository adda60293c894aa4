//===- Messages.cpp - The text of errors ----------------------------------===//

#include "Utils/Messages.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::vox;

std::string vox::getErrorPrefix(Location loc) {
  auto file = loc->findInstanceOf<FileLineColLoc>();
  if (!file)
    return "error: ";
  return llvm::formatv("{0}:{1}:{2}: error: ",
                       llvm::sys::path::filename(file.getFilename().strref()),
                       file.getLine(), file.getColumn());
}

std::string vox::getShapePlaceholders(size_t rank) {
  return rank ? llvm::join(SmallVector<StringRef>(rank, "{}"), "x") : "[]";
}

std::string vox::fillPlaceholders(StringRef message, size_t count,
                                  function_ref<std::string(unsigned)> text) {
  SmallVector<StringRef> pieces;
  message.split(pieces, "{}", static_cast<int>(count));
  std::string filled = pieces.front().str();
  for (auto [i, piece] : llvm::enumerate(llvm::drop_begin(pieces)))
    filled += text(i) + piece.str();
  return filled;
}

std::string vox::getStaticMessage(StringRef message, ValueRange values) {
  return fillPlaceholders(message, values.size(), [&](unsigned i) {
    std::optional<int64_t> constant = getConstantIntValue(values[i]);
    return constant ? std::to_string(*constant) : "?";
  });
}
