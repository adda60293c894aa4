//===- Call.c - What each function of the C ABI does ----------------------===//
//
// Each check here returns false after it has failed the call. perform() puts
// them in order, and __vox_call() sets up the context around that.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Context.h"
#include "Runtime/Processor.h"

#include <stddef.h>
#include <stdlib.h>

static const int64_t maxElements = INT64_C(1) << 56;

/// One DLTensor of a call, and how messages name it.
typedef struct {
  const DLTensor *tensor;
  const VoxParameter *expected;
  const char *array;
  long long index;
  bool mayMove;
} Operand;

#define REFUSE(context, operand, format, ...)                                  \
  FAIL(context, "error: %s[%lld] " format, (operand)->array, (operand)->index, \
       __VA_ARGS__)

static uintptr_t getBegin(const DLTensor *tensor) {
  return (uintptr_t)tensor->data + tensor->byte_offset;
}

static uintptr_t getEnd(const DLTensor *tensor) {
  uintptr_t bytes = tensor->dtype.bits / 8;
  for (int dim = 0; dim < tensor->ndim; ++dim)
    bytes *= (uintptr_t)tensor->shape[dim];
  return getBegin(tensor) + bytes;
}

static const char *getTypeName(int64_t code) {
  static const char names[][8] = {"int",    "uint",    "float", "handle",
                                  "bfloat", "complex", "bool"};
  return code <= VoxBoolCode ? names[code] : "unknown";
}

VOX_SHARED static bool checkRank(VoxContext *context, const Operand *operand) {
  long long rank = operand->expected->rank, found = operand->tensor->ndim;
  if (found != rank)
    return REFUSE(context, operand, "must have rank %lld, but has rank %lld",
                  rank, found);
  return rank == 0 || operand->tensor->shape ||
         REFUSE(context, operand, "has rank %lld, but its shape is NULL", rank);
}

/// Whether memory of the device `type` can be used by `from`. Pinned and
/// managed memory can be addressed from either side.
static bool isAddressable(int64_t type, int64_t from) {
  return type == from || type == kDLCUDAHost || type == kDLCUDAManaged ||
         (type == kDLROCMHost && from == kDLCPU);
}

/// Whether an argument is to be copied across the bus. The host reads managed
/// memory that way too, since the stream may not have written it yet.
static bool needsMove(const Operand *operand) {
  int64_t type = operand->tensor->device.device_type;
  return operand->mayMove && (operand->expected->device == kDLCPU
                                  ? type == kDLCUDA || type == kDLCUDAManaged
                                  : type == kDLCPU);
}

static bool checkDevice(VoxContext *context, const Operand *operand) {
  long long expected = operand->expected->device;
  long long type = operand->tensor->device.device_type,
            id = operand->tensor->device.device_id;
  if (!isAddressable(type, expected) && !needsMove(operand))
    return REFUSE(
        context, operand,
        "must be on the %s (device type %lld), but has device type %lld",
        expected == kDLCPU ? "CPU" : "GPU", expected, type);
  if (type != kDLCUDA)
    return true;
  if (context->deviceId < 0)
    context->deviceId = id < 0 ? 0 : id;
  return id == context->deviceId ||
         REFUSE(context, operand, "must be on GPU %lld, but is on GPU %lld",
                (long long)context->deviceId, id);
}

static bool checkType(VoxContext *context, const Operand *operand) {
  const VoxParameter *expected = operand->expected;
  DLDataType type = operand->tensor->dtype;
  if (!checkDevice(context, operand))
    return false;
  if (type.code != expected->code || type.bits != expected->bits)
    return REFUSE(context, operand,
                  "must have type %s%lld, but has type %s%lld",
                  getTypeName(expected->code), (long long)expected->bits,
                  getTypeName(type.code), (long long)type.bits);
  return type.lanes == 1 ||
         REFUSE(context, operand, "must have 1 lane in its type, but has %lld",
                (long long)type.lanes);
}

