//===- Npy.cpp - NumPy's file format --------------------------------------===//

#include "Tools/Npy.h"
#include "Target/ArgShapes.h"
#include "Target/Signature.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::vox;

static constexpr StringLiteral kMagic = "\x93NUMPY";
static constexpr size_t kMaxHeaderSize = 1 << 16;

/// NumPy's name for each type. ml_dtypes saves bf16 as two opaque bytes.
static constexpr std::pair<StringLiteral, DLDataType> kTypes[] = {
    {"b1", {VoxBoolCode, 8, 1}},  {"i1", {kDLInt, 8, 1}},
    {"i2", {kDLInt, 16, 1}},      {"i4", {kDLInt, 32, 1}},
    {"i8", {kDLInt, 64, 1}},      {"u1", {kDLUInt, 8, 1}},
    {"u2", {kDLUInt, 16, 1}},     {"u4", {kDLUInt, 32, 1}},
    {"u8", {kDLUInt, 64, 1}},     {"f2", {kDLFloat, 16, 1}},
    {"f4", {kDLFloat, 32, 1}},    {"f8", {kDLFloat, 64, 1}},
    {"V2", {kDLBfloat, 16, 1}},   {"c8", {kDLComplex, 64, 1}},
    {"c16", {kDLComplex, 128, 1}}};

namespace {
struct Header {
  DLDataType type = kByteType;
  SmallVector<int64_t> shape;
  std::optional<int64_t> stringSize;
  bool isSwapped = false, isFortran = false;
};
} // namespace

/// Takes the header's text off the front of `file`.
static llvm::Expected<StringRef> takeHeader(StringRef &file) {
  if (file.starts_with("PK"))
    return llvm::createStringError("this is an .npz archive; unpack it first");
  if (file.starts_with("\x1f\x8b"))
    return llvm::createStringError("this is a gzip file; unpack it first");
  if (!file.starts_with(kMagic) && !kMagic.starts_with(file))
    return llvm::createStringError("this is not an .npy file");
  constexpr size_t kLongestPrefix = 12;
  if (file.size() < kLongestPrefix)
    return llvm::createStringError("the file is truncated: it has " +
                                   Twine(file.size()) + " bytes");
  unsigned version = file.bytes_begin()[kMagic.size()];
  if (version < 1 || version > 3)
    return llvm::createStringError(
        "the .npy format must be 1.0 to 3.0, but is " + Twine(version) + ".x");
  file = file.drop_front(kMagic.size() + 2);
  size_t size = version == 1 ? llvm::support::endian::read16le(file.data())
                             : llvm::support::endian::read32le(file.data());
  file = file.drop_front(version == 1 ? 2 : 4);
  if (size > std::min(file.size(), kMaxHeaderSize))
    return llvm::createStringError(
        "the header has " + Twine(size) + " bytes, " +
        (size > kMaxHeaderSize ? "past the limit of 65536"
                               : "but the file is truncated"));
  StringRef header = file.take_front(size);
  file = file.drop_front(size);
  return header;
}

