//===- PanelFunction.cpp - Some rows of a product, times one panel --------===//

#include "Codegen/Emit/CPU/PanelFunction.h"

#include "Codegen/Emit/Outline.h"
#include "Dialect/Vox/IR/Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class PanelEmitter {
public:
  PanelEmitter(IndexBuilder &ib, kernel::BlocksAttr blocks, int64_t width,
               const PanelCall &call)
      : ib(ib), blocks(blocks), width(width), lanes(blocks.getLanes()),
        vectors(width / lanes), call(call),
        termType(VectorType::get(lanes, getElementTypeOrSelf(call.lhs))),
        sumType(VectorType::get(lanes, getElementTypeOrSelf(call.sums))) {}

  void emit();

private:
  Index readTable(const Index &entry);
  Index getRowEntry(const Index &row) const {
    return row * 2 + blocks.getDepth();
  }
  SmallVector<Value> addTerms(ArrayRef<Index> rows, const Index &offset,
                              const Index &term, ValueRange partials);
  void store(const Index &address, ValueRange sums, ValueRange masks);

  IndexBuilder &ib;
  kernel::BlocksAttr blocks;
  int64_t width, lanes, vectors;
  const PanelCall &call;
  VectorType termType, sumType;
};
} // namespace

Index PanelEmitter::readTable(const Index &entry) {
  return ib.indices.getSymbol(
      memref::LoadOp::create(ib, call.table, ib.emit(entry)).getResult());
}

/// Adds one element of each row, times one row of the panel.
SmallVector<Value> PanelEmitter::addTerms(ArrayRef<Index> rows,
                                          const Index &offset,
                                          const Index &term,
                                          ValueRange partials) {
  SmallVector<Value> factors, sums;
  for (int64_t i : llvm::seq(vectors))
    factors.push_back(vector::LoadOp::create(
        ib, termType, call.panels,
        ib.emit(call.firstTerm + term * width + i * lanes)));
  for (const Index &row : rows) {
    Value x = ib.broadcast(
        memref::LoadOp::create(ib, call.lhs, ib.emit(row + offset)), lanes);
    for (Value y : factors) {
      Value partial = partials[sums.size()];
      sums.push_back(blocks.getFused()
                         ? Value(math::FmaOp::create(ib, x, y, partial))
                         : arith::AddFOp::create(
                               ib, partial, arith::MulFOp::create(ib, x, y)));
    }
  }
  return sums;
}

/// Stores one row's `sums`. With no `masks`, all lanes are stored.
void PanelEmitter::store(const Index &address, ValueRange sums,
                         ValueRange masks) {
  auto storeAll = [&](bool addsUp) {
    for (auto [i, partial] : llvm::enumerate(sums)) {
      Value index = ib.emit(address + static_cast<int64_t>(i) * lanes);
      Value sum = partial;
      if (sumType != termType)
        sum = arith::ExtFOp::create(ib, sumType, sum);
      if (addsUp)
        sum = arith::AddFOp::create(
            ib, sum,
            masks.empty()
                ? Value(vector::LoadOp::create(ib, sumType, call.sums, index))
                : vector::MaskedLoadOp::create(ib, sumType, call.sums, index,
                                               masks[i], sum));
      if (masks.empty())
        vector::StoreOp::create(ib, sum, call.sums, index);
      else
        vector::MaskedStoreOp::create(ib, call.sums, index, masks[i], sum);
    }
  };
  ib.emitIf(
      ib.areNonNegative(call.isLater - 1), [&] { storeAll(true); },
      [&] { storeAll(false); });
}

