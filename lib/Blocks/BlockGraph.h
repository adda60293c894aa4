//===- BlockGraph.h - Which dimensions are cut, and into which sweeps -----===//
//
// The caller cuts some axes of the arguments. A dimension of an op is cut if it
// is what moves along a cut axis of a source. A reduction along a cut dimension
// has a total, which the caller joins from the parts that the blocks give.
//
// Each result and each total is written by a sweep, which walks the space of
// its cut dimensions. What needs a total has to wait for a later sweep:
//
//   z = (x - mean(x)) / std(x)    sweep 0   reads x              sums x
//                                 sweep 1   reads x and a sum    sums squares
//                                 sweep 2   reads x and both     writes z
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_BLOCKS_BLOCKGRAPH_H
#define VOX_LIB_BLOCKS_BLOCKGRAPH_H

#include "Codegen/Analysis/Nest.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::vox {

class BlockGraph {
public:
  /// `function` has one block, and returns ops in gather form. `axes` has those
  /// of each argument that are cut.
  BlockGraph(func::FuncOp function, ArrayRef<llvm::SmallBitVector> axes);
  BlockGraph(const BlockGraph &) = delete;

  /// The shape of an argument, or of a result of an op in gather form or of a
  /// reduction, and which of its dimensions the blocks cut.
  struct CutShape {
    Indices extents;
    llvm::SmallBitVector isCut;
  };

  /// A tensor that the caller keeps: an argument, a result or a total. It may
  /// be a reshape of the value that stands for it, in which the cut dimensions
  /// stay as they are.
  struct Stored : CutShape {
    unsigned number;
    /// The first sweeps that may read it.
    unsigned level;
  };

  /// What a sweep writes.
  struct Root {
    Value value;
    Stored stored;
    /// The tensor whose cut dimensions are the space: `value`, or its terms.
    Value walked;
  };

  /// Sweeps of one level don't wait for each other.
  struct Sweep {
    unsigned level;
    Indices space;
    SmallVector<Root, 0> roots;
  };

  /// Null for what can only be computed whole.
  const CutShape *findCutShape(Value value) const;
  /// Null if a sweep of `level` has to compute `value` itself.
  const Stored *findStored(Value value, unsigned level) const;
  /// Null unless `op` is in gather form.
  Nest *findNest(Operation *op) const;
  /// The op that joins the terms, if `op` is an exposed reduction.
  static Operation *findReduction(Operation *op);
  /// For each dimension of the terms of such an op, its own, if it keeps it.
  static SmallVector<std::optional<unsigned>> getKeptDims(Operation *op);

  /// Whether `value` follows from the arguments' sizes alone. Only such a value
  /// can be part of a region's bounds, which are computed before any data is
  /// there.
  bool isShapeOnly(Value value) const;
  bool isShapeOnly(const Index &index) const;
  bool hasShapeOnlyInputs(Operation *op) const;
  /// The checks, and other ops with effects, that a sweep of `level` runs.
  SmallVector<Operation *> getEffects(unsigned level) const;

  ArrayRef<Operation *> getOps() const { return ops; }
  ArrayRef<Sweep> getSweeps() const { return sweeps; }

  EqualSizes equal;
  IndexContext indices;

private:
  /// When a value can be computed: in a sweep of `level` whose space is that of
  /// all of `writers`, or else in a later one.
  struct Wait {
    void include(const Wait &other);

    unsigned level = 0;
    SmallVector<unsigned> writers;
  };

  void addCutShapes(Operation *op);
  Value findReshapedSource(Value copy) const;
  void addResult(Value copy, unsigned number);
  void schedule(Operation *op, Wait &floor);
  void addToSweep(Root root, Wait &wait);
  Indices getSpace(Value walked) const;

  SmallVector<Operation *> ops;
  DenseMap<Operation *, std::unique_ptr<Nest>> nests;
  DenseMap<Value, CutShape> cutShapes;
  DenseMap<Value, Stored> stored;
  DenseMap<Value, SmallVector<Root, 0>> results;
  DenseMap<Value, Wait> waits;
  SmallVector<std::pair<Operation *, unsigned>> effects;
  SmallVector<Sweep, 0> sweeps;
  unsigned numStored;
};

/// The values that `op` and the ops in it take from outside.
SmallVector<Value> getInputs(Operation *op);

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_BLOCKGRAPH_H
