//===- Runtime.c - What compiled code calls -------------------------------===//

#include "Runtime/Context.h"
#include <stdlib.h>

enum { MaxThreads = 1024 };
static const int64_t maxElements = INT64_C(1) << 56;

char *__vox_fail(VoxContext *context) {
  context->hasFailed = true;
  return context->call->error;
}

int64_t __vox_has_failed(const VoxContext *context) {
  return context->hasFailed;
}

int64_t __vox_choose_threads(const VoxContext *context, int64_t cores) {
  int64_t threads = context->call->threads ? context->call->threads : cores;
  return threads < MaxThreads ? threads : MaxThreads;
}

void *__vox_allocate(VoxContext *context, uint64_t size, const char *where) {
  if (size < (uint64_t)(ArenaSize - context->arenaUsed)) {
    void *memory = context->arena + context->arenaUsed;
    context->arenaUsed += (int64_t)(size / 16 + 1) * 16;
    ++context->arenaBlocks;
    return memory;
  }
  Block *block = size <= INT64_MAX ? malloc(sizeof(Block) + size) : NULL;
  if (!block) {
    (void)FAIL(context, "%sout of memory: %llu bytes are needed", where,
               (unsigned long long)size);
    return NULL;
  }
  block->previous = &context->blocks;
  block->next = context->blocks.next;
  block->previous->next = block->next->previous = block;
  return block + 1;
}

void __vox_free(VoxContext *context, void *memory) {
  if ((uintptr_t)memory - (uintptr_t)context->arena < ArenaSize) {
    if (--context->arenaBlocks == 0)
      context->arenaUsed = 0;
    return;
  }
  Block *block = (Block *)memory - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  free(block);
}

