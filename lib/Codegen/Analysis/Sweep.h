//===- Sweep.h - Bounds inference for one loop nest -----------------------===//
//
// A sweep is one loop nest over the positions of its last stage. Bounds
// inference goes from there back through the footprints, and finds for each
// other stage the box that one position needs. Take b[i] = a[i] + a[i+1] +
// a[i+2], and c the same sum of b. When the step is c[i]:
//
//              i   i+1  i+2  i+3  i+4
//   b needed   #    #    #               what c[i] reads
//   a needed   #    #    #    #    #     what all of those read
//   b fresh              #               earlier steps have computed the rest
//   a held               #    #    #     what the fresh part of b reads
//   a fresh                        #
//
// A tile without steps computes all that is `needed`: Halide's region required.
// With steps, a stage computes only what is `fresh`, which is Halide's sliding
// window, and its ring keeps what is `held`. So a ring holds one window,
// however many windows are stacked on it. A tile starts with warm-up steps
// before its first position, here four, which fill the rings.
//
// All spans are offsets from a multiple of the position. So one analysis serves
// any sizes of tiles and steps, which Axis::cover() puts in.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_SWEEP_H
#define VOX_LIB_CODEGEN_ANALYSIS_SWEEP_H

#include "Codegen/Analysis/StageGraph.h"

#include "llvm/ADT/SmallBitVector.h"

namespace mlir::vox {

class Sweep {
public:
  /// A stage that the sweep computes, by its number in the graph.
  struct Member {
    unsigned stage;
    kernel::Storage store;
  };

  /// Each of `members` must come before its readers. Tiles or steps cut the
  /// `moving` dimensions of the last, and steps the `stepped` ones, which must
  /// be among those.
  Sweep(StageGraph &graph, ArrayRef<Member> members,
        const llvm::SmallBitVector &moving,
        const llvm::SmallBitVector &stepped);

  Sweep(StageGraph &graph, kernel::SweepAttr schedule);

  /// Returns the members that have bounds. A stage of partial results at the
  /// end (Partials.h) has none, since the loops go over its terms.
  static ArrayRef<Member> dropPartials(const StageGraph &graph,
                                       ArrayRef<Member> members);
  /// True unless `members` end in partial results that a march can't take in.
  /// For that, the member before them must have all their terms, and no other
  /// use.
  static bool canFoldTerms(const StageGraph &graph, ArrayRef<Member> members);

  /// The bounds of one axis of a part. At a position `p` of the sweep, a span
  /// stands for the indices `dot(slopes, p) + span`. An axis that doesn't move
  /// with the sweep has no slopes but 0.
  struct Axis {
    SmallVector<int64_t> slopes;
    /// As in the picture above. They are equal unless the axis slides.
    Span needed, held, fresh;
    /// For a stage in memory, what a position writes there. Halos are computed
    /// by several tiles, but each element has one owner, so threads never race.
    Span owned;
    /// If each step can reuse the last one's elements along this axis, the
    /// stepped dimension that it moves with.
    std::optional<unsigned> sliding;

    bool moves() const {
      return llvm::any_of(slopes, [](int64_t slope) { return slope != 0; });
    }
    /// What a step reads of the steps before it, along a sliding axis.
    int64_t getOverlap() const {
      return *(held.high - held.low - fresh.high + fresh.low).getConstant();
    }
    /// The steps before a tile's first that fill the ring.
    int64_t getWarmUp() const;
    /// The indices of `span`, for all positions in `box`. They aren't clipped
    /// to the stage's extent.
    Span cover(const Span &span, const Box &box) const;
    /// How many those are, for a box of `size`.
    Index count(const Span &span, const Indices &size) const {
      Span all = cover(span, {Indices(size.size()), size});
      return all.high - all.low + 1;
    }
  };

  /// A member, or what a member reads from outside the sweep.
  struct Part {
    /// Its number in the graph.
    unsigned number;
    const StageGraph::Node *node;
    /// Nothing for what the sweep only reads.
    std::optional<kernel::Storage> store;
    SmallVector<Axis, 0> axes = {};
    /// Whether a member reads it.
    bool isRead = false;

    /// Whether the sweep only reads it.
    bool isInput() const { return !store; }
    /// Whether the sweep writes all of it to memory.
    bool isInMemory() const { return store == kernel::Storage::Memory; }
    /// Whether the sweep both computes and reads it. It may be in memory too.
    bool hasScratch() const { return store && isRead; }
    /// The sizes of the box that `span` covers, for `size` positions.
    Indices count(Span Axis::*span, const Indices &size) const {
      return llvm::map_to_vector<0>(
          axes, [&](const Axis &axis) { return axis.count(axis.*span, size); });
    }
  };

  ArrayRef<Part> getMembers() const {
    return ArrayRef(parts).take_front(numMembers);
  }
  const Part &getLast() const { return getMembers().back(); }
  unsigned getRank() const { return moving.size(); }

  /// How many positions along `dim` the stages in memory ask for. The sweep has
  /// to cover the largest.
  Indices getDemands(unsigned dim) const;
  /// The positions before a tile's first that fill the rings.
  int64_t getWarmUp(unsigned dim) const;

  /// The members, and then the inputs.
  SmallVector<Part, 0> parts;
  /// The partial results that the last member goes into, if any. They are the
  /// last of the parts, and have no axes.
  const StageGraph::Node *partials = nullptr;
  llvm::SmallBitVector moving, stepped;
  /// The moving dimensions along which the steps wouldn't write each element of
  /// a stage in memory just once. The sweep can run only if there is none.
  llvm::SmallBitVector unfit;

private:
  using Slopes = SmallVector<SmallVector<int64_t>, 0>;
  /// The position of the only slope that isn't 0, if there is just one.
  static std::optional<unsigned> getSingleDim(ArrayRef<int64_t> slopes);
  SmallVector<Slopes, 0> alignStages() const;
  void inferNeeded(ArrayRef<Slopes> alignments);
  void addNeeded(const Part &reader, const StageGraph::Read &read);
  void finishNeeded(Part &part);
  bool delayResults();
  void assignOwned(Part &part);
  void findSlidingAxes();
  void inferHeld();
  /// The offsets that `footprint` reads, where the reader computes `which`
  /// span.
  Span follow(const Part &reader, const Footprint &footprint,
              Span Axis::*which) const;
  /// The hull of two spans, if it is known now which ends lie further out.
  std::optional<Span> unite(const Span &a, const Span &b) const;
  /// The bounds of an axis of which every position needs all.
  Axis getWhole(const Index &extent) const;

  IndexContext &indices;
  size_t numMembers;
  /// The positions by which other results trail the last, along each dimension.
  SmallVector<int64_t> delays;
  /// The position among the parts of each node that has one.
  DenseMap<unsigned, unsigned> positions;
};

double estimateBytes(const StageGraph &graph, const Sweep::Part &part);
/// The bytes that `sweep` reads from memory and writes to it.
double estimateTraffic(const StageGraph &graph, const Sweep &sweep);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_SWEEP_H
