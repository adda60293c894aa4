//===- Sweep.cpp - Bounds inference for one loop nest ---------------------===//

#include "Codegen/Analysis/Sweep.h"

using namespace mlir;
using namespace mlir::vox;
using kernel::Storage;

static bool isNonZero(int64_t slope) { return slope != 0; }

std::optional<unsigned> Sweep::getSingleDim(ArrayRef<int64_t> slopes) {
  if (llvm::count_if(slopes, isNonZero) != 1)
    return std::nullopt;
  return llvm::find_if(slopes, isNonZero) - slopes.begin();
}

/// The chain rule: the slopes of a source's axis against the sweep, from those
/// against its reader, and those of each of the reader's axes against the
/// sweep.
template <typename Range>
static std::optional<SmallVector<int64_t>>
composeSlopes(const Footprint &footprint, Range &&reader, size_t rank) {
  SmallVector<int64_t> slopes(rank);
  for (auto [factor, readerSlopes] : llvm::zip_equal(footprint.slopes, reader))
    for (auto [slope, readerSlope] : llvm::zip_equal(slopes, readerSlopes)) {
      slope += factor * readerSlope;
      if (std::abs(slope) > kMaxSlope)
        return std::nullopt;
    }
  return slopes;
}

Span Sweep::Axis::cover(const Span &span, const Box &box) const {
  Span result = span;
  for (auto [slope, first, size] : llvm::zip_equal(slopes, box.low, box.size)) {
    if (slope == 0)
      continue;
    Index last = first + size - 1;
    result.low = result.low + (slope > 0 ? first : last) * slope;
    result.high = result.high + (slope > 0 ? last : first) * slope;
  }
  return result;
}

ArrayRef<Sweep::Member> Sweep::dropPartials(const StageGraph &graph,
                                            ArrayRef<Member> members) {
  auto last = cast<kernel::StageOp>(graph[members.back().stage].nest->op);
  return members.drop_back(members.size() > 1 && last.getPartial());
}

bool Sweep::canFoldTerms(const StageGraph &graph, ArrayRef<Member> members) {
  const Member &terms = dropPartials(graph, members).back();
  if (&terms == &members.back())
    return true;
  ArrayRef<Partial> all = graph[members.back().stage].partials;
  return !all.empty() && terms.store != Storage::Memory &&
         graph[terms.stage].readers.size() == 1 &&
         llvm::is_contained(graph[terms.stage].values, all.front().terms);
}

Sweep::Sweep(StageGraph &graph, ArrayRef<Member> all,
             const llvm::SmallBitVector &moving,
             const llvm::SmallBitVector &stepped)
    : moving(moving), stepped(stepped), unfit(moving.size()),
      indices(graph.indices), numMembers(dropPartials(graph, all).size()),
      delays(moving.size()) {
  ArrayRef<Member> members = all.take_front(numMembers);
  for (const Member &member : members) {
    positions[member.stage] = parts.size();
    parts.push_back({member.stage, &graph[member.stage], member.store});
  }
  // Each term has one owner, as an element in memory does.
  if (numMembers < all.size()) {
    partials = &graph[all.back().stage];
    parts.back().store = Storage::Memory;
  }
  for (const Member &member : members)
    for (const StageGraph::Read &read : graph[member.stage].reads) {
      auto [entry, isNew] = positions.try_emplace(read.source, parts.size());
      if (isNew)
        parts.push_back({read.source, &graph[read.source], std::nullopt});
      parts[entry->second].isRead = true;
    }
  assert(moving.size() == getLast().node->extents.size() &&
         "the loops must go over the last member's dimensions");
  assert((stepped & ~moving).none() && "a stepped dimension must move");
  SmallVector<Slopes, 0> alignments = alignStages();
  inferNeeded(alignments);
  if (delayResults()) {
    for (Part &part : parts)
      part.axes.clear();
    inferNeeded(alignments);
  }
  findSlidingAxes();
  inferHeld();
  if (partials) {
    parts[numMembers - 1].store = members.back().store;
    parts.push_back({all.back().stage, partials, Storage::Memory});
  }
}

static SmallVector<Sweep::Member> getMembers(kernel::SweepAttr schedule) {
  return llvm::map_to_vector(schedule.getStages(), [](kernel::PlaceAttr place) {
    return Sweep::Member{static_cast<unsigned>(place.getStage()),
                         place.getStore()};
  });
}

/// The dimensions that `sizes` cut, of those that have several positions.
static llvm::SmallBitVector getCutDims(const StageGraph &graph,
                                       kernel::SweepAttr schedule,
                                       ArrayRef<int64_t> sizes) {
  const Indices &extents =
      graph[Sweep::dropPartials(graph, getMembers(schedule)).back().stage]
          .extents;
  llvm::SmallBitVector dims(sizes.size());
  for (auto [dim, size, extent] : llvm::enumerate(sizes, extents))
    dims[dim] = size != 0 && extent != 1;
  return dims;
}

