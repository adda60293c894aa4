//===- CpuProducts.cpp - The sweep of a product, for a CPU ----------------===//

#include "Codegen/Schedule/CpuProducts.h"

#include "Codegen/Analysis/Elements.h"

using namespace mlir;
using namespace mlir::vox;

/// The terms in one block. More would leave the first cache, and round more.
static constexpr int64_t kDepth = 512;
/// With so many rows and columns, a tile's factors come slowly enough from any
/// cache.
static constexpr double kTileRows = 192, kTileColumns = 128;
/// A tile isn't made smaller than this many rows for the sake of threads.
static constexpr double kLeastRows = 24;

kernel::BlocksAttr vox::chooseBlocks(const Product &product, const Cpu &cpu) {
  int64_t lanes = std::gcd(
      product.width, cpu.vectorBytes / getElementSize(product.lhs->source));
  lanes = std::max<int64_t>(lanes, 2);
  return kernel::BlocksAttr::get(product.lhs->op->getContext(),
                                 cpu.countRegisterRows(product.width / lanes),
                                 lanes, kDepth, cpu.hasFma);
}

double vox::estimateProduct(const IndexContext &indices,
                            const StageGraph::Node &stage, const Cpu &cpu) {
  double terms = indices.estimate(product(stage.extents));
  for (const Nest::Variable &loop : stage.product->getLoops())
    terms *= indices.estimate(loop.extent);
  return terms /
         static_cast<double>(2 * chooseBlocks(*stage.product, cpu).getLanes());
}

namespace {
class Tiler {
public:
  Tiler(const IndexContext &indices, const Sweep &sweep, const Cpu &cpu);

  /// For tiles of about so many of the product's rows and columns.
  void cut(double rows, double columns);
  double countTiles() const;
  /// The most that any stage is computed, as a multiple of its size.
  double getRepetition() const;

  SmallVector<int64_t> tile;
  /// The rows and the columns that a tile has.
  double tileRows = 1, tileColumns = 1;

private:
  /// The elements along an axis of `part` that a tile computes.
  double count(const Sweep::Part &part, unsigned axis) const;
  double count(ArrayRef<unsigned> axes) const;
  double grow(ArrayRef<unsigned> dims, ArrayRef<unsigned> axes, double target,
              int64_t blockSize, bool isFixed);

  const IndexContext &indices;
  const Sweep &sweep;
  const Product &product;
  int64_t blockRows;
  SmallVector<double> extents;
  SmallVector<int64_t> smallest;
  /// The dimensions of the sweep that the product's rows and columns move with.
  SmallVector<unsigned> rowDims, columnDims;
};
} // namespace

Tiler::Tiler(const IndexContext &indices, const Sweep &sweep, const Cpu &cpu)
    : indices(indices), sweep(sweep),
      product(*sweep.parts.front().node->product),
      blockRows(chooseBlocks(product, cpu).getRows()) {
  ArrayRef<Sweep::Axis> axes = sweep.parts.front().axes;
  for (unsigned dim : llvm::seq(sweep.getRank())) {
    const Index &extent = sweep.getLast().node->extents[dim];
    extents.push_back(std::max(indices.estimate(extent), 1.0));
    auto moves = [&](unsigned axis) { return axes[axis].slopes[dim] != 0; };
    // If a later stage needs a whole row, as a softmax does, the product
    // doesn't move along it, and cutting there would repeat all its work.
    bool isCut = sweep.moving[dim] &&
                 llvm::any_of(llvm::seq<unsigned>(axes.size()), moves);
    smallest.push_back(isCut ? 1 : 0);
    if (isCut && llvm::none_of(product.batchDims, moves))
      (moves(axes.size() - 1) ? columnDims : rowDims).push_back(dim);
  }
}

double Tiler::count(const Sweep::Part &part, unsigned axis) const {
  Indices size = sweep.getLast().node->extents;
  for (auto [positions, cut] : llvm::zip_equal(size, tile))
    positions = cut == 0 ? positions : cut;
  const Sweep::Axis &along = part.axes[axis];
  return std::min(indices.estimate(along.count(along.needed, size)),
                  indices.estimate(part.node->extents[axis]));
}

double Tiler::count(ArrayRef<unsigned> axes) const {
  double elements = 1;
  for (unsigned axis : axes)
    elements *= count(sweep.parts.front(), axis);
  return std::max(elements, 1.0);
}

