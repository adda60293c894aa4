//===- RuntimeOps.td - What compiled code asks of its host ----------------===//

#ifndef VOX_LIB_DIALECT_RUNTIME_RUNTIMEOPS_TD
#define VOX_LIB_DIALECT_RUNTIME_RUNTIMEOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Runtime_Dialect : Dialect {
  let name = "vox_rt";
  let cppNamespace = "::mlir::vox::rt";
  let summary = "Ops that live only inside Vox's pipelines";
}

// As for cf.assert, the write keeps the op alive and in its place.
def Runtime_CheckOp : Op<Runtime_Dialect, "check", [
    MemoryEffects<[MemWrite]>]> {
  let summary = "Stops the program with an error, unless a condition holds";
  let description = [{
    Unlike `cf.assert`, it reports the values that it found. Each `{}` in the
    message stands for one of them.

    ```mlir
    vox_rt.check %fits, "the size must be 4, but is {}"(%size)
    ```
  }];
  let arguments = (ins
    I1:$condition, StrAttr:$message, Variadic<Index>:$values);
  let assemblyFormat = "$condition `,` $message `(` $values `)` attr-dict";
  let extraClassDeclaration = [{
    /// Has the signature of a SizeBuilder::CheckFn.
    static void insert(OpBuilder &builder, Location loc, Value condition,
                       StringRef message, ValueRange values) {
      create(builder, loc, condition, message, values);
    }
  }];
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def Runtime_TransferOp : Op<Runtime_Dialect, "transfer"> {
  let summary = "Copies adjacent elements from the host to the device, or back";
  let description = [{
    Offsets count from the start of the allocations that the memrefs view.
  }];
  let arguments = (ins
    Arg<AnyMemRef, "", [MemRead]>:$source, Index:$sourceOffset,
    Arg<AnyMemRef, "", [MemWrite]>:$target, Index:$targetOffset,
    Index:$count, UnitAttr:$toDevice);
  let assemblyFormat = [{
    $count `from` $source `[` $sourceOffset `]` `to` $target `[` $targetOffset `]`
    attr-dict `:` type($source) `,` type($target)
  }];
}

def Runtime_MaxThreadsOp : Op<Runtime_Dialect, "max_threads", [
    NoMemoryEffect]> {
  let summary = "The most threads that this call may use";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Runtime_ShareOp : Op<Runtime_Dialect, "share", [
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Has threads share the tasks of an outlined function";
  let description = [{
    The function takes `(worker, start, begin, end)` and then the captures. There
    are `tiles` tasks, and a call does those from `begin` up to `end`. Those from
    `start` up to `begin` were the last that `worker` did, so its rings still
    hold what they left. No two calls with one worker run at once.

    ```mlir
    vox_rt.share @kernel(%x : memref<?xf32>) tiles %n among %workers
    ```
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$kernel, Index:$tiles, Index:$workers,
    Variadic<AnyType>:$captures);
  let assemblyFormat = [{
    $kernel `(` ($captures^ `:` type($captures))? `)` `tiles` $tiles
    `among` $workers attr-dict
  }];
  let extraClassDeclaration = [{
    static constexpr unsigned kNumLeadingArguments = 4;
  }];
}

#endif // VOX_LIB_DIALECT_RUNTIME_RUNTIMEOPS_TD
