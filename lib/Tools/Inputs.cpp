//===- Inputs.cpp - Files as the arguments of a program -------------------===//

#include "Tools/Inputs.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Target/ArgShapes.h"
#include "Target/Signature.h"
#include "Tools/Npy.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::vox;

using File = std::unique_ptr<llvm::MemoryBuffer>;

static llvm::Expected<File> readFile(StringRef path) {
  return llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false));
}

static llvm::Expected<NpyArray> readNpy(StringRef path) {
  llvm::Expected<File> file = readFile(path);
  return file ? parseNpy(std::move(*file)) : file.takeError();
}

/// Makes strings of `shape` that follow each other in `data`.
static llvm::Expected<Input>
splitStrings(ArrayRef<int64_t> shape, Tensor data,
             function_ref<int64_t(size_t)> getLength) {
  Input input{llvm::to_vector(shape), {}};
  for (bool isEnd : {false, true}) {
    llvm::Expected<Tensor> offsets = Tensor::allocate({kDLInt, 64, 1}, shape);
    if (!offsets)
      return offsets.takeError();
    MutableArrayRef<char> bytes = offsets->getMutableBytes();
    int64_t end = 0;
    for (size_t i : llvm::seq(bytes.size() / sizeof(end))) {
      int64_t begin = std::exchange(end, end + getLength(i));
      std::memcpy(&bytes[i * sizeof(end)], isEnd ? &end : &begin, sizeof(end));
    }
    input.parts.push_back(std::move(*offsets));
  }
  data.shape = {static_cast<int64_t>(data.getBytes().size())};
  input.parts.push_back(std::move(data));
  return input;
}

static llvm::Expected<Input> joinFiles(ArrayRef<int64_t> shape,
                                       ArrayRef<File> files) {
  int64_t total = 0;
  auto getLength = [&](size_t i) {
    return static_cast<int64_t>(files[i]->getBufferSize());
  };
  for (size_t i : llvm::seq(files.size()))
    total += getLength(i);
  llvm::Expected<Tensor> data = Tensor::allocate(kByteType, total);
  if (!data)
    return data.takeError();
  char *next = data->getMutableBytes().data();
  for (const File &file : files)
    next = llvm::copy(file->getBuffer(), next);
  return splitStrings(shape, std::move(*data), getLength);
}

static llvm::Expected<Input> readFolder(StringRef folder) {
  std::vector<std::string> paths;
  std::error_code code;
  for (llvm::sys::fs::directory_iterator entry(folder, code), end;
       !code && entry != end; entry.increment(code))
    if (!llvm::sys::path::filename(entry->path()).starts_with("."))
      paths.push_back(entry->path());
  if (code)
    return llvm::errorCodeToError(code);
  llvm::sort(paths);

  std::vector<File> files;
  for (const std::string &path : paths)
    if (llvm::Error error = readFile(path).moveInto(files.emplace_back()))
      return llvm::createFileError(llvm::sys::path::filename(path),
                                   std::move(error));
  return joinFiles(static_cast<int64_t>(files.size()), files);
}

static llvm::Expected<Input> readStringArray(StringRef path) {
  llvm::Expected<NpyArray> array = readNpy(path);
  if (!array)
    return array.takeError();
  SmallVector<int64_t> shape = array->tensor.shape;
  if (!(array->tensor.type == kByteType) || shape.empty())
    return llvm::createStringError(
        "strings must be an array of S<n> or rows of uint8, but this is " +
        getTypeName(array->tensor.type) + " of shape " + toString(shape));
  int64_t length = shape.pop_back_val();
  return splitStrings(shape, std::move(array->tensor),
                      [&](size_t) { return length; });
}

static llvm::Expected<Input> readStrings(StringRef path, TensorType type) {
  if (!path.consume_front("raw:")) {
    std::string extension = llvm::sys::path::extension(path).lower();
    if (llvm::sys::fs::is_directory(path))
      return readFolder(path);
    if (extension == ".npy")
      return readStringArray(path);
    if (extension == ".gz" || extension == ".npz")
      return llvm::createStringError("unpack this " + extension +
                                     " file first, or write raw: before its "
                                     "name to take its bytes as they are");
  }
  llvm::Expected<File> file = readFile(path);
  if (!file)
    return file.takeError();
  return joinFiles(SmallVector<int64_t>(type.hasRank() ? type.getRank() : 0, 1),
                   *file);
}

static llvm::Expected<Input> readNumbers(StringRef path, TensorType type) {
  llvm::Expected<NpyArray> array = readNpy(path);
  if (!array)
    return array.takeError();
  std::optional<DLDataType> expected = getDLDataType(type.getElementType());
  if (expected && (array->hasStrings || !(*expected == array->tensor.type)))
    return llvm::createStringError(
        "the elements must be " + getTypeName(*expected) + ", but are " +
        (array->hasStrings ? "strings" : getTypeName(array->tensor.type)));
  Input input{array->tensor.shape, {}};
  input.parts.push_back(std::move(array->tensor));
  return input;
}

llvm::Expected<Input> vox::readInput(StringRef path, TensorType type) {
  llvm::Expected<Input> input =
      hasStrings(type) ? readStrings(path, type) : readNumbers(path, type);
  if (!input)
    return llvm::createFileError(path, input.takeError());
  if (type.hasRank() &&
      failed(verifyCompatibleShape(type.getShape(), input->shape)))
    return llvm::createFileError(
        path, llvm::createStringError("the shape must be " +
                                      toString(type.getShape()) + ", but is " +
                                      toString(input->shape)));
  return input;
}
