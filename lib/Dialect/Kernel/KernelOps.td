//===- KernelOps.td - Graphs of stages, and their schedules ---------------===//

#ifndef VOX_LIB_DIALECT_KERNEL_KERNELOPS_TD
#define VOX_LIB_DIALECT_KERNEL_KERNELOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_Dialect : Dialect {
  let name = "vox_kernel";
  let cppNamespace = "::mlir::vox::kernel";
  let summary = "What the code generator computes, apart from how";
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
    /// On a function: one schedule for each of its kernels, in order.
    static constexpr StringLiteral kSchedulesAttr = "vox_kernel.schedules";
  }];
}

//===----------------------------------------------------------------------===//
// Schedules
//===----------------------------------------------------------------------===//

class Kernel_Attr<string name, string attrMnemonic>
    : AttrDef<Kernel_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

class Kernel_Count<string doc> : DefaultValuedParameter<"int64_t", "0", doc>;
class Kernel_Flag<string doc> : DefaultValuedParameter<"bool", "false", doc>;
class Kernel_List<string type, string doc>
    : OptionalArrayRefParameter<type, doc> {
  let parser = "parseList<" # type # ">($_parser)";
  let printer = "printList($_printer, $_self)";
}

def Kernel_Storage : I32Enum<"Storage", "Where a stage is kept", [
    I32EnumCase<"Step", 0, "step">,
    I32EnumCase<"Ring", 1, "ring">,
    I32EnumCase<"Memory", 2, "memory">]> {
  let cppNamespace = Kernel_Dialect.cppNamespace;
}

def Kernel_VectorsAttr : Kernel_Attr<"Vectors", "vectors"> {
  let summary = "The innermost loop of a stage";
  let description = [{
    The dimensions of `run` are flattened into one loop. Each iteration computes
    a group of its elements, in vectors of up to `lanes`. The first of `groups`
    that isn't longer than the run is used, and the last iteration overlaps the
    one before it. With no `run`, the vectors go along the stage's long
    reductions instead.

    With `jam`, an iteration computes that many runs, which are neighbours along
    the dimension `across`, and they share the loads that they have in common.
    That is unroll-and-jam.
  }];
  let parameters = (ins
    Kernel_Count<"if not 0, the size of the last dimension that this is for">:$when,
    Kernel_List<"int64_t", "dimensions of the stage, outermost first">:$run,
    Kernel_Count<"a power of two">:$lanes,
    Kernel_List<"int64_t", "elements in an iteration, longest first">:$groups,
    Kernel_Flag<"whether the run is cut where its branches change">:$split,
    Kernel_Count<"the most vectors that are worth straight-line code">:$unroll,
    Kernel_Count<"if not 0, the runs that are computed together">:$jam,
    Kernel_Count<"a dimension outside the run">:$across);
}

def Kernel_BlocksAttr : Kernel_Attr<"Blocks", "blocks"> {
  let summary = "The loops of a stage that is a product";
  let description = [{
    The sums of `rows` rows and one panel's columns stay in registers, as
    vectors of `lanes`. They take up to `depth` terms in the type of the factors,
    and are then added to the stage.

    ```
    for each `depth` terms:        // these rows of the lhs stay in the second cache
      for each panel:              // its part stays in the first
        for each `rows` rows:      // their sums stay in registers
    ```
  }];
  let parameters = (ins
    "int64_t":$rows, "int64_t":$lanes, "int64_t":$depth,
    Kernel_Flag<"whether a term is added with one rounding">:$fused);
}

def Kernel_PlaceAttr : Kernel_Attr<"Place", "place"> {
  let summary = "How a sweep computes and stores one stage";
  let description = [{
    - `step`: each step computes all that it needs of the stage, into scratch.
    - `ring`: the same, but what earlier steps of the tile have computed is
      kept. The scratch is a ring of rows or planes.
    - `memory`: the stage is stored whole, for later sweeps or as a result.

    The first of `vectors` that applies is used. With none, the code is scalar.
    A product has `blocks` instead.

    With both `claim` and `stream`, only vectors as long as a cache line bypass
    the cache, as whole lines, and the lines of all others are claimed.
  }];
  let parameters = (ins
    "int64_t":$stage,
    "Storage":$store,
    Kernel_Count<"how many bytes ahead its largest sources are fetched">:$prefetch,
    Kernel_Count<"how many bytes ahead the lines of its results are">:$claim,
    Kernel_Count<"if not 0, the bytes moved from which it bypasses the cache">:$stream,
    Kernel_List<"VectorsAttr", "the versions of the innermost loop">:$vectors,
    OptionalParameter<"BlocksAttr">:$blocks);
}

