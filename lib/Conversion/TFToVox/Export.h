//===- Export.h - A TensorFlow export as a whole ----------------*- C++ -*-===//

#ifndef VOX_CONVERSION_TFTOVOX_EXPORT_H
#define VOX_CONVERSION_TFTOVOX_EXPORT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::vox::tf {

/// What to do about the ops of the `tf_executor` dialect.
constexpr StringLiteral kExecutorAdvice =
    "this export is in TensorFlow's executor form; in Python, convert it with "
    "text = tf.mlir.experimental.run_pass_pipeline(text, "
    "\"tf-standard-pipeline\")";

/// Whether `module` has TensorFlow's ops or marks.
bool isExport(ModuleOp module);

/// Names the entries of an export and gives their arguments vox's strings, so
/// that tools can read inputs and pin shapes ahead of the import. Reports every
/// op that can't be imported. A second call changes nothing.
LogicalResult prepareExport(ModuleOp module, bool keepUnknown = false);

/// Whether `op` is one of TensorFlow's partitioned calls, or a func.call.
bool isCall(Operation *op);
/// The function that a call runs, or null if there is none to inline.
func::FuncOp findCallee(Operation *call, SymbolTable &symbols);

} // namespace mlir::vox::tf

#endif // VOX_CONVERSION_TFTOVOX_EXPORT_H