void PanelEmitter::emit() {
  Value isWhole = ib.areNonNegative({call.begin * -1, call.end - width});
  Value places = arith::ConstantOp::create(
      ib, ib.getI32VectorAttr(llvm::to_vector_of<int32_t>(llvm::seq(lanes))));
  SmallVector<Value> masks;
  for (int64_t i : llvm::seq(vectors)) {
    auto below = [&](const Index &column) -> Value {
      Value limit = arith::IndexCastOp::create(
          ib, ib.getI32Type(), ib.emit(ib.clamp(column - i * lanes, 0, lanes)));
      return arith::CmpIOp::create(ib, arith::CmpIPredicate::slt, places,
                                   ib.broadcast(limit, lanes));
    };
    masks.push_back(
        arith::XOrIOp::create(ib, below(call.begin), below(call.end)));
  }

  ib.emitLoop(0, call.rows, blocks.getRows(), [&](const Index &first) {
    // Past the last row, that one is computed again and dropped.
    Indices rows, results;
    for (int64_t i : llvm::seq(blocks.getRows())) {
      Index entry = getRowEntry(ib.min(first + i, call.rows - 1));
      rows.push_back(readTable(entry));
      results.push_back(readTable(entry + 1) + call.firstColumn);
      for (int64_t column : {int64_t{0}, width - 1})
        memref::PrefetchOp::create(ib, call.sums,
                                   ib.emit(results.back() + column),
                                   /*isWrite=*/true, /*localityHint=*/3,
                                   /*isDataCache=*/true);
    }
    SmallVector<Value> zeros(
        blocks.getRows() * vectors,
        arith::ConstantOp::create(ib, ib.getZeroAttr(termType)));
    SmallVector<Value> sums = ib.emitCarryingLoop(
        0, call.segments, 1, zeros,
        [&](const Index &segment, ValueRange outer) {
          Index start = readTable(segment);
          return ib.emitCarryingLoop(
              0, call.length, 1, outer, [&](const Index &k, ValueRange inner) {
                return addTerms(rows, start + k * call.stride,
                                segment * call.length + k, inner);
              });
        });
    auto storeRows = [&](ValueRange rowMasks) {
      for (int64_t i : llvm::seq(blocks.getRows()))
        ib.emitIf(ib.areNonNegative(i == 0 ? 0 : call.rows - 1 - first - i),
                  [&] {
                    store(results[i],
                          ArrayRef(sums).slice(i * vectors, vectors), rowMasks);
                  });
    };
    ib.emitIf(isWhole, [&] { storeRows({}); }, [&] { storeRows(masks); });
  });
}

void vox::emitPanelCall(IndexBuilder &ib, SymbolTable &symbols,
                        kernel::BlocksAttr blocks, int64_t width,
                        PanelCall call) {
  assert(width % blocks.getLanes() == 0 && "a panel must be whole vectors");
  Value *memrefs[] = {&call.lhs, &call.panels, &call.sums, &call.table};
  Index *numbers[] = {&call.rows,   &call.segments,  &call.length,
                      &call.stride, &call.firstTerm, &call.firstColumn,
                      &call.begin,  &call.end,       &call.isLater};
  SmallVector<Value> operands(llvm::make_pointee_range(memrefs));
  for (Index *number : numbers)
    operands.push_back(ib.emit(*number));

  std::string name = llvm::formatv(
      "vox.panel.{0}.{1}.{2}x{3}.{4}.{5}{6}", getElementTypeOrSelf(call.lhs),
      getElementTypeOrSelf(call.sums), blocks.getRows(), width,
      blocks.getLanes(), blocks.getDepth(), blocks.getFused() ? ".fused" : "");
  auto function = symbols.lookup<func::FuncOp>(name);
  if (!function || !function->hasAttr(kOutlinedAttr)) {
    OpBuilder::InsertionGuard restore(ib);
    function =
        addOutlinedFunction(ib, symbols, name, ValueRange(operands).getTypes());
    ArrayRef<BlockArgument> arguments = function.getArguments();
    for (Value *memref : memrefs)
      *memref = arguments.consume_front();
    for (Index *number : numbers)
      *number = ib.indices.getSymbol(arguments.consume_front());
    PanelEmitter(ib, blocks, width, call).emit();
  }
  func::CallOp::create(ib, function, operands);
}