def Kernel_SweepAttr : Kernel_Attr<"Sweep", "sweep"> {
  let summary = "One loop nest, which computes some stages of a kernel together";
  let description = [{
    The loops go over the dimensions of the last stage. That is cut into tiles,
    which share nothing, and a tile is walked in steps. In each step, each stage
    computes what its readers need. A size of 0 is the whole dimension.

    ```
    for each tile, in `order`:      // threads share these,
      for each step, in `order`:    // and the outermost of these
        for each stage: compute its box
    ```

    `fill` adapts a tile to dynamic sizes: along that dimension, it grows until
    it holds so many elements. A sweep with a `limit` runs only if its whole
    dimensions have fewer elements than that. Otherwise the next sweep, which
    has the same stages, runs in its place.

    If a `partial` stage comes last and isn't alone, the loops go over the stage
    before it, which has its terms.
  }];
  let parameters = (ins
    Kernel_List<"int64_t", "the loops over tiles and steps, outermost first">:$order,
    Kernel_List<"int64_t", "for each dimension">:$tile,
    Kernel_List<"int64_t", "for each dimension">:$step,
    Kernel_List<"int64_t", "for each dimension, or empty">:$fill,
    Kernel_Count<"0 for a sweep that always runs">:$limit,
    Kernel_Count<"the elements that are worth a thread, or 0 for one thread">:$grain,
    Kernel_Count<"if not 0, the blocks that a GPU's core has registers for">:$resident,
    Kernel_List<"PlaceAttr", "each stage before its readers">:$stages);
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

class Kernel_Op<string mnemonic, list<Trait> traits>
    : Op<Kernel_Dialect, mnemonic, traits>;

def Kernel_GraphOp : Kernel_Op<"graph", [
    RecursiveMemoryEffects, SingleBlock, NoRegionArguments]> {
  let summary = "A kernel: a graph of stages, some of which are its results";
  let description = [{
    The stages that are yielded are written to `outs`, which overlap nothing
    that the kernel reads. The others exist only as far as the `schedule` says.
    That is a list of sweeps, which count the stages from 0. A `rare` kernel is
    seldom run, and gets small, scalar code.

    ```mlir
    vox_kernel.graph outs(%y : memref<63xf32>) {
      %squares = vox_kernel.stage [] {
      ^bb0(%i: index):
        %0 = memref.load %x[%i] : memref<64xf32>
        %1 = arith.mulf %0, %0 : f32
        vox_kernel.yield %1 : f32
      } : tensor<64xf32>
      %sums = vox_kernel.stage [] {
      ^bb0(%i: index):
        %j = arith.addi %i, %c1 : index
        %0 = tensor.extract %squares[%i] : tensor<64xf32>
        %1 = tensor.extract %squares[%j] : tensor<64xf32>
        %2 = arith.addf %0, %1 : f32
        vox_kernel.yield %2 : f32
      } : tensor<63xf32>
      vox_kernel.yield %sums : tensor<63xf32>
    }
    ```
  }];
  let arguments = (ins
    Arg<Variadic<AnyMemRef>, "", [MemWrite]>:$outs,
    UnitAttr:$rare,
    OptionalAttr<TypedArrayAttrBase<Kernel_SweepAttr, "sweeps">>:$schedule);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`rare` $rare^)? `outs` `(` $outs `:` type($outs) `)` $region
    (`schedule` $schedule^)? attr-dict
  }];
  let extraClassDeclaration = [{
    /// The stages' results that go to `outs`.
    OperandRange getYielded() { return getBody()->back().getOperands(); }
  }];
  let hasRegionVerifier = 1;
}

def Kernel_StageOp : Kernel_Op<"stage", [
    RecursiveMemoryEffects, SingleBlock, HasParent<"GraphOp">]> {
  let summary = "Tensors of one shape, as a function of the position in them";
  let description = [{
    The body is scalar code. It reads earlier stages with `tensor.extract` and
    memory with `memref.load`, reduces with `scf.for` and pads with `scf.if`.
    It may be run any number of times for a position.

    A `partial` stage reduces another, and has one more dimension, which its
    readers only ever reduce in the same way. A schedule may choose which terms
    go to which position of that.
  }];
  let arguments = (ins Variadic<Index>:$dynamicSizes, UnitAttr:$partial);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`partial` $partial^)? ` ` `[` $dynamicSizes `]` $region attr-dict
    `:` type($results)
  }];
  let extraClassDeclaration = [{
    ArrayRef<int64_t> getShape() {
      return cast<RankedTensorType>(getResult(0).getType()).getShape();
    }
  }];
  let hasRegionVerifier = 1;
}

def Kernel_YieldOp : Kernel_Op<"yield", [
    Pure, Terminator, ParentOneOf<["GraphOp", "StageOp"]>]> {
  let summary = "The elements of a stage, or the results of a kernel";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict $values `:` type($values)";
}

#endif // VOX_LIB_DIALECT_KERNEL_KERNELOPS_TD
