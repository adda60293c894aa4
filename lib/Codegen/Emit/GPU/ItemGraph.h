//===- ItemGraph.h - What a thread computes in each step of a march -------===//
//
// The body of a stage is unrolled for the few elements of an item, into a graph
// with one node for each distinct value. So neighbouring windows share their
// loads, and adjacent elements come from one wide load. What an earlier step
// has read becomes a delay, and a chain of those is a ring in registers:
//
//   x[d - 1] + x[d] + x[d + 1]    is    delay(delay(a)) + delay(a) + a
//                                       where a = x[d + 1]
//
// Guards become selects. A load that is out of bounds gives its source's
// padding, which leaves most of those nothing to choose.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_ITEMGRAPH_H
#define VOX_LIB_CODEGEN_EMIT_GPU_ITEMGRAPH_H

#include "Codegen/Analysis/Buffer.h"
#include "Codegen/Analysis/March.h"

#include <map>

namespace mlir::vox {

/// Where the items of a march find their sources, and leave their results.
struct MarchFrame {
  /// How a step sees one tensor: a memref, or a result of a stage.
  struct View {
    const Sweep::Part *part = nullptr;
    /// For a member: its box in this step, and what the block writes of it.
    const March::StageInfo *stage = nullptr;
    Box box = {}, owned = {};
    /// Either may have no memref.
    Buffer memory = {}, shared = {};
    /// What a guard gives in place of an element, if there is such a guard.
    TypedAttr padding = nullptr;
    /// The axes along which the guards test for that.
    llvm::SmallBitVector padded = llvm::SmallBitVector();
  };

  /// The position along the march.
  Atom step;
  DenseMap<Value, View> views = DenseMap<Value, View>();
};

class ItemGraph {
public:
  using Id = unsigned;
  enum class Kind : uint8_t {
    /// `value`, from outside the stage, or `constant`.
    Outside,
    /// The one of `indices`.
    Index,
    /// Whether none of `indices` is negative.
    Test,
    /// `number` elements of `value`, at the last of `indices`, or else
    /// `constant` if another of those is negative.
    Load,
    SharedLoad,
    /// The `number`-th element of a wide load.
    Lane,
    /// What its operand was a step ago.
    Delay,
    Select,
    /// The op whose result is `value`.
    Op,
  };
  struct Node {
    Kind kind;
    Type type;
    /// Of a node with indices: the nodes that those have atoms for.
    SmallVector<Id, 3> operands = {};
    Value value = nullptr;
    TypedAttr constant = nullptr;
    int64_t number = 0;
    Indices indices = {};
  };
  /// Adjacent elements, which are written unless a bound is negative.
  struct Store {
    Value flat;
    Interval addresses;
    Index address;
    Indices bounds;
    SmallVector<Id> lanes;
  };
  struct Element {
    Indices position;
    /// Negative unless the block answers for this element.
    Indices bounds;
    SmallVector<Id> results;
  };

  /// `item` must have constant sizes. Each of `known` is known to be zero or
  /// more.
  ItemGraph(IndexContext &indices, const MarchFrame &frame,
            const March::StageInfo &stage, const Box &item, Indices known);

  const Node &operator[](Id id) const { return nodes[id]; }
  size_t size() const { return nodes.size(); }
  /// The atom that stands for an index that is no polynomial.
  Atom getAtom(Id id) const { return atoms.at(id); }

  SmallVector<Element, 0> elements;
  SmallVector<Store, 0> stores;

private:
  using Key = std::vector<int64_t>;
  static Key getKey(const Node &node);
  /// Returns the equal node, if there is one already.
  Id add(Node node);
  Id addConstant(TypedAttr constant);
  /// One of these is negative wherever `position` is outside.
  static Indices getBounds(const Indices &position, const Box &box);
  static Indices getBounds(const Indices &position, const Indices &extents);
  /// Leaves out the bounds that hold, and gives equivalent ones one form.
  Indices simplify(ArrayRef<Index> bounds) const;
  Index shift(const Index &index, int64_t steps) const;

  SmallVector<Id> unroll(Nest &nest, const Indices &position);
  SmallVector<Id> unroll(Nest &nest, Block &block);
  SmallVector<Id> unroll(Nest &nest, Operation *op);
  SmallVector<Id> unroll(Nest &nest, scf::IfOp op);
  Id lookUp(Nest &nest, Value value);
  Index getSymbol(Id id);
  void define(Nest &nest, Value value, Id id);

  /// `then` unless one of `bounds` is negative.
  Id guard(const Indices &bounds, Id then, Id otherwise);
  Id select(Id condition, Id then, Id otherwise);
  /// One formula for both branches, if they differ only in where they load.
  std::optional<Id> join(Id condition, Id then, Id otherwise);
  /// The value of a node wherever `bound` is negative, if that is a constant.
  Attribute evaluate(Id id, const Index &bound,
                     DenseMap<Id, Attribute> &memo) const;
  Id pad(Value result, const Indices &position, Id id);

  Id read(Value source, Indices position);
  Id load(Value source, const Indices &position);
  void addStores(const Buffer &buffer, const Index &size, ArrayRef<Id> values,
                 bool isShared);
  std::optional<Id> findLater(Id id, int64_t steps) const;
  /// Replaces each load of what another node loaded some steps ago by a delay
  /// of that node.
  void delayLoads();

  IndexContext &indices;
  const MarchFrame &frame;
  Indices known;

  std::vector<Node> nodes;
  std::map<Key, Id> ids;
  DenseMap<Id, Atom> atoms;
  DenseMap<Atom, Id> opaque;
  /// For an element that is loaded: it is padding wherever one of these is
  /// negative.
  DenseMap<Id, Indices> edges;
  /// For one from memory: its source and position.
  DenseMap<Id, std::pair<Value, Indices>> origins;
  DenseMap<std::tuple<Id, Id, Id>, std::optional<Id>> joined;
  /// The results of a stage that is computed in place, at one position.
  std::map<Key, SmallVector<Id>> inlined;

  /// While unrolling: the variables and the values of the bodies.
  IndexContext::Substitution variables;
  DenseMap<Value, Id> unrolled;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_ITEMGRAPH_H
