//===- AlignAccesses.cpp - Wide accesses where they are aligned -----------===//
//
// A GPU faults on a wide access that isn't aligned, and a caller's tensors need
// only the alignment of their elements. Where the host has tested a tensor,
// only the index is left to test, and LLVM mostly decides that.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/Memory.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::vox {
#define GEN_PASS_DEF_ALIGNACCESSESPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Puts `op` under a test of its alignment. The other branch goes element by
/// element, since LLVM would merge two vector accesses into one unaligned.
template <typename Op>
static void splitByAlignment(Op op) {
  if (op.getAlignment())
    return;
  IndexContext indices;
  IndexBuilder ib(indices, op);
  Value memref = op.getBase(), index = op.getIndices().front();
  VectorType type = op.getVectorType();
  int64_t bytes = type.getNumElements() * getElementSize(memref);
  auto accessWhole = [&](OpBuilder &, Location) {
    Op aligned = cast<Op>(ib.clone(*op));
    aligned.setAlignment(bytes);
    scf::YieldOp::create(ib, aligned->getResults());
  };
  auto accessEach = [&](OpBuilder &, Location) {
    SmallVector<Value> elements;
    for (int64_t i : llvm::seq(type.getNumElements())) {
      Value at = ib.emit(indices.getSymbol(index) + i);
      if constexpr (std::is_same_v<Op, vector::LoadOp>)
        elements.push_back(memref::LoadOp::create(ib, memref, at));
      else
        memref::StoreOp::create(
            ib, vector::ExtractOp::create(ib, op.getValueToStore(), i), memref,
            at);
    }
    if (!elements.empty())
      elements = {vector::FromElementsOp::create(ib, type, elements)};
    scf::YieldOp::create(ib, elements);
  };
  Value isWhole;
  if (isa_and_present<memref::AssumeAlignmentOp, memref::ViewOp>(
          memref.getDefiningOp()))
    isWhole = arith::CmpIOp::create(
        ib, arith::CmpIPredicate::eq,
        arith::AndIOp::create(ib, index, ib.emit(type.getNumElements() - 1)),
        ib.emit(0));
  else
    isWhole = isAligned(ib, memref, index, bytes);
  op->replaceAllUsesWith(
      scf::IfOp::create(ib, isWhole, accessWhole, accessEach));
  op.erase();
}

namespace {
struct AlignAccesses final : vox::impl::AlignAccessesPassBase<AlignAccesses> {
  void runOnOperation() override {
    getOperation().walk(splitByAlignment<vector::LoadOp>);
    getOperation().walk(splitByAlignment<vector::StoreOp>);
  }
};
} // namespace
