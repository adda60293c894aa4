//===- PackProducts.cpp - Contractions, with one factor in panels ---------===//
//
// The columns of the rhs are cut into panels, as wide as a register block. A
// panel's elements then lie in the order in which they are multiplied
// (Analysis/Product.h):
//
//   panels[p, k, l] = rhs[k, width * p + l], or 0 past the last column
//   sums[i, j]      = sum over k of lhs[i, k] * panels[j / width, k, j % width]
//
// Both are ordinary ops. So the packing of constant weights is folded like any
// other op on constants, and what follows the product is scheduled with it.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Index.h"
#include "Codegen/Analysis/Nest.h"
#include "Codegen/Form/Contraction.h"
#include "Codegen/Form/Views.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Codegen/Passes.h"
#include "Codegen/Schedule/Machine.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::vox {
#define GEN_PASS_DEF_PACKPRODUCTSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {

/// Rebuilds a contraction, once it has matched, with its rhs in panels.
class Packer : Contraction {
public:
  /// Without a `cpu`, it is for a GPU.
  Packer(TensorBuilder &b, Contraction contraction, const Cpu *cpu)
      : Contraction(std::move(contraction)), b(b), cpu(cpu) {}

  Value build();

private:
  Shape getSizes(ArrayRef<unsigned> loops) const {
    return llvm::map_to_vector<5>(loops, [&](unsigned i) { return sizes[i]; });
  }
  Value convert(const Multiplicand &factor, Value element);

  Size isOffPadding(ArrayRef<Size> point);

  /// A factor as [outer..., panel, terms..., place in the panel].
  struct Panels {
    Value tensor;
    LoopList outer, across;
    int64_t width;
  };
  Panels pack(const Multiplicand &factor, ArrayRef<unsigned> across,
              int64_t width);
  Value read(const Panels &panels, ArrayRef<Size> point, Size index);
  Value finish(Value sums);

  TensorBuilder &b;
  const Cpu *cpu;
  Shape sizes;
};
} // namespace

Value Packer::convert(const Multiplicand &factor, Value element) {
  if (!factor.conversion)
    return element;
  return clone(b.builder, factor.conversion,
               factor.conversion->getResultTypes(), element)
      ->getResult(0);
}

/// Whether the outermost of the terms reads anything but a plane of zeros that
/// pads the lhs. It is true if the planes are too small to be taken one by one.
Size Packer::isOffPadding(ArrayRef<Size> point) {
  constexpr int64_t kLeastPlane = 96;
  auto pad = lhs.tensor.getDefiningOp<tensor::PadOp>();
  Value padding = pad ? pad.getConstantPaddingValue() : nullptr;
  int64_t dim = lhs.findDim(terms.front());
  if (!cpu || !padding || !matchPattern(padding, m_AnyZeroFloat()) ||
      terms.size() < 2 || lhs.findDim(terms[1]) == dim ||
      (isZeroInteger(pad.getMixedLowPad()[dim]) &&
       isZeroInteger(pad.getMixedHighPad()[dim])))
    return true;
  Size plane =
      product(getSizes(llvm::filter_to_vector(others, [&](unsigned loop) {
        return lhs.findDim(loop) > dim && !rhs.has(loop);
      })));
  if (plane.getConstant().value_or(0) < kLeastPlane)
    return true;
  Size index = b.apply(lhs.map, point)[dim] - b.get(pad.getMixedLowPad()[dim]);
  return (0 <= index) & (index < b.getShape(pad.getSource())[dim]);
}

Packer::Panels Packer::pack(const Multiplicand &factor,
                            ArrayRef<unsigned> across, int64_t width) {
  LoopList outer = llvm::filter_to_vector(others, [&](unsigned loop) {
    return factor.has(loop) && !llvm::is_contained(across, loop);
  });
  Size length = product(getSizes(across));
  Shape shape = getSizes(outer);
  shape.push_back(ceilDiv(length, width));
  shape.append(getSizes(terms));
  shape.push_back(width);
  Value zero = b.zero(multiply.getType());
  Value tensor = b.generate(shape, zero.getType(), [&](ArrayRef<Size> at) {
    Shape point(sizes.size(), 0);
    for (unsigned loop : outer)
      point[loop] = at.consume_front();
    Size index = at.consume_front() * width + at.back();
    for (unsigned loop : terms)
      point[loop] = at.consume_front();
    auto readOne = [&] {
      for (auto [loop, place] : llvm::zip_equal(
               across, reshapePosition(b, index, Size(), getSizes(across))))
        point[loop] = place;
      return convert(factor,
                     b.extract(factor.tensor, b.apply(factor.map, point)));
    };
    return b.guard((length % width).is(0) ? true : index < length, readOne,
                   zero);
  });
  return {tensor, outer, LoopList(across), width};
}

