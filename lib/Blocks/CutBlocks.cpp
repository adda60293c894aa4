//===- CutBlocks.cpp - From an entry to the functions of its sweeps -------===//
//
// BlockGraph.h finds the sweeps. The code of each is built at the end of the
// entry itself, where it can use the entry's values (SweepFunctions.h). What
// each function needs of that is then copied out, and the entry is erased.
//
//===----------------------------------------------------------------------===//

#include "Blocks/Passes.h"
#include "Blocks/Pieces.h"
#include "Blocks/SweepFunctions.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/Entry.h"
#include "Utils/Structured.h"
#include "Utils/TensorBuilder.h"

#include "llvm/ADT/ScopeExit.h"

namespace mlir::vox {
#define GEN_PASS_DEF_CUTBLOCKSPASS
#include "Blocks/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

using Axes = SmallVector<llvm::SmallBitVector>;

/// Parses a list such as "1:2:3,all,none". No list at all cuts every axis.
static FailureOr<Axes> parseAxes(func::FuncOp entry, StringRef text) {
  auto words = llvm::to_vector(llvm::split(text, ','));
  if (text.empty())
    words.assign(entry.getNumArguments(), "all");
  if (words.size() != entry.getNumArguments())
    return emitError(entry.getLoc(), "--blocks gives axes for ")
           << words.size() << " arguments, but @" << entry.getName() << " has "
           << entry.getNumArguments();
  Axes axes;
  for (auto [argument, spaced] : llvm::zip_equal(entry.getArguments(), words)) {
    StringRef word = spaced.trim();
    auto rank = cast<RankedTensorType>(argument.getType()).getRank();
    llvm::SmallBitVector &isCut = axes.emplace_back(rank, word == "all");
    if (word == "all" || word == "none")
      continue;
    for (StringRef number : llvm::split(word, ':')) {
      unsigned axis = 0;
      if (number.getAsInteger(10, axis) || axis >= rank)
        return emitError(argument.getLoc(), "--blocks: argument ")
               << argument.getArgNumber()
               << " needs 'all', 'none' or axes below " << rank
               << " as in '0:1', but has '" << word << "'";
      isCut.set(axis);
    }
  }
  return axes;
}

static LogicalResult verifyEntry(func::FuncOp entry) {
  auto fail = [&] {
    return emitError(entry.getLoc(), "@")
           << entry.getName() << " can't be split into blocks: ";
  };
  if (!entry.getBody().hasOneBlock())
    return fail() << "it has branches";
  if (entry.getNumResults() == 0)
    return fail() << "it has no result";
  if (!SymbolTable::symbolKnownUseEmpty(entry, entry->getParentOp()))
    return fail() << "it calls itself";
  if (!llvm::all_of(entry.getArgumentTypes(), llvm::IsaPred<RankedTensorType>))
    return fail() << "its arguments must be ranked tensors";
  if (!llvm::all_of(entry.front().back().getOperands(), [](Value result) {
        return isGather(getReshapedSource(result).getDefiningOp()) &&
               cast<ShapedType>(result.getType()).hasRank();
      }))
    return fail() << "its results must be in gather form";
  return success();
}

/// Makes the sizes of `arguments` come from `sizes`. Returns the checks of
/// those.
static SmallVector<Operation *> readSizes(ArrayRef<BlockArgument> arguments,
                                          BlockArgument sizes) {
  SmallVector<Operation *> checks;
  auto builder = OpBuilder::atBlockBegin(sizes.getOwner());
  TensorBuilder b(builder, sizes.getLoc(), "",
                  [&](OpBuilder &, Location loc, Value condition,
                      StringRef message, ValueRange values) {
                    checks.push_back(rt::CheckOp::create(
                        builder, loc, condition, message, values));
                  });
  int64_t next = 0;
  for (BlockArgument argument : arguments) {
    std::string name = "argument " + std::to_string(argument.getArgNumber());
    Shape shape;
    for (auto [axis, known] :
         llvm::enumerate(cast<ShapedType>(argument.getType()).getShape())) {
      Size size = b.toSize(b.extract(sizes, Size(next++)));
      std::string subject = "size " + std::to_string(axis) + " of " + name;
      if (ShapedType::isStatic(known))
        (void)b.require(size == known, subject + " must be {}, but is {}",
                        {known, size});
      else
        (void)b.require(0 <= size, subject + " must not be negative, but is {}",
                        size);
      shape.push_back(ShapedType::isStatic(known) ? known : size);
    }
    (void)b.requireWithinLimit(name, shape);
    for (Operation *user : argument.getUsers())
      if (auto query = dyn_cast<tensor::DimOp>(user))
        if (std::optional<int64_t> axis = query.getConstantIndex())
          query.replaceAllUsesWith(b.getValue(shape[*axis]));
  }
  return checks;
}

/// Copies what `draft` needs of `entry` into a function in front of it.
static void createFunction(func::FuncOp entry, const FunctionDraft &draft) {
  llvm::SetVector<Operation *> needed(llvm::from_range, draft.effects);
  for (Value result : draft.results)
    needed.insert(result.getDefiningOp());
  for (size_t i = 0; i < needed.size(); ++i)
    for (Value input : getInputs(needed[i])) {
      assert((input.getDefiningOp() ||
              llvm::is_contained(draft.arguments, input)) &&
             "a block must not use a whole argument");
      if (Operation *producer = input.getDefiningOp())
        needed.insert(producer);
    }

  ImplicitLocOpBuilder builder(entry.getLoc(), entry);
  auto function = func::FuncOp::create(
      builder, draft.name,
      builder.getFunctionType(ValueRange(draft.arguments).getTypes(),
                              ValueRange(draft.results).getTypes()));
  builder.setInsertionPointToStart(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(draft.arguments, function.getArguments());
  for (auto [i, argument] : llvm::enumerate(draft.arguments))
    if (llvm::is_contained(draft.positions, argument))
      function.setArgAttr(i, kHostAttr, builder.getUnitAttr());
  for (Operation &op : entry.front())
    if (needed.contains(&op))
      builder.clone(op, mapping);
  func::ReturnOp::create(
      builder, llvm::map_to_vector(draft.results,
                                   [&](Value v) { return mapping.lookup(v); }));
}

FailureOr<std::vector<BlockSweep>>
vox::cutIntoBlocks(func::FuncOp entry, FunctionType declared, StringRef text) {
  if (failed(verifyEntry(entry)))
    return failure();
  FailureOr<Axes> axes = parseAxes(entry, text);
  if (failed(axes))
    return failure();
  BlockGraph graph(entry, *axes);
  for (Operation *op : graph.getOps())
    if (Nest *nest = graph.findNest(op))
      for (const Index &extent : nest->getExtents())
        if (!graph.isShapeOnly(extent))
          return refuseToCut(op) << "its shape depends on data";
  auto arguments = llvm::to_vector(entry.getArguments());
  int64_t numSizes = 0;
  for (const llvm::SmallBitVector &isCut : *axes)
    numSizes += static_cast<int64_t>(isCut.size());
  BlockArgument sizes = entry.front().addArgument(
      RankedTensorType::get(numSizes, Builder(entry).getI64Type()),
      entry.getLoc());

  // The entry serves as a workbench, and is no valid function after this.
  llvm::scope_exit erase([&] { entry.erase(); });
  std::vector<BlockSweep> sweeps;
  SmallVector<FunctionDraft, 0> drafts;
  for (auto [i, sweep] : llvm::enumerate(graph.getSweeps())) {
    std::string name = (entry.getName() + "_sweep" + Twine(i)).str();
    FailureOr<BlockSweep> built =
        buildSweep(graph, sweep, name, sizes, declared, drafts);
    if (failed(built))
      return failure();
    sweeps.push_back(*built);
  }
  SmallVector<Operation *> checks = readSizes(arguments, sizes);
  for (FunctionDraft &draft : drafts) {
    if (Operation *other =
            SymbolTable::lookupSymbolIn(entry->getParentOp(), draft.name))
      return emitError(other->getLoc(), "can't add @")
             << draft.name << ": it exists already";
    draft.effects.append(checks);
    createFunction(entry, draft);
  }
  return sweeps;
}

namespace {
struct CutBlocks final : vox::impl::CutBlocksPassBase<CutBlocks> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<func::FuncOp> entry =
        findEntry(getOperation(), function, "the option 'function'");
    if (failed(entry) ||
        failed(cutIntoBlocks(*entry, entry->getFunctionType(), axes)))
      signalPassFailure();
  }
};
} // namespace