static bool checkShape(VoxContext *context, const Operand *operand,
                       const int64_t *expected) {
  int64_t elements = 1;
  for (long long dim = 0; dim < operand->tensor->ndim; ++dim) {
    long long size = operand->tensor->shape[dim];
    if (expected[dim] >= 0 && size != expected[dim])
      return REFUSE(context, operand,
                    "must have size %lld in dimension %lld of its shape, but "
                    "has %lld",
                    (long long)expected[dim], dim, size);
    if (size < 0)
      return REFUSE(context, operand,
                    "has the negative size %lld in dimension %lld", size, dim);
    if (__builtin_mul_overflow(elements, size ? size : 1, &elements) ||
        elements > maxElements)
      return REFUSE(context, operand,
                    "exceeds the limit of 2^56 elements with size %lld in "
                    "dimension %lld",
                    size, dim);
  }
  return true;
}

static long long getWordBytes(const DLTensor *tensor) {
  return tensor->dtype.bits / (tensor->dtype.code == kDLComplex ? 16 : 8);
}

VOX_SHARED static bool checkData(VoxContext *context, const Operand *operand) {
  const DLTensor *tensor = operand->tensor;
  long long bytes = (long long)(getEnd(tensor) - getBegin(tensor));
  if (bytes == 0)
    return true;
  if (!tensor->data)
    return REFUSE(context, operand, "has %lld elements, but its data is NULL",
                  bytes / (tensor->dtype.bits / 8));
  long long alignment = getWordBytes(tensor);
  return (getBegin(tensor) & (uintptr_t)(alignment - 1)) == 0 ||
         REFUSE(context, operand,
                "must be aligned to %lld bytes, but is at %#llx", alignment,
                (unsigned long long)getBegin(tensor));
}

/// Returns the last dimension whose stride isn't the row-major `expected` one,
/// or -1.
VOX_SHARED static long long findStrided(const DLTensor *tensor,
                                        long long *expected) {
  if (!tensor->strides || getBegin(tensor) == getEnd(tensor))
    return -1;
  *expected = 1;
  for (long long dim = tensor->ndim; dim-- > 0; *expected *= tensor->shape[dim])
    if (tensor->shape[dim] > 1 && tensor->strides[dim] != *expected)
      return dim;
  return -1;
}

static bool isStrided(const DLTensor *tensor) {
  long long ignored;
  return findStrided(tensor, &ignored) >= 0;
}

static bool checkRowMajor(VoxContext *context, const Operand *operand) {
  long long expected, dim = findStrided(operand->tensor, &expected);
  return dim < 0 ||
         REFUSE(context, operand,
                "must be row-major, with stride %lld in dimension %lld, but "
                "has stride %lld",
                expected, dim, (long long)operand->tensor->strides[dim]);
}

VOX_RARE static bool checkStrides(VoxContext *context, const Operand *operand) {
  const DLTensor *tensor = operand->tensor;
  for (long long dim = 0; dim < tensor->ndim; ++dim) {
    int64_t span;
    if (__builtin_mul_overflow(tensor->strides[dim], tensor->shape[dim] - 1,
                               &span) ||
        span > maxElements / VoxMaxRank || span < -maxElements / VoxMaxRank)
      return REFUSE(
          context, operand,
          "reaches past any memory with stride %lld in dimension %lld",
          (long long)tensor->strides[dim], dim);
  }
  return true;
}

/// Joins a dimension to the one before if it can: 2x3 by (3, 1) is 6 by 1.
VOX_RARE static void addDimension(VoxLayout *layout, int64_t size,
                                  int64_t stride) {
  layout->words *= size;
  int64_t last = layout->rank - 1;
  if (last >= 0 && layout->strides[last] == size * stride)
    size *= layout->sizes[last];
  else
    last = layout->rank++;
  layout->sizes[last] = size;
  layout->strides[last] = stride;
}

