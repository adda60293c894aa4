//===- Vjps.h - The functions that give gradients -------------------------===//
//
// A vjp, or vector-Jacobian product, is a function from the arguments of
// another and the cotangents of its results to the gradients of those
// arguments. The rule of a call needs the vjp of its callee, which may be the
// function that is being built. So a vjp is declared at once, and its body is
// built later from a worklist.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIFFERENTIATION_VJPS_H
#define VOX_LIB_DIFFERENTIATION_VJPS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace mlir::vox {

/// Whether `type` is a float or a tensor of floats.
inline bool hasGradient(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}

/// Adds functions that take the arguments of another and some cotangents, and
/// return some gradients.
class Vjps {
public:
  explicit Vjps(ModuleOp module) : symbols(module) {}

  struct Request {
    func::FuncOp function;
    /// The arguments that get gradients, and the results that have cotangents.
    SmallVector<unsigned> arguments, results;
    bool returnsResults = false;
  };
  /// Returns a private function, whose body is built by finish().
  func::FuncOp declare(const Request &request);
  LogicalResult finish();

  /// Reports that `op` has no gradient, unless something has been reported.
  void refuse(Operation *op, const Twine &reason = "");

  SymbolTable symbols;

private:
  void define(func::FuncOp vjp, const Request &request);

  using Key = std::tuple<Operation *, SmallVector<unsigned>,
                         SmallVector<unsigned>, bool>;
  std::map<Key, func::FuncOp> declared;
  SmallVector<std::pair<func::FuncOp, Request>, 0> pending;
  bool hasFailed = false;
};

} // namespace mlir::vox

#endif // VOX_LIB_DIFFERENTIATION_VJPS_H
