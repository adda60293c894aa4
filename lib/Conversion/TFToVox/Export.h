//===- Export.h - A TensorFlow export as a whole --------------------------===//
//
// An export is imported in two steps. prepareExport() settles its interface:
// which functions are entries, and what arguments they take. The tools need
// that much to read their inputs, whose shapes may give the arguments ranks.
// Only then does the pass in ImportFunctions.cpp rebuild the bodies.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_TFTOVOX_EXPORT_H
#define VOX_LIB_CONVERSION_TFTOVOX_EXPORT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::vox::tf {

/// What to do about the ops of the `tf_executor` dialect.
constexpr StringLiteral kExecutorAdvice =
    "this export is in TensorFlow's executor form; in Python, convert it with "
    "text = tf.mlir.experimental.run_pass_pipeline(text, "
    "\"tf-standard-pipeline\")";

/// What to do about a variable whose value the export lacks.
constexpr StringLiteral kVariableAdvice =
    "freeze the variables first, with vox.from_tensorflow or "
    "convert_variables_to_constants_v2";

/// Whether `module` has TensorFlow's ops or marks.
bool isExport(ModuleOp module);

/// Names the entries of an export, binds their variables and gives their
/// arguments vox's strings, so that tools can read inputs and pin shapes ahead
/// of the import. Reports every op that can't be imported. A second call
/// changes nothing.
LogicalResult prepareExport(ModuleOp module, bool keepUnknown = false);

/// Puts constants in the place of arguments, which may be variables. `values`
/// has numbers or null for each argument.
void bindArguments(func::FuncOp entry, ArrayRef<DenseElementsAttr> values);

/// Whether `op` is one of TensorFlow's partitioned calls, or a func.call.
bool isCall(Operation *op);
/// The function that `name` stands for, or null if there is none to inline.
func::FuncOp findCallee(Attribute name, SymbolTable &symbols);

} // namespace mlir::vox::tf

#endif // VOX_LIB_CONVERSION_TFTOVOX_EXPORT_H