VOX_RARE static void getLayout(const DLTensor *tensor, VoxLayout *layout) {
  layout->wordBytes = getWordBytes(tensor);
  layout->words = 1;
  layout->rank = 0;
  for (int dim = 0; dim < tensor->ndim; ++dim)
    if (tensor->shape[dim] > 1)
      addDimension(layout, tensor->shape[dim],
                   tensor->strides[dim] * (tensor->dtype.bits / 8));
  if (tensor->dtype.code == kDLComplex)
    addDimension(layout, 2, layout->wordBytes);
}

static bool overlaps(const DLTensor *tensor, uintptr_t begin, uintptr_t end) {
  if (!isStrided(tensor))
    return begin < getEnd(tensor) && getBegin(tensor) < end &&
           getBegin(tensor) < getEnd(tensor);
  VoxLayout layout;
  getLayout(tensor, &layout);
  return __vox_touches(&layout, getBegin(tensor), begin, end);
}

VOX_SHARED static bool checkApart(VoxContext *context, const Operand *result,
                                  const char *array, const DLTensor *others,
                                  int64_t count) {
  uintptr_t begin = getBegin(result->tensor), end = getEnd(result->tensor);
  for (long long i = 0; i < count && begin < end; ++i)
    if (overlaps(others + i, begin, end))
      return REFUSE(context, result, "overlaps %s[%lld]", array, i);
  return true;
}

/// Appends the fields of a row-major memref descriptor, and returns their end.
/// They are two pointers, an offset, the sizes and the strides.
VOX_SHARED static VoxWord *describe(VoxWord *words, void *data,
                                    const int64_t *shape, int64_t rank) {
  words[0].pointer = words[1].pointer = data;
  words[2].integer = 0;
  VoxWord *sizes = words + 3, *strides = sizes + rank;
  int64_t stride = 1;
  for (int64_t dim = rank; dim-- > 0; stride *= shape[dim]) {
    sizes[dim].integer = shape[dim];
    strides[dim].integer = stride;
  }
  return strides + rank;
}

static char *getData(const DLTensor *tensor) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): data may be NULL.
  return (char *)getBegin(tensor);
}

VOX_RARE static bool gatherArgument(VoxContext *context, const VoxEntry *entry,
                                    const Operand *operand, void **data) {
  if (!checkStrides(context, operand))
    return false;
  VoxLayout layout;
  getLayout(operand->tensor, &layout);
  bool isOnHost = (operand->expected->device == kDLCPU) != needsMove(operand);
  VoxGather *gather = isOnHost ? __vox_gather : entry->gatherOnDevice;
  *data = gather(context, *data, &layout);
  return !context->hasFailed;
}

/// Sets `data` to the elements of an argument, in row-major order.
static bool readArgument(VoxContext *context, const VoxEntry *entry,
                         const Operand *operand, void **data) {
  const DLTensor *tensor = operand->tensor;
  if (!checkData(context, operand))
    return false;
  *data = getData(tensor);
  if (isStrided(tensor) && !gatherArgument(context, entry, operand, data))
    return false;
  if (needsMove(operand))
    *data = entry->move(context, *data, getEnd(tensor) - getBegin(tensor),
                        operand->expected->device != kDLCPU);
  return !context->hasFailed;
}