Value Packer::read(const Panels &panels, ArrayRef<Size> point, Size index) {
  auto [panel, place] = b.divideUnsigned(index, panels.width);
  Shape at;
  for (unsigned loop : panels.outer)
    at.push_back(point[loop]);
  at.push_back(panel);
  for (unsigned loop : terms)
    at.push_back(point[loop]);
  at.push_back(place);
  return b.extract(panels.tensor, at);
}

/// Takes `sums`, with all their columns last, to the result's own order, and
/// adds what that started as.
Value Packer::finish(Value sums) {
  LoopList order = others;
  order.append(columns);
  SmallVector<ReassociationIndices> groups(others.size() + 1);
  for (size_t dim : llvm::seq(order.size()))
    groups[std::min(dim, others.size())].push_back(static_cast<int64_t>(dim));
  Shape shape = getSizes(order);
  Type type = getElementTypeOrSelf(sums);
  if (columns.size() > 1)
    sums = b.expand(sums, RankedTensorType::get(getStaticShape(shape), type),
                    groups, shape);

  OpOperand *init = op.getDpsInitOperand(0);
  AffineMap output = op.getMatchingIndexingMap(init);
  auto position = llvm::map_to_vector(order, [&](unsigned loop) {
    return b.builder.getAffineDimExpr(
        *output.getResultPosition(b.builder.getAffineDimExpr(loop)));
  });
  auto fill = init->get().getDefiningOp<linalg::FillOp>();
  bool isZero =
      matchPattern(fill ? fill.value() : init->get(), m_AnyZeroFloat());
  if (isZero && position == b.getIdentity(sums))
    return sums;
  return b.combine(sums, {position}, init->get(), [&](ValueRange x) {
    return isZero ? x[0] : b.add(x[1], x[0]);
  });
}

Value Packer::build() {
  sizes = b.getLoopSizes(op);
  Size length = product(getSizes(columns));
  int64_t most = length.getConstant().value_or(kMaxElements);
  Cpu::RegisterBlock block =
      cpu ? cpu->chooseRegisterBlock(
                multiply.getType().getIntOrFloatBitWidth() / 8, most)
          : Cpu::RegisterBlock{1, 1, Gpu::choosePanelWidth(most)};
  Panels panels = pack(rhs, columns, block.getWidth());
  std::optional<Panels> rowPanels;
  Value rows = lhs.tensor;
  if (cpu && isReadAcrossRows())
    rowPanels = pack(lhs, lhs.map.getDimPosition(lhs.map.getNumResults() - 1),
                     std::lcm(block.rows, 4));
  else if (lhs.conversion)
    rows = b.map(rows, multiply.getType(),
                 [&](Value x) { return convert(lhs, x); });

  Shape shape = getSizes(others);
  shape.push_back(length);
  Type type = getElementTypeOrSelf(op->getResult(0));
  return finish(b.generate(shape, type, [&](ArrayRef<Size> at) {
    Shape point(sizes.size(), 0);
    for (auto [loop, index] : llvm::zip(others, at))
      point[loop] = index;
    auto step = [&](ValueRange partial,
                    ArrayRef<Size> iteration) -> SmallVector<Value> {
      for (auto [loop, index] :
           llvm::zip_equal(llvm::drop_begin(terms), iteration))
        point[loop] = index;
      Value x = rowPanels
                    ? read(*rowPanels, point, point[rowPanels->across.front()])
                    : b.extract(rows, b.apply(lhs.map, point));
      Value term = b.create<arith::MulFOp>(x, read(panels, point, at.back()));
      return {b.add(partial.front(), b.convertTerm(term, type))};
    };
    return b.fold(sizes[terms.front()], b.zero(type),
                  [&](Value partial, Size i) {
                    point[terms.front()] = i;
                    auto addInner = [&] {
                      return b
                          .foldPositions(getSizes(ArrayRef(terms).drop_front()),
                                         partial, step)
                          .front();
                    };
                    return b.guard(isOffPadding(point), addInner, partial);
                  });
  }));
}

namespace {
struct PackProducts final : vox::impl::PackProductsPassBase<PackProducts> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Cpu> machine =
        getOrEmitError(Cpu::describe(triple, cpu), getOperation().getLoc());
    if (failed(machine))
      return signalPassFailure();
    getOperation().walk([&](linalg::LinalgOp op) {
      Contraction contraction(op);
      if (failed(contraction.match(isForGpu)))
        return;
      OpBuilder builder(op);
      TensorBuilder b(builder, op.getLoc());
      b.replace(
          op, Packer(b, std::move(contraction), isForGpu ? nullptr : &*machine)
                  .build());
    });
  }
};
} // namespace
