//===- ItemGraph.cpp - What a thread computes in each step of a march -----===//

#include "Codegen/Emit/GPU/ItemGraph.h"
#include "Utils/Structured.h"

#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::vox;

using Id = ItemGraph::Id;

static Indices getBounds(const Indices &position, const Box &box) {
  Indices bounds;
  for (auto [index, low, size] : llvm::zip_equal(position, box.low, box.size))
    bounds.append({index - low, low + size - 1 - index});
  return bounds;
}

static Indices getBounds(const Indices &position, const Indices &extents) {
  return getBounds(position, Box{Indices(extents.size()), extents});
}

/// Negative where `position` lies in the padding that a stage has.
static Indices getEdges(const MarchFrame::Place &place,
                        const Indices &position) {
  Indices edges;
  for (unsigned axis : place.padded.set_bits())
    edges.append(
        {position[axis], place.part->node->extents[axis] - 1 - position[axis]});
  return edges;
}

/// The widest access that suits a buffer of `size` elements.
static int64_t getWidestAccess(const Buffer &buffer, const Index &size) {
  constexpr int64_t kMaxLanes = 4;
  int64_t width = hasVectorLayout(buffer.flat)
                      ? buffer.alignedBytes / getElementSize(buffer.flat)
                      : 1;
  width = std::clamp<int64_t>(width, 1, kMaxLanes);
  while (!size.isMultipleOf(width))
    width /= 2;
  return width;
}

ItemGraph::ItemGraph(IndexContext &indices, const MarchFrame &frame,
                     const March::Stage &stage, const Box &item, Indices known)
    : indices(indices), frame(frame), known(std::move(known)) {
  const StageGraph::Node &node = *stage.part->node;
  for (int64_t i : llvm::seq(*product(item.size).getConstant())) {
    Indices position = indices.delinearize(i, item.size);
    for (auto [index, low] : llvm::zip_equal(position, item.low))
      index = index + low;
    Indices bounds = getBounds(position, node.extents);
    if (stage.part->isInMemory() || !stage.part->isRead)
      bounds.append(
          getBounds(position, frame.places.at(node.values.front()).owned));
    elements.push_back(
        {position, simplify(bounds), unroll(*node.nest, position)});
  }
  for (auto [i, result] : llvm::enumerate(node.values)) {
    const MarchFrame::Place &place = frame.places.at(result);
    SmallVector<Id> values, padded;
    for (const Element &element : elements) {
      values.push_back(element.results[i]);
      padded.push_back(pad(result, element.position, values.back()));
    }
    if (place.memory.flat)
      addStores(place.memory, product(node.extents), values, false);
    if (place.shared.flat)
      addStores(place.shared, /*size=*/0, padded, /*isShared=*/true);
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
      index, {{frame.step, Index(Index::Term{{frame.step}, 1}) + steps}});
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
  return Index(Index::Term{{atoms[id]}, 1});
}

void ItemGraph::define(Nest &nest, Value value, Id id) {
  unrolled[value] = id;
  if (value.getType().isIndex())
    if (std::optional<Atom> atom = nest.getIndex(value).getAtom())
      variables[*atom] = getSymbol(id);
}

SmallVector<Id> ItemGraph::unroll(Nest &nest, const Indices &position) {
  for (auto [index, dim] : llvm::zip_equal(position, nest.dims))
    if (std::optional<Atom> atom = dim.index.getAtom())
      variables[*atom] = index;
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
  for (int64_t turn = 0; turn < *variable.extent.getConstant(); ++turn) {
    if (std::optional<Atom> atom = variable.index.getAtom())
      variables[*atom] = turn;
    for (auto [partial, id] :
         llvm::zip_equal(loop.getRegionIterArgs(), operands))
      define(nest, partial, id);
    operands = unroll(nest, *loop.getBody());
  }
  return operands;
}

