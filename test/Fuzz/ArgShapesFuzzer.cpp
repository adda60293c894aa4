//===- ArgShapesFuzzer.cpp - Whatever is parsed can be spelled again ------===//

#include "Target/ArgShapes.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir::vox;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::optional<ArgShapes> shapes = llvm::expectedToOptional(
      parseArgShapes(llvm::toStringRef(llvm::ArrayRef(data, size))));
  for (const auto &shape : shapes.value_or(ArgShapes()))
    if (shape &&
        llvm::cantFail(parseArgShapes(toString(*shape))).front() != shape)
      std::abort();
  return 0;
}
