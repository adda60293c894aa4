//===- HeldVector.cpp - Whole cache lines from vectors that straddle them -===//

#include "Codegen/Emit/HeldVector.h"
#include "Codegen/Emit/Memory.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::vox;

/// A mask of the first `count` lanes.
static Value getMask(IndexBuilder &b, int64_t lanes, const Index &count) {
  Value numbers = arith::ConstantOp::create(
      b,
      DenseIntElementsAttr::get(VectorType::get(lanes, b.getI8Type()),
                                llvm::to_vector_of<int8_t>(llvm::seq(lanes))));
  Value limit = arith::IndexCastOp::create(b, b.getI8Type(), b.emit(count));
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ult, numbers,
                               b.widen(limit, lanes));
}

/// On the stack, and outside of any loop that would make it grow.
static Value createVariable(IndexBuilder &b, Type type) {
  OpBuilder::InsertionGuard guard(b);
  auto function =
      b.getBlock()->getParent()->getParentOfType<FunctionOpInterface>();
  b.setInsertionPointToStart(&function.front());
  return memref::AllocaOp::create(b, MemRefType::get({}, type));
}

HeldVector::HeldVector(IndexBuilder &b, Value flat)
    : flat(flat), type(VectorType::get(kCacheLine / getElementSize(flat),
                                       getElementTypeOrSelf(flat))),
      held(createVariable(b, type)), end(createVariable(b, b.getIndexType())) {
  memref::StoreOp::create(b, arith::ConstantOp::create(b, b.getZeroAttr(type)),
                          held);
  memref::StoreOp::create(b, b.emit(-1), end);
}

Index HeldVector::getLead(IndexBuilder &b, const Index &address) const {
  Value bytes = arith::AndIOp::create(
      b, b.emit(getByteAddress(b, flat, address)), b.emit(kCacheLine - 1));
  return b.indices.floorDiv(b.indices.getSymbol(bytes, {0, kCacheLine - 1}),
                            getElementSize(flat));
}

Value HeldVector::join(IndexBuilder &b, Value first, Value second,
                       const Index &lead) const {
  int64_t lanes = type.getNumElements();
  int64_t part = kLeastStreamedBytes / getElementSize(flat);
  Value line;
  for (int64_t count = part; count < lanes; count += part) {
    Value shifted = vector::ShuffleOp::create(
        b, first, second,
        llvm::to_vector(llvm::seq(lanes - count, 2 * lanes - count)));
    line = line ? arith::SelectOp::create(b, b.areNonNegative(lead - count),
                                          shifted, line)
                : shifted;
  }
  return line;
}

Index HeldVector::loadEnd(IndexBuilder &b) const {
  return b.indices.getSymbol(memref::LoadOp::create(b, end).getResult(), {-1});
}

void HeldVector::store(IndexBuilder &b, const Index &address,
                       Value vector) const {
  Index lead = getLead(b, address), gap = address - loadEnd(b);
  Value line = join(b, memref::LoadOp::create(b, held), vector, lead);
  Value start = b.emit(address - lead);
  b.emitIf(
      b.areNonNegative({gap, gap * -1}),
      [&] {
        auto streamed = vector::StoreOp::create(b, line, flat, start);
        streamed.setNontemporal(true);
        streamed.setAlignment(kCacheLine);
      },
      [&] {
        flush(b);
        Value others = getMask(b, type.getNumElements(), lead);
        vector::MaskedStoreOp::create(b, flat, start, b.negate(others), line);
      });
  memref::StoreOp::create(b, vector, held);
  memref::StoreOp::create(b, b.emit(address + type.getNumElements()), end);
}

void HeldVector::flush(IndexBuilder &b) const {
  Index address = loadEnd(b);
  b.emitIf(b.areNonNegative(address), [&] {
    Index lead = getLead(b, address);
    Value vector = memref::LoadOp::create(b, held);
    Value mask = getMask(b, type.getNumElements(), lead);
    vector::MaskedStoreOp::create(b, flat, b.emit(address - lead), mask,
                                  join(b, vector, vector, lead));
  });
}
