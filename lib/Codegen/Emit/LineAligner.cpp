//===- LineAligner.cpp - Whole cache lines from unaligned vectors ---------===//

#include "Codegen/Emit/LineAligner.h"
#include "Codegen/Emit/Memory.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::vox;

/// A mask of the first `count` lanes.
static Value getMask(IndexBuilder &ib, int64_t lanes, const Index &count) {
  Value numbers = arith::ConstantOp::create(
      ib,
      DenseIntElementsAttr::get(VectorType::get(lanes, ib.getI8Type()),
                                llvm::to_vector_of<int8_t>(llvm::seq(lanes))));
  Value limit = arith::IndexCastOp::create(ib, ib.getI8Type(), ib.emit(count));
  return arith::CmpIOp::create(ib, arith::CmpIPredicate::ult, numbers,
                               ib.broadcast(limit, lanes));
}

/// On the stack, and outside of any loop that would make it grow.
static Value createVariable(IndexBuilder &ib, Type type) {
  OpBuilder::InsertionGuard guard(ib);
  auto function =
      ib.getBlock()->getParent()->getParentOfType<FunctionOpInterface>();
  ib.setInsertionPointToStart(&function.front());
  return memref::AllocaOp::create(ib, MemRefType::get({}, type));
}

LineAligner::LineAligner(IndexBuilder &ib, Value flat)
    : flat(flat), type(VectorType::get(kCacheLine / getElementSize(flat),
                                       getElementTypeOrSelf(flat))),
      held(createVariable(ib, type)),
      end(createVariable(ib, ib.getIndexType())) {
  memref::StoreOp::create(
      ib, arith::ConstantOp::create(ib, ib.getZeroAttr(type)), held);
  memref::StoreOp::create(ib, ib.emit(-1), end);
}

Index LineAligner::getLead(IndexBuilder &ib, const Index &address) const {
  Value bytes = arith::AndIOp::create(
      ib, ib.emit(getByteAddress(ib, flat, address)), ib.emit(kCacheLine - 1));
  return ib.indices.floorDiv(ib.indices.getSymbol(bytes, {0, kCacheLine - 1}),
                             getElementSize(flat));
}

Value LineAligner::join(IndexBuilder &ib, Value first, Value second,
                        const Index &lead) const {
  int64_t lanes = type.getNumElements();
  int64_t part = kLeastStreamedBytes / getElementSize(flat);
  Value line;
  for (int64_t count = part; count < lanes; count += part) {
    Value shifted = vector::ShuffleOp::create(
        ib, first, second,
        llvm::to_vector(llvm::seq(lanes - count, 2 * lanes - count)));
    line = line ? arith::SelectOp::create(ib, ib.areNonNegative(lead - count),
                                          shifted, line)
                : shifted;
  }
  return line;
}

Index LineAligner::loadEnd(IndexBuilder &ib) const {
  return ib.indices.getSymbol(memref::LoadOp::create(ib, end).getResult(),
                              {-1});
}

void LineAligner::store(IndexBuilder &ib, const Index &address,
                        Value vector) const {
  Index lead = getLead(ib, address), gap = address - loadEnd(ib);
  Value line = join(ib, memref::LoadOp::create(ib, held), vector, lead);
  Value start = ib.emit(address - lead);
  ib.emitIf(
      ib.areNonNegative({gap, gap * -1}),
      [&] {
        auto streamed = vector::StoreOp::create(ib, line, flat, start);
        streamed.setNontemporal(true);
        streamed.setAlignment(kCacheLine);
      },
      [&] {
        flush(ib);
        Value others = getMask(ib, type.getNumElements(), lead);
        vector::MaskedStoreOp::create(ib, flat, start, ib.emitNot(others),
                                      line);
      });
  memref::StoreOp::create(ib, vector, held);
  memref::StoreOp::create(ib, ib.emit(address + type.getNumElements()), end);
}

void LineAligner::flush(IndexBuilder &ib) const {
  Index address = loadEnd(ib);
  ib.emitIf(ib.areNonNegative(address), [&] {
    Index lead = getLead(ib, address);
    Value vector = memref::LoadOp::create(ib, held);
    Value mask = getMask(ib, type.getNumElements(), lead);
    vector::MaskedStoreOp::create(ib, flat, ib.emit(address - lead), mask,
                                  join(ib, vector, vector, lead));
  });
}