/// Touches no result until all of the call has been found in order.
static bool perform(VoxContext *context, const VoxEntry *entry,
                    const DLTensor *args, DLTensor *results, bool onlyShapes) {
  const char *feature = __vox_find_missing_feature();
  if (feature)
    return FAIL(context,
                "error: this code is for a processor with %s, which this one "
                "lacks; compile it with an older --cpu",
                feature);
  const VoxParameter *inputs = entry->signature.args,
                     *outputs = entry->signature.results;
  int64_t numArguments = entry->signature.num_args,
          numResults = entry->signature.num_results;
  if ((!args && numArguments) || (!results && numResults))
    return FAIL(context, "error: %s is NULL", results ? "args" : "results");
  if (context->call->threads < 0)
    return FAIL(context, "error: threads must be 0 or more, but is %lld",
                (long long)context->call->threads);

  // Make room for the descriptors. One of rank r has 3 + 2 * r words, and the
  // first 5 are for the array of the results' sizes.
  int64_t numWords = 5, numSizes = 0;
  for (int64_t i = 0; i < numArguments; ++i)
    numWords += 3 + 2 * inputs[i].rank;
  for (int64_t i = 0; i < numResults; ++i)
    numSizes += outputs[i].rank;
  numWords += 3 * numResults + 2 * numSizes;
  VoxWord words[numWords], *next = words;
  int64_t sizes[numSizes + 1], *shape = sizes;

  // Check the arguments' types and shapes. All tensors must be known to be on
  // one GPU before any is copied there.
  for (int64_t i = 0; i < numArguments; ++i) {
    Operand operand = {args + i, inputs + i, "args", i, entry->mayMove[i]};
    if (!checkType(context, &operand) || !checkRank(context, &operand) ||
        !checkShape(context, &operand, operand.expected->shape))
      return false;
  }
  for (int64_t i = 0; i < numResults && entry->move && !onlyShapes; ++i) {
    Operand operand = {results + i, outputs + i, "results", i, false};
    if (!checkDevice(context, &operand))
      return false;
  }

  // Describe the arguments, and compute the shapes of the results. That also
  // runs the program's checks of its sizes.
  for (int64_t i = 0; i < numArguments; ++i) {
    Operand operand = {args + i, inputs + i, "args", i, entry->mayMove[i]};
    void *data = NULL;
    if ((!onlyShapes || operand.expected->sets_shapes) &&
        !readArgument(context, entry, &operand, &data))
      return false;
    next = describe(next, data, args[i].shape, args[i].ndim);
  }
  describe(next, sizes, &numSizes, 1);
  entry->shapes(words, context);
  if (context->hasFailed)
    return false;

  // Check the results against those shapes, and describe them in place of the
  // array of sizes.
  for (int64_t i = 0; i < numResults; shape += outputs[i++].rank) {
    Operand operand = {results + i, outputs + i, "results", i, false};
    if (!checkRank(context, &operand))
      return false;
    if (onlyShapes)
      continue;
    if (!checkType(context, &operand) ||
        !checkShape(context, &operand, shape) ||
        !checkRowMajor(context, &operand) || !checkData(context, &operand) ||
        !checkApart(context, &operand, "args", args, numArguments) ||
        !checkApart(context, &operand, "results", results, i))
      return false;
    next = describe(next, getData(results + i), shape, results[i].ndim);
  }

  if (!onlyShapes) {
    entry->run(words, context);
    return !context->hasFailed;
  }
  shape = sizes;
  for (int64_t i = 0; i < numResults; ++i)
    for (int64_t dim = 0; dim < outputs[i].rank; ++dim)
      results[i].shape[dim] = *shape++;
  return true;
}

/// The body of every function of the C ABI.
int64_t __vox_call(const VoxEntry *entry, const DLTensor *args,
                   DLTensor *results, VoxCall *call, int64_t onlyShapes) {
  if (!call || call->size < offsetof(VoxCall, lends))
    return VoxBadCall;
  call->error[0] = '\0';

  VoxContext context;
  context.call = call;
  context.deviceId = -1;
  context.cuda = NULL;
  context.hasFailed = context.arenaUsed = context.arenaBlocks = 0;
  context.threads = context.depth = context.stackLimit = 0;
  context.blocks.previous = context.blocks.next = &context.blocks;
  uint64_t modes = __vox_reset_float_modes();
  perform(&context, entry, args, results, onlyShapes);
  __vox_set_float_modes(modes);
  if (entry->finish)
    entry->finish(&context);
  for (Block *block = context.blocks.next; block != &context.blocks;) {
    Block *leaked = block;
    block = block->next;
    free(leaked);
  }
  return context.hasFailed ? VoxFailure : VoxSuccess;
}