/// One DLTensor of a call, and how messages name it.
typedef struct {
  const DLTensor *tensor;
  const VoxParameter *expected;
  const char *array;
  long long index;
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

static bool checkRank(VoxContext *context, const Operand *operand) {
  long long rank = operand->expected->rank, found = operand->tensor->ndim;
  if (found != rank)
    return REFUSE(context, operand, "must have rank %lld, but has rank %lld",
                  rank, found);
  return rank == 0 || operand->tensor->shape ||
         REFUSE(context, operand, "has rank %lld, but its shape is NULL", rank);
}

static bool checkDevice(VoxContext *context, const Operand *operand) {
  long long expected = operand->expected->device;
  long long type = operand->tensor->device.device_type,
            id = operand->tensor->device.device_id;
  if (type != expected)
    return REFUSE(
        context, operand,
        "must be on the %s (device type %lld), but has device type %lld",
        expected == kDLCPU ? "CPU" : "GPU", expected, type);
  if (type == kDLCPU)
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

static bool checkLayout(VoxContext *context, const Operand *operand) {
  const DLTensor *tensor = operand->tensor;
  if (getBegin(tensor) == getEnd(tensor))
    return true;
  long long elements = 1;
  for (long long dim = tensor->ndim; dim-- > 0; elements *= tensor->shape[dim])
    if (tensor->strides && tensor->shape[dim] > 1 &&
        tensor->strides[dim] != elements)
      return REFUSE(context, operand,
                    "must be row-major, with stride %lld in dimension %lld, "
                    "but has stride %lld",
                    elements, dim, (long long)tensor->strides[dim]);
  if (!tensor->data)
    return REFUSE(context, operand, "has %lld elements, but its data is NULL",
                  elements);
  long long alignment =
      tensor->dtype.bits / (tensor->dtype.code == kDLComplex ? 16 : 8);
  return (getBegin(tensor) & (uintptr_t)(alignment - 1)) == 0 ||
         REFUSE(context, operand,
                "must be aligned to %lld bytes, but is at %#llx", alignment,
                (unsigned long long)getBegin(tensor));
}

static bool checkApart(VoxContext *context, const Operand *result,
                       const char *array, const DLTensor *others,
                       int64_t count) {
  uintptr_t begin = getBegin(result->tensor), end = getEnd(result->tensor);
  for (long long i = 0; i < count && begin < end; ++i)
    if (begin < getEnd(others + i) && getBegin(others + i) < end &&
        getBegin(others + i) < getEnd(others + i))
      return REFUSE(context, result, "overlaps %s[%lld]", array, i);
  return true;
}

/// Appends the fields of a memref descriptor, and returns their end.
static VoxWord *describe(VoxWord *words, void *data, const int64_t *shape,
                         int64_t rank) {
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

static VoxWord *describeTensor(VoxWord *words, const DLTensor *tensor) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): data may be NULL.
  return describe(words, (void *)getBegin(tensor), tensor->shape, tensor->ndim);
}

/// Touches no result until all of the call has been found in order.
static bool perform(VoxContext *context, const VoxEntry *entry,
                    const DLTensor *args, DLTensor *results, bool onlyShapes) {
  if ((!args && entry->numArguments) || (!results && entry->numResults))
    return FAIL(context, "error: %s is NULL", results ? "args" : "results");
  if (context->call->threads < 0)
    return FAIL(context, "error: threads must be 0 or more, but is %lld",
                (long long)context->call->threads);

  const VoxParameter *outputs = entry->parameters + entry->numArguments;
  int64_t numWords = 5, numSizes = 0;
  for (int64_t i = 0; i < entry->numArguments + entry->numResults; ++i)
    numWords += 3 + 2 * entry->parameters[i].rank;
  for (int64_t i = 0; i < entry->numResults; ++i)
    numSizes += outputs[i].rank;
  VoxWord words[numWords], *next = words;
  int64_t sizes[numSizes + 1], *shape = sizes;

  for (int64_t i = 0; i < entry->numArguments; ++i) {
    const VoxParameter *expected = entry->parameters + i;
    Operand operand = {args + i, expected, "args", i};
    if (!checkType(context, &operand) || !checkRank(context, &operand) ||
        !checkShape(context, &operand, expected->shape) ||
        ((!onlyShapes || expected->setsShapes) &&
         !checkLayout(context, &operand)))
      return false;
    next = describeTensor(next, args + i);
  }
  describe(next, sizes, &numSizes, 1);
  entry->shapes(words, context);
  if (context->hasFailed)
    return false;

  for (int64_t i = 0; i < entry->numResults; shape += outputs[i++].rank) {
    Operand operand = {results + i, outputs + i, "results", i};
    if (!checkRank(context, &operand))
      return false;
    if (onlyShapes)
      continue;
    if (!checkType(context, &operand) ||
        !checkShape(context, &operand, shape) ||
        !checkLayout(context, &operand) ||
        !checkApart(context, &operand, "args", args, entry->numArguments) ||
        !checkApart(context, &operand, "results", results, i))
      return false;
    next = describeTensor(next, results + i);
  }

  if (!onlyShapes) {
    entry->run(words, context);
    return !context->hasFailed;
  }
  shape = sizes;
  for (int64_t i = 0; i < entry->numResults; ++i)
    for (int64_t dim = 0; dim < outputs[i].rank; ++dim)
      results[i].shape[dim] = *shape++;
  return true;
}

/// The body of every function of the C ABI.
int64_t __vox_call(const VoxEntry *entry, const DLTensor *args,
                   DLTensor *results, VoxCall *call, int64_t onlyShapes) {
  if (!call || call->size < sizeof(VoxCall))
    return VoxBadCall;
  call->error[0] = '\0';

  VoxContext context;
  context.call = call;
  context.deviceId = -1;
  context.cuda = NULL;
  context.hasFailed = context.arenaUsed = context.arenaBlocks = 0;
  context.blocks.previous = context.blocks.next = &context.blocks;
  perform(&context, entry, args, results, onlyShapes);
  if (entry->finish)
    entry->finish(&context);
  for (Block *block = context.blocks.next; block != &context.blocks;) {
    Block *leaked = block;
    block = block->next;
    free(leaked);
  }
  return context.hasFailed ? VoxFailure : VoxSuccess;
}
