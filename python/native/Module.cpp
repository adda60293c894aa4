//===- Module.cpp - vox._native -------------------------------------------===//

#include "Binding.h"
#include "Tools/Tools.h"

#include <vector>

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::python;

template <int (*Main)(int, char **)>
static PyObject *runTool(PyObject *, PyObject *arguments) {
  std::vector<char *> argv;
  for (Py_ssize_t i = 0; i < PyTuple_Size(arguments); ++i)
    if (!argv.emplace_back(PyBytes_AsString(PyTuple_GetItem(arguments, i))))
      return nullptr;
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  return PyLong_FromLong(Main(argc, argv.data()));
}

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native() {
  static PyMethodDef tools[] = {
      {"compile_main", runTool<voxCompileMain>, METH_VARARGS, nullptr},
      {"opt_main", runTool<voxOptMain>, METH_VARARGS, nullptr},
      {"run_main", runTool<voxRunMain>, METH_VARARGS, nullptr},
      {}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                   "vox._native",
                                   nullptr,
                                   -1,
                                   tools,
                                   nullptr,
                                   nullptr,
                                   nullptr,
                                   nullptr};
  PyObject *module = PyModule_Create(&definition);
  if (module &&
      PyModule_AddStringConstant(module, "VERSION", VOX_VERSION) == 0 &&
      addCalls(module) && addPrograms(module) && addXla(module))
    return module;
  Py_XDECREF(module);
  return nullptr;
}