/// Sizes the tile along `dims`, so that the product's `axes` have about
/// `target` elements, and returns how many they have. Inner dimensions are
/// taken whole while they fit. The next is cut where the fewest register blocks
/// of `blockSize` stay partly empty. With `isFixed`, those blocks have fixed
/// places, as panels do, so a tile that starts inside one needs one more.
double Tiler::grow(ArrayRef<unsigned> dims, ArrayRef<unsigned> axes,
                   double target, int64_t blockSize, bool isFixed) {
  auto block = static_cast<double>(blockSize);
  for (unsigned dim : llvm::reverse(dims)) {
    double inner = count(axes), wanted = target / inner, extent = extents[dim];
    bool isStatic =
        sweep.getLast().node->extents[dim].getConstant().has_value();
    if (isStatic && extent <= 1.25 * wanted) {
      tile[dim] = 0;
      continue;
    }
    auto getWork = [&](int64_t size) {
      auto inBlocks = [&](double positions) {
        // Starting a tile costs about as much as half a block.
        double blocks = positions * inner / block;
        bool straddles =
            isFixed && std::fmod(static_cast<double>(size) * inner, block) != 0;
        return positions > 0 ? std::ceil(blocks) + (straddles ? 1.5 : 0.5) : 0;
      };
      auto cut = static_cast<double>(size);
      if (!isStatic)
        return inBlocks(cut) / cut;
      double whole = std::floor(extent / cut), rest = extent - whole * cut;
      // A short last tile keeps the other threads waiting.
      return whole * inBlocks(cut) + inBlocks(rest) +
             (rest > 0 ? (cut - rest) * inner / block / Cpu::kCores : 0);
    };
    auto sizes = llvm::to_vector(
        llvm::seq_inclusive(std::max<int64_t>(std::lround(0.6 * wanted), 1),
                            std::max<int64_t>(std::lround(1.25 * wanted), 1)));
    tile[dim] = *llvm::min_element(
        sizes, [&](int64_t a, int64_t b) { return getWork(a) < getWork(b); });
    break;
  }
  return count(axes);
}

void Tiler::cut(double rows, double columns) {
  tile = smallest;
  unsigned last = sweep.parts.front().axes.size() - 1;
  tileColumns =
      grow(columnDims, last, columns, product.width, /*isFixed=*/true);
  tileRows = grow(rowDims, product.rowDims, rows, blockRows, /*isFixed=*/false);
}

double Tiler::countTiles() const {
  double tiles = 1;
  for (auto [dim, size, extent] : llvm::enumerate(tile, extents)) {
    // A batch may well be 1.
    bool isBatch = dim == 0 && !sweep.getLast().node->extents[0].getConstant();
    if (size != 0 && !isBatch)
      tiles *= std::ceil(extent / static_cast<double>(size));
  }
  return tiles;
}

double Tiler::getRepetition() const {
  double tiles = 1, most = 1;
  for (auto [size, extent] : llvm::zip_equal(tile, extents))
    tiles *= size == 0 ? 1 : std::max(extent / static_cast<double>(size), 1.0);
  // The borders of a pad are cut off what is computed for them.
  double positions =
      indices.estimate(vox::product(sweep.getLast().node->extents));
  for (const Sweep::Part &part : sweep.getMembers()) {
    double computed = tiles;
    for (unsigned axis : llvm::seq<unsigned>(part.axes.size()))
      computed *= count(part, axis);
    double volume = indices.estimate(vox::product(part.node->extents));
    bool isOneToOne =
        llvm::all_of(part.axes,
                     [](const Sweep::Axis &axis) {
                       return axis.needed.low == axis.needed.high &&
                              llvm::count(axis.slopes, 1) <= 1;
                     }) &&
        llvm::all_of(sweep.moving.set_bits(), [&](unsigned dim) {
          return llvm::any_of(part.axes, [&](const Sweep::Axis &axis) {
            return axis.slopes[dim] != 0;
          });
        });
    if (isOneToOne)
      volume = std::max(volume, positions);
    most = std::max(most, computed / std::max(volume, 1.0));
  }
  return most;
}

std::optional<Tiling> vox::chooseProductTiling(const IndexContext &indices,
                                               const Sweep &sweep,
                                               const Cpu &cpu) {
  constexpr double kMaxRepetition = 1.05;
  const Sweep::Part &part = sweep.parts.front();
  auto width = static_cast<double>(part.node->product->width);
  Tiler tiler(indices, sweep, cpu);
  double rows = kTileRows, columns = kTileColumns;
  tiler.cut(rows, columns);
  // The sums of wide rows have to stay in the cache too.
  double room = static_cast<double>(cpu.l2Bytes) / 2 /
                static_cast<double>(part.node->bytes);
  if (tiler.tileRows * tiler.tileColumns > room) {
    rows = std::max(room / tiler.tileColumns, 2 * kLeastRows);
    tiler.cut(rows, columns);
  }
  while (tiler.countTiles() < 2 * Cpu::kCores) {
    rows = std::min(rows, tiler.tileRows);
    columns = std::min(columns, tiler.tileColumns);
    if (columns >= 2 * width && (rows < 2 * kLeastRows || columns > rows))
      columns /= 2;
    else if (rows >= 2 * kLeastRows)
      rows /= 2;
    else
      break;
    tiler.cut(rows, columns);
  }
  if (sweep.getMembers().size() > 1 &&
      (tiler.getRepetition() > kMaxRepetition ||
       tiler.tileRows * tiler.tileColumns > 2 * room))
    return std::nullopt;
  return Tiling{tiler.tile, SmallVector<int64_t>(tiler.tile.size())};
}
