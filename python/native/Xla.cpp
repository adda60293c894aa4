//===- Xla.cpp - Compiled code as a custom call of XLA's ------------------===//
//
// One handler serves every program. JAX keeps its compilations on disk, so a
// call names its program by a hash, and not by an address.
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "Target/Signature.h"

#include "xla/ffi/api/ffi.h"
#include "llvm/ADT/StringMap.h"

#include <mutex>

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::python;
namespace ffi = xla::ffi;

namespace {
struct Registry {
  /// It is never destroyed, since XLA's threads outlive the destructors.
  static Registry &get() {
    static auto *registry = new Registry;
    return *registry;
  }

  std::mutex mutex;
  llvm::StringMap<SharedExecutable> executables;
};
} // namespace

static SharedExecutable findExecutable(StringRef key) {
  std::scoped_lock lock(Registry::get().mutex);
  return Registry::get().executables.lookup(key);
}

static DLTensor view(ffi::AnyBuffer buffer, const VoxParameter &parameter,
                     DLDevice device) {
  return {buffer.untyped_data(),
          device,
          static_cast<int>(buffer.dimensions().size()),
          getDLDataType(parameter),
          const_cast<int64_t *>(buffer.dimensions().begin()),
          nullptr,
          0};
}

static ffi::Error call(DLDevice device, void *stream, std::string_view key,
                       ffi::RemainingArgs inputs, ffi::RemainingRets outputs) {
  SharedExecutable executable = findExecutable(key);
  if (!executable)
    return ffi::Error::InvalidArgument(
        "this process has not traced the Vox program " + std::string(key));
  const VoxSignature &signature = executable->getSignature();
  SmallVector<DLTensor, 4> args, results;
  for (int64_t i : llvm::seq(signature.num_args))
    args.push_back(
        view(*inputs.get<ffi::AnyBuffer>(i), signature.args[i], device));
  for (int64_t i : llvm::seq(signature.num_results))
    results.push_back(
        view(**outputs.get<ffi::AnyBuffer>(i), signature.results[i], device));
  VoxCall state = startCall(stream);
  return executable->run(args.data(), results.data(), &state)
             ? ffi::Error::InvalidArgument(state.error)
             : ffi::Error::Success();
}

static ffi::Error callOnCpu(std::string_view key, ffi::RemainingArgs inputs,
                            ffi::RemainingRets outputs) {
  return call({kDLCPU, 0}, nullptr, key, inputs, outputs);
}

static ffi::Error callOnGpu(int32_t ordinal, void *stream, std::string_view key,
                            ffi::RemainingArgs inputs,
                            ffi::RemainingRets outputs) {
  return call({kDLCUDA, ordinal}, stream, key, inputs, outputs);
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
XLA_FFI_DEFINE_HANDLER(kCpuHandler, callOnCpu,
                       ffi::Ffi::Bind()
                           .Attr<std::string_view>("key")
                           .RemainingArgs()
                           .RemainingRets());
XLA_FFI_DEFINE_HANDLER(kGpuHandler, callOnGpu,
                       ffi::Ffi::Bind()
                           .Ctx<ffi::DeviceOrdinal>()
                           .Ctx<ffi::PlatformStream<void *>>()
                           .Attr<std::string_view>("key")
                           .RemainingArgs()
                           .RemainingRets());
// NOLINTEND(bugprone-throwing-static-initialization)

static PyObject *getHandlers(PyObject *, PyObject *) {
  auto wrapHandler = [](XLA_FFI_Handler *handler) {
    return PyCapsule_New(reinterpret_cast<void *>(handler), nullptr, nullptr);
  };
  return Py_BuildValue("{sNsN}", "cpu", wrapHandler(kCpuHandler), "CUDA",
                       wrapHandler(kGpuHandler));
}

static PyObject *registerExecutable(PyObject *, PyObject *arguments) {
  const char *key = nullptr;
  SharedExecutable *executable = nullptr;
  if (!PyArg_ParseTuple(arguments, "sO&", &key, unwrap<SharedExecutable>,
                        &executable))
    return nullptr;
  std::scoped_lock lock(Registry::get().mutex);
  Registry::get().executables.try_emplace(key, *executable);
  Py_RETURN_NONE;
}

bool python::addXla(PyObject *module) {
  static PyMethodDef functions[] = {
      {"get_xla_handlers", getHandlers, METH_NOARGS, nullptr},
      {"register_with_xla", registerExecutable, METH_VARARGS, nullptr},
      {}};
  return PyModule_AddFunctions(module, functions) == 0;
}
