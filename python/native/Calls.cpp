//===- Calls.cpp - Calling compiled code on Python's arrays ---------------===//

#include "Binding.h"
#include "Compiler/MemoryPool.h"
#include "Target/Signature.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::python;

std::atomic<int32_t> python::maxThreads;

namespace {
/// The arguments or the results of a call, which Python keeps alive.
class Views {
public:
  Views(const VoxParameter *parameters, int64_t count)
      : parameters(parameters, count), shapes(count), strides(count) {}
  Views(const Views &) = delete;
  ~Views() {
    for (Py_buffer &buffer : buffers)
      PyBuffer_Release(&buffer);
  }

  /// Each item of `list` is a DLPack capsule, a buffer, or only a shape.
  /// Returns false, with an exception set, if one is none of those.
  bool addAll(PyObject *list, bool isWritten);
  /// Adds a tensor without data.
  DLTensor &addShape(ArrayRef<int64_t> shape);

  SmallVector<DLTensor, 4> tensors;

private:
  bool add(PyObject *object, bool isWritten);

  ArrayRef<VoxParameter> parameters;
  SmallVector<SmallVector<int64_t>, 4> shapes, strides;
  SmallVector<Py_buffer, 4> buffers;
};

/// GOMP_parallel, of the OpenMP library that PyTorch has loaded.
using OpenMp = void(void (*body)(void *), void *data, unsigned threads,
                    unsigned flags);

/// Memory from the pool, as a buffer.
struct PooledBuffer {
  PyObject base;
  void *memory;
  Py_ssize_t bytes;
};
} // namespace

DLTensor &Views::addShape(ArrayRef<int64_t> shape) {
  const VoxParameter &parameter = parameters[tensors.size()];
  SmallVector<int64_t> &sizes = shapes[tensors.size()];
  sizes.assign(shape);
  return tensors.emplace_back(
      DLTensor{nullptr,
               {static_cast<DLDeviceType>(parameter.device), 0},
               static_cast<int>(sizes.size()),
               getDLDataType(parameter),
               sizes.data(),
               nullptr,
               0});
}

bool Views::add(PyObject *object, bool isWritten) {
  if (PyCapsule_CheckExact(object)) {
    // The capsule isn't consumed, so it still frees the tensor.
    void *managed = PyCapsule_GetPointer(object, "dltensor");
    if (managed)
      tensors.push_back(static_cast<DLManagedTensor *>(managed)->dl_tensor);
    return managed;
  }
  if (PyTuple_Check(object)) {
    SmallVector<int64_t> shape;
    return toIntegers(object, &shape) && (addShape(shape), true);
  }
  // NumPy has neither a capsule nor a format for bf16, so the caller vouches
  // for the type.
  Py_buffer buffer;
  if (PyObject_GetBuffer(object, &buffer,
                         PyBUF_STRIDES | (isWritten ? PyBUF_WRITABLE : 0)) < 0)
    return false;
  buffers.push_back(buffer);
  SmallVector<int64_t> &steps = strides[tensors.size()];
  for (Py_ssize_t stride : ArrayRef(buffer.strides, buffer.ndim))
    steps.push_back(stride / buffer.itemsize);
  DLTensor &tensor = addShape(ArrayRef<int64_t>(buffer.shape, buffer.ndim));
  tensor.data = buffer.buf;
  tensor.device.device_type = kDLCPU;
  tensor.dtype.bits = static_cast<uint8_t>(8 * buffer.itemsize);
  tensor.strides = steps.data();
  return true;
}

bool Views::addAll(PyObject *list, bool isWritten) {
  auto count = static_cast<Py_ssize_t>(parameters.size());
  if (PyList_Size(list) != count)
    return PyErr_Format(PyExc_TypeError, "the call needs a list of %zd tensors",
                        count);
  return llvm::all_of(llvm::seq(count), [&](Py_ssize_t i) {
    return add(PyList_GetItem(list, i), isWritten);
  });
}

static PyObject *raiseError(const VoxCall &call) {
  StringRef message = call.error;
  message.consume_front("error: ");
  if (message.contains("out of memory"))
    return PyErr_Format(PyExc_MemoryError, "%s", message.str().c_str());
  return raiseValueError(message);
}

static PyObject *getShapes(PyObject *, PyObject *arguments) {
  SharedExecutable *executable = nullptr;
  PyObject *list = nullptr;
  unsigned long long stream = 0;
  if (!PyArg_ParseTuple(arguments, "O&OK", unwrap<SharedExecutable>,
                        &executable, &list, &stream))
    return nullptr;
  const VoxSignature &signature = (*executable)->getSignature();
  Views args(signature.args, signature.num_args);
  Views results(signature.results, signature.num_results);
  if (!args.addAll(list, /*isWritten=*/false))
    return nullptr;
  for (const VoxParameter &result :
       ArrayRef(signature.results, signature.num_results))
    results.addShape(ArrayRef(result.shape, result.rank));
  VoxCall call = startCall(llvm::bit_cast<void *>(stream));
  if (withoutGil([&] {
        return (*executable)
            ->getShapes(args.tensors.data(), results.tensors.data(), &call);
      }))
    return raiseError(call);
  return toTuple(results.tensors, [](const DLTensor &tensor) {
    return toInts(ArrayRef(tensor.shape, tensor.ndim));
  });
}