//===----------------------------------------------------------------------===//
// Padding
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
                 [](Value a, Value b) {
                   return success(a.getType() == b.getType());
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

/// A stage has padding around it, if its readers' guards ask for any.
Id ItemGraph::pad(Value result, const Indices &position, Id id) {
  const MarchFrame::Place &place = frame.places.at(result);
  if (!place.padding)
    return id;
  return guard(getEdges(place, position), id, addConstant(place.padding));
}

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

Id ItemGraph::load(Value source, const Indices &position) {
  const MarchFrame::Place &place = frame.places.at(source);
  const Indices &extents = place.part->node->extents;
  const Buffer &buffer = place.stage ? place.shared : place.memory;
  Indices bounds = getBounds(position, extents);
  // Along an axis that moves, a box holds all that its readers ask for.
  if (place.stage) {
    bounds = getBounds(position, place.box);
    for (auto [i, axis] : llvm::enumerate(place.part->axes))
      if (axis.moves())
        bounds[2 * i] = bounds[2 * i + 1] = 0;
  }

  Index address = buffer.getAddress(indices, position);
  int64_t width = getWidestAccess(buffer, place.stage ? 0 : product(extents));
  while (!(address - address.getConstantTerm()).isMultipleOf(width))
    width /= 2;
  int64_t lane = llvm::mod(address.getConstantTerm(), width);

  Type type = getElementTypeOrSelf(source);
  Node node{place.stage ? Kind::SharedLoad : Kind::Load,
            width == 1 ? type : VectorType::get(width, type),
            {},
            source,
            place.padding ?: Builder(type.getContext()).getZeroAttr(type),
            width,
            simplify(bounds)};
  node.indices.push_back(address - lane);
  Id id = add(node);
  if (width > 1)
    id = add({Kind::Lane, type, {id}, nullptr, node.constant, lane});
  edges.try_emplace(id,
                    simplify(place.stage ? getEdges(place, position) : bounds));
  if (!place.stage)
    origins.try_emplace(id, source, position);
  return id;
}

Id ItemGraph::read(Value source, Indices position) {
  const MarchFrame::Place &place = frame.places.at(source);
  if (!place.stage)
    return load(source, position);

  // An older plane was in the same place some steps ago.
  int64_t lag = 0;
  if (std::optional<unsigned> axis = place.stage->sliding) {
    const Sweep::Axis &slide = place.part->axes[*axis];
    int64_t step = slide.steps[*slide.sliding];
    Index &plane = position[*axis];
    int64_t offset = (plane - place.box.low[*axis]).getConstant().value_or(0);
    int64_t behind =
        step > 0 ? -offset : offset + 1 - place.stage->widths[*axis];
    lag = std::max<int64_t>(llvm::divideCeilSigned(behind, std::abs(step)), 0);
    plane = plane + lag * step;
  }

  Id id = 0;
  if (place.stage->isShared) {
    id = load(source, position);
  } else {
    const StageGraph::Node &node = *place.part->node;
    Key key =
        getKey({Kind::Index, {}, {}, node.values.front(), {}, 0, position});
    if (inlined.count(key) == 0)
      inlined[key] = unroll(*node.nest, position);
    id = pad(source, position,
             inlined[key][cast<OpResult>(source).getResultNumber()]);
  }
  for (; lag > 0; --lag)
    id = add({Kind::Delay, nodes[id].type, {id}});
  return id;
}

void ItemGraph::addStores(const Buffer &buffer, const Index &size,
                          ArrayRef<Id> values, bool isShared) {
  auto getAddress = [&](size_t i) {
    return buffer.getAddress(indices, elements[i].position);
  };
  for (size_t first = 0; first < elements.size();) {
    auto isOneAccess = [&](int64_t width) {
      return first + width <= elements.size() &&
             getAddress(first).isMultipleOf(width) &&
             llvm::all_of(llvm::seq(width), [&](int64_t i) {
               return getAddress(first + i) == getAddress(first) + i &&
                      (isShared ||
                       elements[first + i].bounds == elements[first].bounds);
             });
    };
    int64_t width = getWidestAccess(buffer, size);
    while (!isOneAccess(width))
      width /= 2;
    stores.push_back({buffer.flat, buffer.addresses, getAddress(first),
                      isShared ? Indices() : elements[first].bounds,
                      SmallVector<Id>(values.slice(first, width))});
    first += width;
  }
}

/// The node that has now what `id` will have after so many steps.
std::optional<Id> ItemGraph::findLater(Id id, int64_t steps) const {
  Node node = nodes[id];
  if (node.kind == Kind::SharedLoad || node.kind == Kind::Delay)
    return std::nullopt;
  IndexContext::Substitution later;
  for (Id &operand : node.operands) {
    std::optional<Id> found = findLater(operand, steps);
    if (!found || (!node.indices.empty() && !atoms.contains(*found)))
      return std::nullopt;
    if (!node.indices.empty())
      later[atoms.at(operand)] = Index(Index::Term{{atoms.at(*found)}, 1});
    operand = *found;
  }
  for (Index &index : node.indices)
    index = indices.substitute(shift(index, steps), later);
  auto found = ids.find(getKey(node));
  return found == ids.end() ? std::nullopt : std::optional(found->second);
}

void ItemGraph::delayLoads() {
  // With a larger dilation, to read again is better than so many registers.
  constexpr int64_t kMaxLag = 4;
  SmallVector<std::tuple<Id, Id, int64_t>> delays;
  for (Id id : llvm::seq<Id>(nodes.size())) {
    Id loaded = nodes[id].kind == Kind::Lane ? nodes[id].operands.front() : id;
    if (nodes[loaded].kind != Kind::Load || isa<VectorType>(nodes[id].type))
      continue;
    for (int64_t lag : llvm::seq_inclusive<int64_t>(1, kMaxLag))
      if (std::optional<Id> later = findLater(id, lag)) {
        if (*later != id)
          delays.emplace_back(id, *later, lag);
        break;
      }
  }
  for (auto [id, later, lag] : delays) {
    for (; lag > 1; --lag)
      later = add({Kind::Delay, nodes[id].type, {later}});
    nodes[id] = {Kind::Delay, nodes[id].type, {later}};
  }
}
