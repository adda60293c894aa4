//===- Print.cpp - How vox-run prints a result ----------------------------===//

#include "Tools/Print.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace mlir;
using namespace mlir::vox;

void vox::printElements(raw_ostream &os, const Tensor &tensor,
                        RankedTensorType type) {
  ArrayRef<char> bytes = tensor.getBytes();
  auto isTrue = [](char byte) { return byte != 0; };
  DenseElementsAttr elements =
      tensor.type.code == VoxBoolCode
          ? DenseElementsAttr::get(type, llvm::map_to_vector(bytes, isTrue))
          : DenseElementsAttr::getFromRawBuffer(type, bytes);
  AsmState state(type.getContext(),
                 OpPrintingFlags().printLargeElementsAttrWithHex(-1));
  elements.print(os, state);
  os << "\n";
}

/// A summary shows this many elements at each end.
static constexpr int64_t kEndElements = 3;

/// Unlike a double, this holds every 64-bit integer exactly.
using Number = long double;

/// Reads the integer, float or boolean of `type` at `address`.
static Number readNumber(const char *address, DLDataType type) {
  APInt bits(type.bits, 0);
  llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(address),
                          type.bits / 8);
  switch (type.code) {
  case kDLInt:
    return bits.getSExtValue();
  case kDLUInt:
    return bits.getZExtValue();
  case kDLBfloat:
    return APFloat(APFloat::BFloat(), bits).convertToDouble();
  case kDLFloat:
    if (type.bits == 16)
      return APFloat(APFloat::IEEEhalf(), bits).convertToDouble();
    return type.bits == 32 ? bits.bitsToFloat() : bits.bitsToDouble();
  default:
    assert(type.code == VoxBoolCode && "a complex number is read by parts");
    return bits.getBoolValue();
  }
}

static void printFloat(raw_ostream &os, Number number) {
  // The sign of a NaN depends on the processor, and printf would show it.
  os << llvm::format("%Lg", std::isnan(number) ? std::abs(number) : number);
}

namespace {
/// One number from each element of a tensor: the element itself, or else its
/// real or its imaginary part.
struct Component {
  Number operator[](int64_t index) const {
    return readNumber(first + index * stride, type);
  }
  bool isFloat() const {
    return type.code == kDLFloat || type.code == kDLBfloat;
  }
  void print(raw_ostream &os, Number number) const;
  void printStatistics(raw_ostream &os, int64_t count) const;

  StringRef label;
  DLDataType type;
  const char *first;
  /// The bytes from one element to the next.
  int64_t stride;
};
} // namespace

void Component::print(raw_ostream &os, Number number) const {
  if (isFloat())
    printFloat(os, number);
  else if (type.code == VoxBoolCode)
    os << (number != 0 ? "true" : "false");
  else
    os << llvm::format("%.0Lf", number);
}

void Component::printStatistics(raw_ostream &os, int64_t count) const {
  Number min = std::numeric_limits<Number>::infinity(), max = -min, sum = 0;
  int64_t nans = 0;
  for (int64_t index : llvm::seq(count)) {
    Number number = (*this)[index];
    if (std::isnan(number)) {
      ++nans;
      continue;
    }
    min = std::min(min, number);
    max = std::max(max, number);
    sum += number;
  }
  os << "  " << label;
  llvm::ListSeparator comma;
  if (nans < count) {
    print(os << comma << "min ", min);
    print(os << comma << "max ", max);
    printFloat(os << comma << "mean ", sum / (count - nans));
  }
  if (isFloat())
    os << comma << "NaNs " << nans;
  os << "\n";
}

static SmallVector<Component, 2> getComponents(const Tensor &tensor) {
  const char *data = tensor.getBytes().data();
  int64_t bytes = tensor.type.bits / 8;
  if (tensor.type.code != kDLComplex)
    return {{"", tensor.type, data, bytes}};
  DLDataType part{kDLFloat, static_cast<uint8_t>(tensor.type.bits / 2), 1};
  return {{"real parts: ", part, data, bytes},
          {"imaginary parts: ", part, data + bytes / 2, bytes}};
}

void vox::printSummary(raw_ostream &os, const Tensor &tensor,
                       RankedTensorType type) {
  int64_t count = type.getNumElements();
  assert(count > 2 * kEndElements && "the two ends would meet");
  SmallVector<Component, 2> components = getComponents(tensor);
  bool isComplex = components.size() > 1;
  auto printElement = [&](int64_t index) {
    os << (isComplex ? "(" : "");
    llvm::interleave(
        components, os,
        [&](const Component &part) { part.print(os, part[index]); }, ",");
    os << (isComplex ? ")" : "");
  };

  os << type << ", " << count << " elements\n  [";
  llvm::interleaveComma(llvm::seq(kEndElements), os, printElement);
  os << ", ..., ";
  llvm::interleaveComma(llvm::seq(count - kEndElements, count), os,
                        printElement);
  os << "]\n";
  for (const Component &component : components)
    component.printStatistics(os, count);
}
