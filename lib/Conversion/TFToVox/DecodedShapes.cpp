//===- DecodedShapes.cpp - Shapes decoded from a file's header ------------===//
//
// The rank of a reshape is the length of its shape operand, and has to be
// static. In `reshape(voxels, decode_raw(substr(file, 42, 6), int16))` that
// length is dynamic: it is 3 only if the file is long enough. So the importer
// evaluates the length for a long file, takes that, and checks it at run time.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Utils/Structured.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// The elements that `decode` gives for each string that isn't cut short.
static int64_t countDecoded(DecodeRawOp decode) {
  constexpr int64_t kLongFile = int64_t{1} << 30;
  Operation *source = decode.getInput().getDefiningOp();
  while (source && isa<tensor::TensorDialect>(source->getDialect()))
    source = source->getOperand(0).getDefiningOp();
  auto field = dyn_cast_if_present<SubstrOp>(source);
  int64_t bytes = field ? field.getLenAttr().getInt() : -1;
  return (bytes < 0 ? kLongFile : bytes) /
         getElementBytes(decode.getType().getElementType());
}

/// What `size` is if no string is cut short. Null if it depends on anything
/// else.
static Attribute evaluate(Value size, DenseMap<Value, Attribute> &known) {
  constexpr size_t kMaxOps = 256;
  Attribute result;
  Operation *op = size.getDefiningOp();
  if (!op || matchPattern(size, m_Constant(&result)) || known.size() == kMaxOps)
    return result;
  if (auto [entry, isNew] = known.try_emplace(size); !isNew)
    return entry->second;

  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto decode = dim.getSource().getDefiningOp<DecodeRawOp>();
    if (decode && dim.getConstantIndex() == decode.getType().getRank() - 1)
      result = Builder(op).getIndexAttr(countDecoded(decode));
  } else if (isa<arith::ArithDialect>(op->getDialect())) {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value x) { return evaluate(x, known); });
    result = foldConstants(op, operands);
  }
  return known[size] = result;
}

Value Importer::assumeLength(Value tensor, StringRef name) {
  auto found = lengths.find(tensor);
  if (found == lengths.end())
    return tensor;
  Size length = found->second;
  // In `concat([[1], sizes, [1]])`, the ones stay constants.
  if (auto concat = tensor.getDefiningOp<tensor::ConcatOp>())
    return create<tensor::ConcatOp>(
        0, llvm::map_to_vector(concat.getInputs(), [&](Value piece) {
          return assumeLength(piece, name);
        }));
  DenseMap<Value, Attribute> known;
  auto expected =
      dyn_cast_if_present<IntegerAttr>(evaluate(getValue(length), known));
  if (!expected || expected.getValue().ugt(kMaxUnrolled))
    return tensor;
  (void)require(length == expected.getInt(),
                name + " needs {} values from the header, but gets {}",
                {expected.getInt(), length});
  return toArray(tensor, Size(expected.getInt())).value;
}