Sweep::Sweep(StageGraph &graph, kernel::SweepAttr schedule)
    : Sweep(graph, ::getMembers(schedule),
            getCutDims(graph, schedule, schedule.getTile()) |
                getCutDims(graph, schedule, schedule.getStep()),
            getCutDims(graph, schedule, schedule.getStep())) {}

/// Finds slopes for the members that no other reads. Such a result has no
/// reader to follow, so it keeps pace with the last member by way of a source
/// that they share. If one pool of `x` has the stride 2 and the last has the
/// stride 4, the first gets the slope 2. A member that shares nothing doesn't
/// move.
SmallVector<Sweep::Slopes, 0> Sweep::alignStages() const {
  SmallVector<int64_t> still(getRank());
  SmallVector<std::optional<Slopes>, 0> found(parts.size());
  Slopes &last = found[numMembers - 1].emplace(getRank(), still);
  for (unsigned dim : moving.set_bits())
    last[dim][dim] = 1;

  auto alignSource = [&](const StageGraph::Read &read, const Slopes &reader) {
    return llvm::map_to_vector<0>(read.axes, [&](const auto &footprint) {
      return footprint
                 ? composeSlopes(*footprint, reader, getRank()).value_or(still)
                 : still;
    });
  };
  auto alignReader = [&](const StageGraph::Read &read, const Slopes &source,
                         size_t rank) {
    Slopes reader(rank, still);
    for (auto [footprint, slopes] : llvm::zip_equal(read.axes, source))
      if (auto axis =
              footprint ? getSingleDim(footprint->slopes) : std::nullopt)
        for (auto [mine, theirs] : llvm::zip_equal(reader[*axis], slopes))
          mine = theirs / footprint->slopes[*axis];
    return reader;
  };
  auto isSink = [](const Part &part) { return !part.isRead; };
  for (bool isNeeded = llvm::count_if(parts, isSink) > 1;
       std::exchange(isNeeded, false);)
    for (size_t i : llvm::reverse(llvm::seq(numMembers)))
      for (const StageGraph::Read &read : parts[i].node->reads) {
        std::optional<Slopes> &source = found[positions.at(read.source)];
        if (found[i].has_value() == source.has_value())
          continue;
        if (source)
          found[i] = alignReader(read, *source, parts[i].node->extents.size());
        else
          source = alignSource(read, *found[i]);
        isNeeded = true;
      }

  SmallVector<Slopes, 0> alignments;
  for (auto [part, slopes] : llvm::zip(getMembers(), found))
    alignments.push_back(
        slopes.value_or(Slopes(part.node->extents.size(), still)));
  return alignments;
}

Sweep::Axis Sweep::getWhole(const Index &extent) const {
  Span all{0, extent - 1};
  return {SmallVector<int64_t>(getRank()), all, all, all, all, std::nullopt};
}

std::optional<Span> Sweep::unite(const Span &a, const Span &b) const {
  std::optional<int64_t> lower = (b.low - a.low).getConstant();
  std::optional<int64_t> higher = (b.high - a.high).getConstant();
  if (!lower || !higher)
    return std::nullopt;
  return Span{*lower < 0 ? b.low : a.low, *higher > 0 ? b.high : a.high};
}

Span Sweep::follow(const Part &reader, const Footprint &footprint,
                   Span Axis::*which) const {
  return footprint.follow(
      [&](unsigned dim) { return reader.axes[dim].*which; });
}

/// Lets the other results trail the last, if that shortens a ring. Say that a
/// loss comes last and reads plane 0 of a map, while its gradient needs plane 4
/// already. The ring would have to keep five planes, but keeps one if the
/// gradient trails by four. Returns whether it has set a delay.
bool Sweep::delayResults() {
  const Part &last = getLast();
  if (llvm::count_if(parts, [](const Part &part) { return !part.isRead; }) < 2)
    return false;
  for (const StageGraph::Read &read : last.node->reads) {
    const Part &source = parts[positions.at(read.source)];
    if (source.isInput() || source.isInMemory())
      continue;
    for (auto [footprint, axis] : llvm::zip_equal(read.axes, source.axes)) {
      std::optional<unsigned> dim = getSingleDim(axis.slopes);
      if (!dim || !stepped[*dim] || axis.slopes[*dim] != 1)
        continue;
      Index lead =
          axis.needed.high - follow(last, *footprint, &Axis::needed).high;
      if (lead.getConstant() > 0) {
        delays[*dim] = *lead.getConstant();
        return true;
      }
    }
  }
  return false;
}