/// Returns the first group of `pattern` in the value of `key`.
static std::optional<StringRef> findValue(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

static llvm::Error parseType(StringRef descr, Header &header) {
  StringRef name = descr.ltrim("<>|=");
  header.isSwapped =
      descr.starts_with(llvm::sys::IsLittleEndianHost ? ">" : "<");
  for (auto [known, type] : kTypes)
    if (name == known) {
      header.type = type;
      return llvm::Error::success();
    }
  if (uint32_t size = 0;
      name.starts_with("S") && !name.drop_front().getAsInteger(10, size)) {
    header.stringSize = size;
    return llvm::Error::success();
  }
  if (name.starts_with("O"))
    return llvm::createStringError("it holds pickled Python objects; save an "
                                   "array of numbers or of bytes instead");
  return llvm::createStringError(
      "the type '" + descr + "' is not supported" +
      (name.starts_with("U") ? "; encode the text as bytes" : ""));
}

static llvm::Expected<Header> parseHeader(StringRef text) {
  if (findValue(text, "descr", "(\\[)"))
    return llvm::createStringError("structured types are not supported");
  auto descr = findValue(text, "descr", "['\"]([^'\"]*)['\"]");
  auto order = findValue(text, "fortran_order", "(True|False)");
  auto shape = findValue(text, "shape", "\\(([^)]*)\\)");
  if (!descr || !order || !shape)
    return llvm::createStringError(
        "the header lacks 'descr', 'fortran_order' or 'shape'");

  Header header;
  header.isFortran = *order == "True";
  if (llvm::Error error = parseType(*descr, header))
    return error;
  SmallVector<StringRef> words;
  shape->rtrim(", ").split(words, ',', -1, /*KeepEmpty=*/false);
  if (words.size() > kMaxRank)
    return llvm::createStringError("its rank, " + Twine(words.size()) +
                                   ", exceeds the limit of " + Twine(kMaxRank));
  // Python 2 wrote sizes with an L.
  for (StringRef word : words)
    if (word.trim(" L").getAsInteger(10, header.shape.emplace_back()) ||
        header.shape.back() < 0)
      return llvm::createStringError("the shape (" + *shape + ") is not valid");
  return header;
}

/// Copies items of `size` bytes from column-major order to row-major order.
static void transpose(const char *from, MutableArrayRef<char> to,
                      ArrayRef<int64_t> shape, int64_t size) {
  SmallVector<int64_t> position(shape.size()), strides{size};
  for (int64_t extent : shape)
    strides.push_back(strides.back() * extent);
  for (char *item = to.begin(); item != to.end(); item += size) {
    std::copy_n(from, size, item);
    for (size_t dim = shape.size(); dim-- > 0;) {
      from += strides[dim];
      if (++position[dim] < shape[dim])
        break;
      from -= strides[dim + 1];
      position[dim] = 0;
    }
  }
}

llvm::Expected<NpyArray>
vox::parseNpy(std::unique_ptr<llvm::MemoryBuffer> buffer) {
  StringRef file = buffer->getBuffer();
  llvm::Expected<StringRef> text = takeHeader(file);
  llvm::Expected<Header> header = text ? parseHeader(*text) : text.takeError();
  if (!header)
    return header.takeError();

  int64_t itemSize = header->stringSize.value_or(header->type.bits / 8);
  uint64_t bytes = itemSize;
  for (int64_t size : header->shape)
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  if (bytes != file.size())
    return llvm::createStringError(
        Twine(bytes > file.size() ? "the file is truncated"
                                  : "the file holds more than one array") +
        ": shape " + toString(header->shape) + " needs " + Twine(bytes) +
        " bytes, but there are " + Twine(file.size()));

  SmallVector<int64_t> shape = header->shape;
  if (header->stringSize)
    shape.push_back(itemSize);
  int64_t wordSize =
      header->type.bits / (header->type.code == kDLComplex ? 16 : 8);
  if (!header->isFortran && !header->isSwapped &&
      llvm::isAddrAligned(llvm::Align(wordSize), file.data())) {
    size_t start = buffer->getBufferSize() - file.size();
    return NpyArray{{header->type, shape, std::move(buffer), start},
                    header->stringSize.has_value()};
  }

  llvm::Expected<Tensor> tensor = Tensor::allocate(header->type, shape);
  if (!tensor)
    return tensor.takeError();
  MutableArrayRef<char> data = tensor->getMutableBytes();
  if (header->isFortran && bytes > 0)
    transpose(file.begin(), data, header->shape, itemSize);
  else
    llvm::copy(file, data.begin());

  if (header->isSwapped)
    for (char *word = data.begin(); word != data.end(); word += wordSize)
      std::reverse(word, word + wordSize);
  return NpyArray{std::move(*tensor), header->stringSize.has_value()};
}

std::string vox::getNpyHeader(const Tensor &tensor) {
  const auto *entry = llvm::find_if(
      kTypes, [&](const auto &known) { return known.second == tensor.type; });
  StringRef order = llvm::sys::IsLittleEndianHost ? "<" : ">";
  std::string text = ("{'descr': '" + (tensor.type.bits == 8 ? "|" : order) +
                      entry->first + "', 'fortran_order': False, 'shape': (")
                         .str();
  for (int64_t size : tensor.shape)
    text += std::to_string(size) + ", ";
  text += "), }";

  // The elements start at a multiple of 64 bytes.
  std::string prefix = kMagic.str() + std::string("\1\0\0\0", 4);
  text.resize(
      llvm::alignTo(prefix.size() + text.size() + 1, 64) - prefix.size(), ' ');
  text.back() = '\n';
  llvm::support::endian::write16le(&prefix[prefix.size() - 2], text.size());
  return prefix + text;
}
