//===- VoxRules.cpp - The gradients of the vox ops ------------------------===//
//
// Most vox ops are linear, and the gradient of a linear op is its adjoint.
// Patches and folds are each other's, and so are reading and writing a band.
// Every op needs an overload of pullBack() here, or this file doesn't compile.
//
//===----------------------------------------------------------------------===//

#include "Conversion/VoxToLinalg/Adjoints.h"
#include "Conversion/VoxToLinalg/Divisor.h"
#include "Conversion/VoxToLinalg/Windows.h"
#include "Dialect/Vox/IR/Band.h"
#include "Differentiation/Rules.h"

using namespace mlir;
using namespace mlir::vox;

static void pullBack(Reverse &r, AvgPool3DOp op, Value g) {
  WindowAxes axes = Window::ofPool(op).getAxes(r.b.getShape(op.getInput()));
  r.add(op.getInput(), spreadMeans(r.b, g, axes, op.getCountIncludePad()));
}

static void pullBack(Reverse &r, MaxPool3DOp op, Value g) {
  WindowAxes axes = Window::ofPool(op).getAxes(r.b.getShape(op.getInput()));
  r.add(op.getInput(), spreadToMaxima(r.b, g, op.getInput(), axes));
}

static void pullBack(Reverse &r, Correlate1DOp op, Value) {
  TensorBuilder &b = r.b;
  WindowAxis axis = getWindowAxis(op, b.getShape(op.getInput()),
                                  b.getShape(op.getWeights()).front());
  r.pullBackAs(op, [&] {
    return correlateAlong(b, op.getInput(), op.getWeights(), axis);
  });
}

static void pullBack(Reverse &r, PadOp op, Value g) {
  for (auto [dim, size] : llvm::enumerate(r.b.getShape(op.getInput())))
    g = unpad(r.b, g, dim, Border(op, dim, size));
  r.add(op.getInput(), g);
}

static void pullBack(Reverse &r, ExtractVolumePatchesOp op, Value g) {
  Shape shape = r.b.getShape(op.getInput());
  auto [constants, values] =
      decomposeMixedValues(r.b.getMixed(ArrayRef(shape).slice(1, 3)));
  r.add(op.getInput(), r.b.create<FoldVolumePatchesOp>(
                           op.getInput().getType(), g, values, constants,
                           op.getKsizes(), op.getStrides(), op.getPadding(),
                           op.getExplicitPaddings(), op.getDilations()));
}

static void pullBack(Reverse &r, FoldVolumePatchesOp op, Value g) {
  TensorBuilder &b = r.b;
  if (op.getReduction() == FoldReduction::MEAN) {
    WindowAxes axes = Window::ofPatches(op).getAxes(b.getShape(op));
    Type element = getElementTypeOrSelf(g);
    g = Divisor::ofReaders(b, axes, getSumType(element, getMostReaders(axes)))
            .divide(b, g, element);
  }
  r.add(op.getInput(),
        b.create<ExtractVolumePatchesOp>(
            op.getInput().getType(), g, op.getKsizes(), op.getStrides(),
            op.getPadding(), op.getExplicitPaddings(), op.getDilations()));
}

static void pullBack(Reverse &r, MatrixDiagPartOp op, Value g) {
  TensorBuilder &b = r.b;
  Value input = op.getInput(), padding = op.getPaddingValue();
  r.add(input, [&]() -> Value {
    return b.create<MatrixSetDiagOp>(input.getType(), r.getZeros(input), g,
                                     op.getK(), op.getAlign());
  });
  if (!padding || !r.isActive(padding))
    return;
  Band band(op, b.getShape(input));
  r.pullBackAs(op, [&] {
    Value fill = b.extract(padding, {}), zero = b.zero(fill.getType());
    return b.generate(
        b.getShape(op), fill.getType(), [&](ArrayRef<Size> at) -> Value {
          return b.create<arith::SelectOp>(
              b.getCondition(band.findInMatrices(at).isInside), zero, fill);
        });
  });
}

static void pullBack(Reverse &r, MatrixSetDiagOp op, Value g) {
  Value diagonals = op.getDiagonals();
  r.add(op.getInput(), [&]() -> Value {
    return r.b.create<MatrixSetDiagOp>(g.getType(), g, r.getZeros(diagonals),
                                       op.getK(), op.getAlign());
  });
  r.add(diagonals, [&]() -> Value {
    return r.b.create<MatrixDiagPartOp>(diagonals.getType(), g, Value(),
                                        op.getK(), op.getAlign());
  });
}

static void pullBack(Reverse &, StopGradientOp, Value) {}

// Bytes and strings have no gradient.
static void pullBack(Reverse &, DecodeRawOp, Value) {}
static void pullBack(Reverse &, SubstrOp, Value) {}
static void pullBack(Reverse &, DynamicSubstrOp, Value) {}

namespace {
template <typename Op>
struct Model final : DifferentiableOpInterface::ExternalModel<Model<Op>, Op> {
  void pullBack(Operation *op, Reverse &reverse) const {
    ::pullBack(reverse, cast<Op>(op), reverse.getCotangent(op->getResult(0)));
  }
};
} // namespace

template <typename... Ops>
static void attachModels(MLIRContext *context, VoxDialect *) {
  (Ops::template attachInterface<Model<Ops>>(*context), ...);
}

void vox::registerVoxRules(DialectRegistry &registry) {
  registry.addExtension(attachModels<
#define GET_OP_LIST
#include "vox/Dialect/Vox/IR/VoxOps.cpp.inc"
                        >);
}