/// A parallel_for on PyTorch's own threads. Those spin long after their work,
/// so threads of Vox's beside them would get no core.
static void runOnOpenMp(void *openMp, int64_t count, VoxTask *task, void *job) {
  std::atomic<int64_t> next = 0;
  auto work = [&] {
    for (int64_t index = next++; index < count; index = next++)
      task(job, index);
  };
  // A smaller team than the last would make it end some of its threads.
  reinterpret_cast<OpenMp *>(openMp)(
      [](void *body) { (*static_cast<decltype(work) *>(body))(); }, &work,
      /*threads=*/0, /*flags=*/0);
}

static PyObject *run(PyObject *, PyObject *arguments) {
  SharedExecutable *executable = nullptr;
  PyObject *inputs = nullptr, *outputs = nullptr;
  unsigned long long stream = 0, openMp = 0;
  int threads = 0;
  if (!PyArg_ParseTuple(arguments, "O&OO|KiK", unwrap<SharedExecutable>,
                        &executable, &inputs, &outputs, &stream, &threads,
                        &openMp))
    return nullptr;
  const VoxSignature &signature = (*executable)->getSignature();
  Views args(signature.args, signature.num_args);
  Views results(signature.results, signature.num_results);
  if (!args.addAll(inputs, /*isWritten=*/false) ||
      !results.addAll(outputs, /*isWritten=*/true))
    return nullptr;
  VoxCall call = startCall(llvm::bit_cast<void *>(stream));
  if (threads && (!call.threads || threads < call.threads))
    call.threads = threads;
  if (openMp) {
    call.lends = VOX_LENDS_THREADS;
    call.parallel_for = runOnOpenMp;
    call.pool = llvm::bit_cast<void *>(openMp);
  }
  if (withoutGil([&] {
        return (*executable)
            ->run(args.tensors.data(), results.tensors.data(), &call);
      }))
    return raiseError(call);
  Py_RETURN_NONE;
}

static PyObject *setThreads(PyObject *, PyObject *arguments) {
  int threads = 0;
  if (!PyArg_ParseTuple(arguments, "i", &threads))
    return nullptr;
  maxThreads = threads;
  Py_RETURN_NONE;
}

static PyObject *releaseMemory(PyObject *, PyObject *) {
  Executable::releaseMemory();
  Py_RETURN_NONE;
}

static PyObject *createBuffer(PyTypeObject *type, PyObject *arguments,
                              PyObject *) {
  Py_ssize_t bytes = 0;
  if (!PyArg_ParseTuple(arguments, "n", &bytes))
    return nullptr;
  auto *block = reinterpret_cast<PooledBuffer *>(PyType_GenericAlloc(type, 0));
  if (!block)
    return nullptr;
  block->memory = allocatePooled(bytes);
  block->bytes = bytes;
  if (block->memory)
    return &block->base;
  Py_DECREF(&block->base);
  return PyErr_Format(PyExc_MemoryError, "a result needs %zd bytes", bytes);
}

static void destroyBuffer(PooledBuffer *block) {
  PyTypeObject *type = Py_TYPE(&block->base);
  freePooled(block->memory);
  PyObject_Free(block);
  Py_DECREF(reinterpret_cast<PyObject *>(type));
}

static int viewBuffer(PooledBuffer *block, Py_buffer *view, int flags) {
  return PyBuffer_FillInfo(view, &block->base, block->memory, block->bytes,
                           /*readonly=*/0, flags);
}

bool python::addCalls(PyObject *module) {
  static PyMethodDef functions[] = {
      {"get_shapes", getShapes, METH_VARARGS, nullptr},
      {"run", run, METH_VARARGS, nullptr},
      {"set_threads", setThreads, METH_VARARGS, nullptr},
      {"release_memory", releaseMemory, METH_NOARGS, nullptr},
      {}};
  static PyType_Slot slots[] = {
      {Py_tp_new, reinterpret_cast<void *>(createBuffer)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroyBuffer)},
      {Py_bf_getbuffer, reinterpret_cast<void *>(viewBuffer)},
      {}};
  static PyType_Spec block = {"vox._native.PooledBuffer", sizeof(PooledBuffer),
                              0, Py_TPFLAGS_DEFAULT, slots};
  return PyModule_AddFunctions(module, functions) == 0 &&
         PyModule_AddIntConstant(module, "MIN_POOLED_BYTES", kMinPooledBytes) ==
             0 &&
         PyModule_AddObject(module, "PooledBuffer", PyType_FromSpec(&block)) ==
             0;
}
