//===- NpyFuzzer.cpp - Whatever is read can be written and read back ------===//

#include "Tools/Npy.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir::vox;

static std::optional<NpyArray> parse(llvm::StringRef file) {
  return llvm::expectedToOptional(
      parseNpy(llvm::MemoryBuffer::getMemBufferCopy(file)));
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::optional<NpyArray> array =
      parse(llvm::toStringRef(llvm::ArrayRef(data, size)));
  if (!array || array->hasStrings)
    return 0;
  llvm::ArrayRef<char> bytes = array->tensor.getBytes();
  std::optional<NpyArray> again = parse(
      getNpyHeader(array->tensor) + std::string(bytes.begin(), bytes.end()));
  if (!again || again->tensor.shape != array->tensor.shape ||
      again->tensor.getBytes() != bytes)
    std::abort();
  return 0;
}