/// Along an axis with the slope `s`, each position writes `s` elements of a
/// stage in memory, so that the positions cover it exactly once. That works
/// only if each moving dimension moves exactly one axis, and forward. Any other
/// dimension is marked as unfit.
void Sweep::assignOwned(Part &part) {
  SmallVector<unsigned> owners(getRank());
  for (auto [axis, extent] : llvm::zip_equal(part.axes, part.node->extents)) {
    std::optional<unsigned> dim = getSingleDim(axis.slopes);
    std::optional<Span> needed;
    if (dim && axis.slopes[*dim] > 0) {
      int64_t slope = axis.slopes[*dim];
      int64_t first =
          part.isRead || &part == &getLast() ? 0 : -delays[*dim] * slope;
      axis.owned = {first, first + slope - 1};
      needed = part.isRead ? unite(axis.needed, axis.owned) : axis.owned;
    }
    if (needed) {
      axis.needed = *needed;
      ++owners[*dim];
    } else {
      axis = getWhole(extent);
    }
  }
  for (unsigned dim : moving.set_bits())
    if (owners[dim] != 1)
      unfit.set(dim);
}

/// Adds what `read` needs to the bounds of its source. An axis falls back on
/// its whole extent if the read has no footprint there, or if two reads move at
/// different speeds, since no box of a fixed size then holds both.
void Sweep::addNeeded(const Part &reader, const StageGraph::Read &read) {
  Part &source = parts[positions.at(read.source)];
  bool isFirst = source.axes.empty();
  auto readerSlopes = llvm::map_range(
      reader.axes, [](const Axis &axis) { return ArrayRef(axis.slopes); });
  for (auto [i, footprint, extent] :
       llvm::enumerate(read.axes, source.node->extents)) {
    std::optional<SmallVector<int64_t>> slopes;
    std::optional<Span> span;
    if (footprint)
      slopes = composeSlopes(*footprint, readerSlopes, getRank());
    if (slopes)
      span = follow(reader, *footprint, &Axis::needed);
    if (span && !isFirst)
      span = *slopes == source.axes[i].slopes
                 ? unite(*span, source.axes[i].needed)
                 : std::nullopt;
    Axis &axis = isFirst ? source.axes.emplace_back() : source.axes[i];
    axis = getWhole(extent);
    if (span) {
      axis.slopes = *slopes;
      axis.needed = *span;
    }
  }
}

/// Completes `part` once all its readers have asked. An axis that doesn't move
/// is clipped to its extent here, so that no step has to do that.
void Sweep::finishNeeded(Part &part) {
  for (auto [axis, extent] : llvm::zip_equal(part.axes, part.node->extents)) {
    if (axis.moves() && extent != 1)
      continue;
    Span needed = axis.needed;
    bool isKnown = !axis.moves();
    axis = getWhole(extent);
    if (isKnown && needed.low.getConstant() > 0)
      axis.needed.low = needed.low;
    if (isKnown && (extent - 1 - needed.high).getConstant() > 0)
      axis.needed.high = needed.high;
  }
  if (part.isInMemory())
    assignOwned(part);
}

/// Goes from the last member to the first, so that readers come before their
/// sources. A member that nothing reads starts from its `alignments`.
void Sweep::inferNeeded(ArrayRef<Slopes> alignments) {
  for (size_t i : llvm::reverse(llvm::seq(numMembers))) {
    Part &part = parts[i];
    if (!part.isRead)
      for (auto [slopes, extent] :
           llvm::zip_equal(alignments[i], part.node->extents))
        part.axes.emplace_back(getWhole(extent)).slopes = slopes;
    finishNeeded(part);
    for (const StageGraph::Read &read : part.node->reads)
      addNeeded(part, read);
  }
  for (Part &input : llvm::drop_begin(parts, numMembers))
    finishNeeded(input);
}

Indices Sweep::getDemands(unsigned dim) const {
  Indices demands{getLast().node->extents[dim]};
  for (const Part &part : getMembers().drop_back())
    for (auto [axis, extent] : llvm::zip_equal(part.axes, part.node->extents))
      if (part.isInMemory() && axis.slopes[dim] != 0)
        demands.push_back(
            indices.ceilDiv(extent - axis.owned.low, axis.slopes[dim]));
  return demands;
}

double vox::estimateBytes(const StageGraph &graph, const Sweep::Part &part) {
  return graph.estimateVolume(part.number) *
         static_cast<double>(part.node->bytes);
}

double vox::estimateTraffic(const StageGraph &graph, const Sweep &sweep) {
  double bytes = 0;
  for (const Sweep::Part &part : sweep.parts)
    if (part.isInput() || part.isInMemory())
      bytes += estimateBytes(graph, part);
  return bytes;
}
