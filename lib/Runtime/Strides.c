//===- Strides.c - Arguments that are not row-major -----------------------===//
//
// Generated code takes only row-major tensors, so any other argument is copied
// first. The copy goes in tiles, which threads share. If the source is closest
// along another dimension than the last, a tile is short along the last and
// long along that one. The cache lines that it reads are then used up before
// they are evicted.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Context.h"
#include "Runtime/Threads.h"

enum {
  TileWords = 4096,
  /// The cache lines that a transposition reads from by turns.
  TransposedColumns = 32,
  MinTilesPerWorker = 16,
};

/// A tile is some rows along the dimension `across`, and part of each row.
typedef struct {
  const VoxLayout *layout;
  const char *from;
  char *to;
  int64_t across, rows, columns;
} Copy;

static int64_t getMin(int64_t a, int64_t b) { return a < b ? a : b; }

VOX_RARE static int64_t getTileSize(const Copy *copy, int64_t dim) {
  if (dim == copy->layout->rank - 1)
    return copy->columns;
  return dim == copy->across ? copy->rows : 1;
}

VOX_RARE static int64_t countTiles(const Copy *copy, int64_t dim) {
  return (copy->layout->sizes[dim] - 1) / getTileSize(copy, dim) + 1;
}

static void copyRows(const Copy *copy, char *to, const char *from, int64_t rows,
                     int64_t rowBytes, int64_t count) {
  const VoxLayout *layout = copy->layout;
  int64_t stride = layout->strides[layout->rank - 1], bytes = layout->wordBytes;
#define COPY(type)                                                             \
  for (int64_t i = 0; i < count; ++i)                                          \
  ((type *)to)[i] = *(const type *)(from + i * stride)
  for (; rows > 0;
       --rows, to += rowBytes, from += layout->strides[copy->across])
    if (stride == bytes)
      __builtin_memcpy(to, from, (size_t)(count * bytes));
    else if (bytes == 1)
      COPY(uint8_t);
    else if (bytes == 2)
      COPY(uint16_t);
    else if (bytes == 4)
      COPY(uint32_t);
    else
      COPY(uint64_t);
#undef COPY
}

VOX_RARE static void copyTile(const Copy *copy, int64_t tile) {
  const VoxLayout *layout = copy->layout;
  const char *from = copy->from;
  char *to = copy->to;
  int64_t last = layout->rank - 1, rows = 1, columns = 0, rowBytes = 0;
  for (int64_t dim = last, bytes = layout->wordBytes; dim >= 0;
       bytes *= layout->sizes[dim--]) {
    int64_t size = getTileSize(copy, dim), count = countTiles(copy, dim);
    int64_t first = tile % count * size;
    tile /= count;
    from += first * layout->strides[dim];
    to += first * bytes;
    size = getMin(size, layout->sizes[dim] - first);
    if (dim == last) {
      columns = size;
    } else if (dim == copy->across) {
      rows = size;
      rowBytes = bytes;
    }
  }
  copyRows(copy, to, from, rows, rowBytes, columns);
}

VOX_RARE static void copyTiles(void *copy, int64_t worker, int64_t start,
                               int64_t begin, int64_t end) {
  (void)worker, (void)start;
  for (int64_t tile = begin; tile < end; ++tile)
    copyTile(copy, tile);
}

VOX_RARE void *__vox_gather(VoxContext *context, const char *first,
                            const VoxLayout *layout) {
  char *to = __vox_allocate(
      context, (uint64_t)(layout->words * layout->wordBytes), "error: ");
  if (!to)
    return NULL;
  const int64_t *strides = layout->strides;
  int64_t last = layout->rank - 1, across = 0;
  for (int64_t dim = 1; dim < last; ++dim)
    if (__builtin_llabs(strides[dim]) <= __builtin_llabs(strides[across]))
      across = dim;
  bool isTransposed =
      __builtin_llabs(strides[across]) < __builtin_llabs(strides[last]);
  int64_t columns =
      getMin(layout->sizes[last], isTransposed ? TransposedColumns : TileWords);
  Copy copy = {layout, first, to, across, TileWords / columns, columns};

  int64_t tiles = 1;
  for (int64_t dim = 0; dim <= last; ++dim)
    tiles *= countTiles(&copy, dim);
  int64_t workers = layout->words / TileWords / MinTilesPerWorker;
  workers = workers < 2 ? 1 : getMin(workers, __vox_count_threads(context));
  __vox_share(copyTiles, &copy, tiles, workers, context);
  return to;
}

/// Looks at the dimensions from `dim` on. Elements may lie on both sides of the
/// range without any in it, so bounds can only rule an overlap out. Where they
/// don't, each index of the dimension is tried.
// NOLINTNEXTLINE(misc-no-recursion): a rank is small.
VOX_RARE static bool touches(const VoxLayout *layout, int64_t dim,
                             uintptr_t first, uintptr_t begin, uintptr_t end) {
  uintptr_t low = first, high = first + (uintptr_t)layout->wordBytes;
  for (int64_t inner = dim; inner < layout->rank; ++inner) {
    int64_t span = (layout->sizes[inner] - 1) * layout->strides[inner];
    *(span < 0 ? &low : &high) += (uintptr_t)span;
  }
  if (high <= begin || end <= low)
    return false;
  if (dim == layout->rank)
    return true;
  for (int64_t i = 0; i < layout->sizes[dim]; ++i)
    if (touches(layout, dim + 1, first + (uintptr_t)(i * layout->strides[dim]),
                begin, end))
      return true;
  return false;
}

bool __vox_touches(const VoxLayout *layout, uintptr_t first, uintptr_t begin,
                   uintptr_t end) {
  return touches(layout, 0, first, begin, end);
}
