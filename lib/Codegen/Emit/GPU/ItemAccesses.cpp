//===- ItemAccesses.cpp - The loads, rings and stores of an ItemGraph -----===//

#include "Codegen/Emit/GPU/ItemGraph.h"

using namespace mlir;
using namespace mlir::vox;

using Id = ItemGraph::Id;

/// Negative where `position` lies in the padding that a stage has.
static Indices getEdges(const MarchFrame::View &view, const Indices &position) {
  Indices edges;
  for (unsigned axis : view.padded.set_bits())
    edges.append(
        {position[axis], view.part->node->extents[axis] - 1 - position[axis]});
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

/// A stage has padding around it, if its readers' guards ask for any.
Id ItemGraph::pad(Value result, const Indices &position, Id id) {
  const MarchFrame::View &view = frame.views.at(result);
  if (!view.padding)
    return id;
  return guard(getEdges(view, position), id, addConstant(view.padding));
}

Id ItemGraph::load(Value source, const Indices &position) {
  const MarchFrame::View &view = frame.views.at(source);
  const Indices &extents = view.part->node->extents;
  const Buffer &buffer = view.stage ? view.shared : view.memory;
  Indices bounds = getBounds(position, extents);
  // Along an axis that moves, a box holds all that its readers ask for.
  if (view.stage) {
    bounds = getBounds(position, view.box);
    for (auto [i, axis] : llvm::enumerate(view.part->axes))
      if (axis.moves())
        bounds[2 * i] = bounds[2 * i + 1] = 0;
  }

  Index address = buffer.getAddress(indices, position);
  int64_t width = getWidestAccess(buffer, view.stage ? 0 : product(extents));
  while (!(address - address.getConstantTerm()).isMultipleOf(width))
    width /= 2;
  int64_t lane = llvm::mod(address.getConstantTerm(), width);

  Type type = getElementTypeOrSelf(source);
  Node node{view.stage ? Kind::SharedLoad : Kind::Load,
            width == 1 ? type : VectorType::get(width, type),
            {},
            source,
            view.padding ?: Builder(type.getContext()).getZeroAttr(type),
            width,
            simplify(bounds)};
  node.indices.push_back(address - lane);
  Id id = add(node);
  if (width > 1)
    id = add({Kind::Lane, type, {id}, nullptr, node.constant, lane});
  edges.try_emplace(id,
                    simplify(view.stage ? getEdges(view, position) : bounds));
  if (!view.stage)
    origins.try_emplace(id, source, position);
  return id;
}

Id ItemGraph::read(Value source, Indices position) {
  const MarchFrame::View &view = frame.views.at(source);
  if (!view.stage)
    return load(source, position);

  // An older plane was in the same place some steps ago.
  int64_t lag = 0;
  if (std::optional<unsigned> axis = view.stage->sliding) {
    const Sweep::Axis &slide = view.part->axes[*axis];
    int64_t slope = slide.slopes[*slide.sliding];
    Index &plane = position[*axis];
    int64_t offset = (plane - view.box.low[*axis]).getConstant().value_or(0);
    int64_t behind =
        slope > 0 ? -offset : offset + 1 - view.stage->widths[*axis];
    lag = std::max<int64_t>(llvm::divideCeilSigned(behind, std::abs(slope)), 0);
    plane = plane + lag * slope;
  }

  Id id = 0;
  if (view.stage->isShared) {
    id = load(source, position);
  } else {
    const StageGraph::Node &node = *view.part->node;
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
      later[atoms.at(operand)] = Index::fromAtom(atoms.at(*found));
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
