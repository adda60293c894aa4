//===- ItemGraph.cpp - What a thread computes in each step of a march -----===//

#include "Codegen/Emit/GPU/ItemGraph.h"
#include "Utils/Structured.h"

#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::vox;

using Id = ItemGraph::Id;

Indices ItemGraph::getBounds(const Indices &position, const Box &box) {
  Indices bounds;
  for (auto [index, low, size] : llvm::zip_equal(position, box.low, box.size))
    bounds.append({index - low, low + size - 1 - index});
  return bounds;
}

Indices ItemGraph::getBounds(const Indices &position, const Indices &extents) {
  return getBounds(position, Box{Indices(extents.size()), extents});
}

ItemGraph::ItemGraph(IndexContext &indices, const MarchFrame &frame,
                     const March::StageInfo &stage, const Box &item,
                     Indices known)
    : indices(indices), frame(frame), known(std::move(known)) {
  const StageGraph::Node &node = *stage.part->node;
  for (int64_t i : llvm::seq(*product(item.size).getConstant())) {
    Indices position = indices.delinearize(i, item.size);
    for (auto [index, low] : llvm::zip_equal(position, item.low))
      index = index + low;
    Indices bounds = getBounds(position, node.extents);
    if (stage.part->isInMemory() || !stage.part->isRead)
      bounds.append(
          getBounds(position, frame.views.at(node.values.front()).owned));
    elements.push_back(
        {position, simplify(bounds), unroll(*node.nest, position)});
  }
  for (auto [i, result] : llvm::enumerate(node.values)) {
    const MarchFrame::View &view = frame.views.at(result);
    SmallVector<Id> values, padded;
    for (const Element &element : elements) {
      values.push_back(element.results[i]);
      padded.push_back(pad(result, element.position, values.back()));
    }
    if (view.memory.flat)
      addStores(view.memory, product(node.extents), values, false);
    if (view.shared.flat)
      addStores(view.shared, /*size=*/0, padded, /*isShared=*/true);
  }
  delayLoads();
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

ItemGraph::Key ItemGraph::getKey(const Node &node) {
  auto number = [](const void *pointer) {
    return static_cast<int64_t>(reinterpret_cast<intptr_t>(pointer));
  };
  Key key{static_cast<int64_t>(node.kind),
          number(node.value.getAsOpaquePointer()),
          number(node.constant.getAsOpaquePointer()), node.number};
  if (node.indices.empty())
    llvm::append_range(key, node.operands);
  for (const Index &index : node.indices) {
    key.push_back(static_cast<int64_t>(index.getTerms().size()));
    for (const Index::Term &term : index.getTerms()) {
      llvm::append_values(key, term.coefficient,
                          static_cast<int64_t>(term.atoms.size()));
      llvm::append_range(key, term.atoms);
    }
  }
  return key;
}

Id ItemGraph::add(Node node) {
  auto [entry, isNew] = ids.try_emplace(getKey(node), nodes.size());
  if (!isNew)
    return entry->second;
  for (const Index &index : node.indices)
    indices.anyAtom(index, [&](Atom atom) {
      if (opaque.contains(atom) &&
          !llvm::is_contained(node.operands, opaque[atom]))
        node.operands.push_back(opaque[atom]);
      return false;
    });
  nodes.push_back(std::move(node));
  return entry->second;
}

Id ItemGraph::addConstant(TypedAttr constant) {
  return add({Kind::Outside, constant.getType(), {}, nullptr, constant});
}

/// `4 * i - 3` and `4 * i - 1` both become `i - 1`, so the lanes of a wide
/// access agree in their bounds.
Indices ItemGraph::simplify(ArrayRef<Index> bounds) const {
  Indices simple;
  for (const Index &bound : bounds) {
    auto implies = [&](const Index &other) {
      return indices.isNonNegative(bound - other);
    };
    if (indices.isNonNegative(bound) || llvm::any_of(known, implies))
      continue;
    int64_t constant = bound.getConstantTerm(), divisor = 0;
    Index variable = bound - constant;
    for (const Index::Term &term : variable.getTerms())
      divisor = std::gcd(divisor, term.coefficient);
    if (divisor == 0)
      return {-1};
    Index reduced = indices.floorDiv(variable, divisor) +
                    llvm::divideFloorSigned(constant, divisor);
    if (!llvm::is_contained(simple, reduced))
      simple.push_back(reduced);
  }
  return simple;
}

Index ItemGraph::shift(const Index &index, int64_t steps) const {
  return indices.substitute(
      index, {{frame.step, Index::fromAtom(frame.step) + steps}});
}

//===----------------------------------------------------------------------===//
// Unrolling
//===----------------------------------------------------------------------===//

Id ItemGraph::lookUp(Nest &nest, Value value) {
  if (TypedAttr constant; matchPattern(value, m_Constant(&constant)))
    return addConstant(constant);
  if (!nest.isInside(value))
    return add({Kind::Outside, value.getType(), {}, value});
  if (!value.getType().isIndex())
    return unrolled.at(value);
  Node node{Kind::Index, value.getType()};
  node.indices = {indices.substitute(nest.getIndex(value), variables)};
  return add(node);
}

Index ItemGraph::getSymbol(Id id) {
  if (!atoms.contains(id)) {
    atoms[id] = *indices.createVariable({}).getAtom();
    opaque[atoms[id]] = id;
  }
  return Index::fromAtom(atoms[id]);
}

void ItemGraph::define(Nest &nest, Value value, Id id) {
  unrolled[value] = id;
  if (value.getType().isIndex())
    if (std::optional<Atom> atom = nest.getIndex(value).getAtom())
      variables[*atom] = getSymbol(id);
}

SmallVector<Id> ItemGraph::unroll(Nest &nest, const Indices &position) {
  for (auto [index, dim] : llvm::zip_equal(position, nest.dims))
    dim.bind(index, variables);
  return unroll(nest, nest.getBody());
}

SmallVector<Id> ItemGraph::unroll(Nest &nest, Block &block) {
  for (Operation &op : block.without_terminator())
    if (!nest.isPolynomial(&op) && !nest.onlyFeedsBounds(&op))
      for (auto [result, id] :
           llvm::zip_equal(op.getResults(), unroll(nest, &op)))
        define(nest, result, id);
  return llvm::map_to_vector(block.back().getOperands(),
                             [&](Value value) { return lookUp(nest, value); });
}

SmallVector<Id> ItemGraph::unroll(Nest &nest, scf::IfOp op) {
  if (op.getNumResults() == 0)
    return {};
  const Nest::Guard &test = nest.guards[op];
  Indices bounds = llvm::map_to_vector<0>(test.bounds, [&](const Index &bound) {
    return indices.substitute(bound, variables);
  });
  SmallVector<Id> results = unroll(nest, *op.thenBlock());
  for (auto [result, other] :
       llvm::zip_equal(results, unroll(nest, *op.elseBlock()))) {
    result = guard(bounds, result, other);
    for (Value condition : test.conditions)
      result = select(lookUp(nest, condition), result, other);
  }
  return results;
}

SmallVector<Id> ItemGraph::unroll(Nest &nest, Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return unroll(nest, branch);
  if (const Nest::Access *access = nest.getAccess(op))
    return {read(access->source,
                 llvm::map_to_vector<0>(access->position, [&](const Index &i) {
                   return indices.substitute(i, variables);
                 }))};
  auto loop = dyn_cast<scf::ForOp>(op);
  auto operands =
      llvm::map_to_vector<3>(loop ? loop.getInits() : op->getOperands(),
                             [&](Value value) { return lookUp(nest, value); });
  if (!loop)
    return llvm::map_to_vector(op->getResults(), [&](Value result) {
      return add({Kind::Op, result.getType(), operands, result});
    });
  Nest::Variable variable = nest.loops.lookup(loop);
  for (int64_t iteration = 0; iteration < *variable.extent.getConstant();
       ++iteration) {
    variable.bind(iteration, variables);
    for (auto [partial, id] :
         llvm::zip_equal(loop.getRegionIterArgs(), operands))
      define(nest, partial, id);
    operands = unroll(nest, *loop.getBody());
  }
  return operands;
}

//===----------------------------------------------------------------------===//
// Guards
//===----------------------------------------------------------------------===//

Attribute ItemGraph::evaluate(Id id, const Index &bound,
                              DenseMap<Id, Attribute> &memo) const {
  if (auto found = memo.find(id); found != memo.end())
    return found->second;
  auto failsToo = [&](ArrayRef<Index> bounds) {
    return llvm::any_of(bounds, [&](const Index &other) {
      return indices.isNonNegative(bound - other);
    });
  };
  const Node &node = nodes[id];
  auto ofOperand = [&](size_t i) {
    return evaluate(node.operands[i], bound, memo);
  };
  auto compute = [&]() -> Attribute {
    switch (node.kind) {
    case Kind::Outside:
      return node.constant;
    case Kind::Index:
      return nullptr;
    case Kind::Test:
      return failsToo(node.indices) ? IntegerAttr::get(node.type, 0) : nullptr;
    case Kind::Load:
    case Kind::SharedLoad:
    case Kind::Lane:
      return failsToo(edges.lookup(id)) ? node.constant : nullptr;
    case Kind::Delay: {
      DenseMap<Id, Attribute> earlier;
      return evaluate(node.operands.front(), shift(bound, 1), earlier);
    }
    case Kind::Select:
      if (Attribute condition = ofOperand(0))
        return ofOperand(matchPattern(condition, m_Zero()) ? 2 : 1);
      return ofOperand(1) == ofOperand(2) ? ofOperand(1) : nullptr;
    case Kind::Op:
      return foldConstants(
          node.value.getDefiningOp(),
          llvm::map_to_vector(llvm::seq(node.operands.size()), ofOperand));
    }
    llvm_unreachable("unknown kind of node");
  };
  Attribute result = compute();
  return memo[id] = result;
}

Id ItemGraph::guard(const Indices &bounds, Id then, Id otherwise) {
  Node test{Kind::Test, IntegerType::get(nodes[then].type.getContext(), 1)};
  for (const Index &bound : simplify(bounds)) {
    if (bound == -1)
      return otherwise;
    DenseMap<Id, Attribute> memo;
    if (nodes[otherwise].kind != Kind::Outside || !nodes[otherwise].constant ||
        evaluate(then, bound, memo) != nodes[otherwise].constant)
      test.indices.push_back(bound);
  }
  if (test.indices.empty())
    return then;
  return select(add(test), then, otherwise);
}

Id ItemGraph::select(Id condition, Id then, Id otherwise) {
  if (std::optional<Id> both = join(condition, then, otherwise))
    return *both;
  return add({Kind::Select, nodes[then].type, {condition, then, otherwise}});
}

/// A reflected border is `i < 0 ? f(x[-i]) : f(x[i])`. As `f(x[i < 0 ? -i :
/// i])` it takes one load, and one ring.
std::optional<Id> ItemGraph::join(Id condition, Id then, Id otherwise) {
  if (then == otherwise)
    return then;
  std::tuple key(condition, then, otherwise);
  if (auto found = joined.find(key); found != joined.end())
    return found->second;
  auto [source, position] = origins.lookup(then);
  auto [otherSource, otherPosition] = origins.lookup(otherwise);
  Node node = nodes[then], other = nodes[otherwise];
  std::optional<Id> both;
  if (source && source == otherSource) {
    Type type = IndexType::get(source.getContext());
    auto addIndex = [&](const Index &index) {
      return add({Kind::Index, type, {}, nullptr, nullptr, 0, {index}});
    };
    for (auto [index, otherIndex] : llvm::zip_equal(position, otherPosition))
      if (index != otherIndex)
        index = getSymbol(
            add({Kind::Select,
                 type,
                 {condition, addIndex(index), addIndex(otherIndex)}}));
    both = load(source, position);
  } else if (node.kind == Kind::Op && other.kind == Kind::Op &&
             node.value.getDefiningOp()->getNumResults() == 1 &&
             OperationEquivalence::isEquivalentTo(
                 node.value.getDefiningOp(), other.value.getDefiningOp(),
                 [](Value lhs, Value rhs) {
                   return success(lhs.getType() == rhs.getType());
                 },
                 nullptr, OperationEquivalence::IgnoreLocations)) {
    size_t i = 0;
    for (; i < node.operands.size(); ++i) {
      std::optional<Id> operand =
          join(condition, node.operands[i], other.operands[i]);
      if (!operand)
        break;
      node.operands[i] = *operand;
    }
    if (i == node.operands.size())
      both = add(node);
  }
  return joined[key] = both;
}
