//===- Passes.td - Between the host and the device ------------------------===//

#ifndef VOX_LIB_CODEGEN_DEVICE_PASSES_TD
#define VOX_LIB_CODEGEN_DEVICE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SinkReadsPass : Pass<"vox-sink-reads", "func::FuncOp"> {
  let summary = "Move scalars that only kernels need into those kernels";
  let description = [{
    The host would have to wait for the device to read one.
  }];
}

def CopyEscapingPass : Pass<"vox-copy-escaping", "func::FuncOp"> {
  let summary = "Copy the host's buffers that control flow mixes with others";
  let description = [{
    A value that control flow chooses has to be on one side of the bus. So a
    buffer that starts on the host is replaced there by a copy, which is free to
    be placed.
  }];
}

def InsertTransfersPass : Pass<"vox-insert-transfers", "func::FuncOp"> {
  let summary = "Place each buffer and op on the host or the device, and copy between them";
  let description = [{
    Afterward, an op is a kernel if it is in gather form, and an allocation is
    on the device if it has `vox.device`. With `keeps-constants`, a kernel reads
    a constant through a `memref.get_global` with that mark, which stands for a
    copy that the runtime keeps on the device.
  }];
  let options = [
    Option<"keepsConstants", "keeps-constants", "bool", "false",
           "Upload each constant once, and not on each call">];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "rt::RuntimeDialect"];
}

def PassPointersPass : Pass<"vox-pass-pointers", "ModuleOp"> {
  let summary = "Pass each buffer to its kernel as a bare pointer";
  let description = [{
    A memref's descriptor would take 40 of the 4096 bytes that a kernel's
    parameters may have. The buffers must be flat, and the kernel must not ask
    for their sizes. If the parameters still don't fit, the last of them go
    through a table in device memory.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "memref::MemRefDialect",
    "rt::RuntimeDialect"];
}

#endif // VOX_LIB_CODEGEN_DEVICE_PASSES_TD
