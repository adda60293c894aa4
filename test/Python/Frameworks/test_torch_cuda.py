"""CUDA tensors, on a GPU if there is one, and always against the emulator.

PyTorch can't make a CUDA tensor without a GPU. For the emulator, a subclass stands in for one.
"""

import ctypes
import types
from pathlib import Path

import pytest
import torch
import vox
from helpers import ncc, random
from torch.testing import assert_close
from vox._torch import autograd, memory

STREAM = 0xCAFE0
new_capsule = ctypes.pythonapi["PyCapsule_New"]
new_capsule.restype = ctypes.py_object


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint8 * 4),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


@pytest.fixture
def emulated(monkeypatch):
    driver = ctypes.CDLL(str(Path(vox.__file__).with_name("libVoxCudaEmulator.so")))
    driver.voxEmulatorLastStream.restype = ctypes.c_void_p
    device, context, empty = torch.device("cuda", 1), ctypes.c_void_p(), torch.empty
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 1) == 0
    driver.cuCtxPushCurrent_v2(context)

    class Emulated(torch.Tensor):
        """Float32, in the emulator's memory."""

        __torch_function__ = torch._C._disabled_torch_function_impl
        last_stream = staticmethod(driver.voxEmulatorLastStream)
        is_cpu = False

        def __new__(cls, values):
            self = torch.Tensor._make_subclass(cls, empty(values.shape))
            address, size = ctypes.c_uint64(), ctypes.c_size_t(values.nbytes)
            assert driver.cuMemAllocAsync(ctypes.byref(address), size, None) == 0
            assert (
                driver.cuMemcpyHtoDAsync_v2(address, ctypes.c_void_p(values.data_ptr()), size, None)
                == 0
            )
            shape = (ctypes.c_int64 * values.ndim)(*values.shape)
            self.described = DLTensor(address, (2, 1), values.ndim, (2, 32, 1, 0), shape)
            return self

        @property
        def device(self):
            return device

        def to(self, other):
            assert other == device
            return self

        def cpu(self):
            values, address = empty(self.shape), ctypes.c_uint64(self.described.data)
            to, size = ctypes.c_void_p(values.data_ptr()), ctypes.c_size_t(values.nbytes)
            assert driver.cuMemcpyDtoHAsync_v2(to, address, size, None) == 0
            return values

    def allocate(shape, dtype, device):
        assert (dtype, device.type) == (torch.float32, "cuda")
        return Emulated(empty(shape))

    streams = {device: types.SimpleNamespace(cuda_stream=STREAM)}
    monkeypatch.setattr(torch.cuda, "current_stream", streams.__getitem__)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
    monkeypatch.setattr(autograd, "is_plain", lambda tensors: True)
    monkeypatch.setattr(memory, "CUDA_BACK_END", "cuda-emulated")
    monkeypatch.setattr(memory, "_allocate", allocate)
    monkeypatch.setattr(
        memory, "to_dlpack", lambda x: new_capsule(ctypes.byref(x.described), b"dltensor", None)
    )
    yield Emulated
    memory.get_target.cache_clear()
    driver.cuCtxPopCurrent_v2(ctypes.byref(context))


def test_the_emulator_gets_the_work_on_the_current_stream(emulated, compilations):
    a, b = (torch.tensor(random(6, 7, 8, seed=seed)) for seed in range(2))
    f = vox.value_and_grad(ncc)
    got = [vox.avg_pool3d(emulated(a), 3, 2), *f(emulated(a), emulated(b))]
    assert [args[1] for args in compilations] == [("cuda-emulated", "sm_80")] * 2
    assert emulated.last_stream() == STREAM
    with pytest.raises(ValueError, match="cpu and cuda:1"):
        f(emulated(a), b)
    expected = [vox.avg_pool3d(a.numpy(), 3, 2), *f(a.numpy(), b.numpy())]
    assert_close([x.cpu() for x in got], list(map(torch.tensor, expected)))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gets_the_work_on_the_current_stream():
    def compute(a, b):
        a.requires_grad_()
        loss = vox.jit(ncc)(a, b.permute(2, 1, 0)) + vox.max_pool3d(a, 2).mean()
        return loss, torch.autograd.grad(loss, a)

    a, b = (torch.tensor(random(40, 40, 40, seed=seed)) for seed in range(2))
    with torch.cuda.stream(torch.cuda.Stream()):
        x, y = a.cuda(), b.cuda()
        compute(x.clone(), y)
        # Work on any other stream would run ahead of this, and read the wrong values.
        late = torch.zeros_like(x)
        torch.cuda._sleep(1 << 30)
        got = compute(late.copy_(x), y)
        assert got[0].is_cuda
        assert_close(got, compute(a, b), check_device=False)
