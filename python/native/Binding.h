//===- Binding.h - What the parts of vox._native share --------------------===//
//
// vox._native is the compiler as Python sees it, and vox/_native.pyi says what
// each function does. One wheel serves Python 3.11 and all later versions,
// which takes the stable ABI. So this is written against CPython's own API.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_PYTHON_NATIVE_BINDING_H
#define VOX_PYTHON_NATIVE_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "vox/Compiler/Executable.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/TypeName.h"

#include <atomic>

namespace mlir::vox::python {

/// Each returns false, with an exception set, if it fails.
bool addCalls(PyObject *module);
bool addPrograms(PyObject *module);
bool addXla(PyObject *module);

/// What vox.set_threads() was given.
extern std::atomic<int32_t> maxThreads;

inline VoxCall startCall(void *stream) {
  VoxCall call{};
  call.size = sizeof(call);
  call.threads = maxThreads;
  call.stream = stream;
  return call;
}

/// XLA keeps an executable for longer than Python does.
using SharedExecutable = std::shared_ptr<const Executable>;

/// Lets other Python threads run during `body`.
template <typename Body>
auto withoutGil(Body body) {
  PyThreadState *state = PyEval_SaveThread();
  auto result = body();
  PyEval_RestoreThread(state);
  return result;
}

template <typename T>
const char *getCapsuleName() {
  static const std::string name = llvm::getTypeName<T>().str();
  return name.c_str();
}

/// Returns a capsule that owns `object`.
template <typename T>
PyObject *wrap(std::unique_ptr<T> object) {
  return PyCapsule_New(object.release(), getCapsuleName<T>(),
                       [](PyObject *self) {
                         delete static_cast<T *>(
                             PyCapsule_GetPointer(self, getCapsuleName<T>()));
                       });
}

/// The converters below are for PyArg_ParseTuple's "O&".
template <typename T>
int unwrap(PyObject *capsule, T **object) {
  *object =
      static_cast<T *>(PyCapsule_GetPointer(capsule, getCapsuleName<T>()));
  return *object != nullptr;
}

/// For bytes, which the call's arguments keep alive.
inline int toBytes(PyObject *object, StringRef *bytes) {
  char *data = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(object, &data, &size) < 0)
    return 0;
  *bytes = StringRef(data, size);
  return 1;
}

/// For a tuple of ints.
inline int toIntegers(PyObject *tuple, SmallVector<int64_t> *integers) {
  for (Py_ssize_t i = 0, size = PyTuple_Size(tuple); i < size; ++i) {
    integers->push_back(PyLong_AsLongLong(PyTuple_GetItem(tuple, i)));
    if (integers->back() == -1 && PyErr_Occurred())
      return 0;
  }
  return !PyErr_Occurred();
}

/// The tuple of `convert(item)`, which gives a new reference or null.
template <typename Range, typename Convert>
PyObject *toTuple(const Range &items, Convert convert) {
  PyObject *tuple = PyTuple_New(llvm::range_size(items));
  Py_ssize_t i = 0;
  for (auto &&item : items) {
    PyObject *element = tuple ? convert(item) : nullptr;
    if (!element) {
      Py_XDECREF(tuple);
      return nullptr;
    }
    PyTuple_SetItem(tuple, i++, element);
  }
  return tuple;
}

inline PyObject *toInts(ArrayRef<int64_t> integers) {
  return toTuple(integers, PyLong_FromLongLong);
}

/// A message may quote bytes that aren't UTF-8.
inline PyObject *toText(StringRef text) {
  return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()),
                              "replace");
}

/// Returns null.
inline PyObject *raiseValueError(StringRef message) {
  if (PyObject *text = toText(message)) {
    PyErr_SetObject(PyExc_ValueError, text);
    Py_DECREF(text);
  }
  return nullptr;
}

} // namespace mlir::vox::python

#endif // VOX_PYTHON_NATIVE_BINDING_H
