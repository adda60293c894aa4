"""Checks of the Python package on PyTorch's and JAX's arrays, against NumPy's spellings."""

import contextlib
import functools
import os
import sys
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType

import folder
from batches import Batch
from contenders import get_peer
from programs import Ops, ssim
from spelling import Peer, Tensor
from steps import Array, Pool


@functools.cache
def import_wheel() -> ModuleType:
    """Unpacks it among the run's temporary files, once for all workers."""
    site = Path(tempfile.gettempdir(), "wheel")
    if not site.exists():
        with zipfile.ZipFile(folder.WHEEL) as wheel:
            wheel.extractall(unfinished := tempfile.mkdtemp())
        # Another worker may have been quicker.
        with contextlib.suppress(OSError):
            os.rename(unfinished, site)
    os.environ["VOX_CACHE_DIR"] = str(site / "cache")
    sys.path.insert(0, str(site))
    import vox

    assert Path(vox.__file__).is_relative_to(site), f"{vox.__file__} isn't the bundle's"
    return vox


class VoxOps(Ops):
    def pool(self, x: Tensor, step: Pool) -> Tensor:
        return import_wheel().avg_pool3d(
            x, step.size, step.stride, "SAME" if step.same else "VALID"
        )


def vox_ssim(x: Tensor, y: Tensor) -> Tensor:
    return ssim(VoxOps(Peer(), "own"), x, y)


class TorchArrays:
    def __init__(self) -> None:
        self.peer = get_peer("pytorch")
        self.torch, self.is_on_gpu = self.peer.xp, self.peer.device == "cuda"

    def enter(self) -> contextlib.AbstractContextManager[None]:
        cuda = self.torch.cuda
        return cuda.stream(cuda.Stream()) if self.is_on_gpu else contextlib.nullcontext()

    def upload(self, arrays: Sequence[Array]) -> list[Tensor]:
        """The values arrive late, so that work on any other stream would read zeros."""
        tensors = [self.peer.constant(array) for array in arrays]
        late = [self.torch.zeros_like(x) for x in tensors]
        if self.is_on_gpu:
            self.torch.cuda._sleep(1 << 28)
        return [to.copy_(x) for to, x in zip(late, tensors)]

    def compile(self, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
        return self.torch.compile(function, fullgraph=True, backend="aot_eager")

    def backward(self, function: Callable[..., Tensor], *tensors: Tensor) -> list[Tensor]:
        *inputs, cotangent = tensors
        value = function(*(x.requires_grad_() for x in inputs))
        value.backward(cotangent)
        return [value.detach(), *(x.grad for x in inputs)]


class JaxArrays:
    enter = contextlib.nullcontext

    def __init__(self) -> None:
        self.peer = get_peer("xla")
        self.compile, self.upload = self.peer.jax.jit, self.peer.jax.device_put

    def backward(self, function: Callable[..., Tensor], *tensors: Tensor) -> Sequence[Tensor]:
        return self.peer.vjp(function, tensors[:-1], tensors[-1])


Arrays = TorchArrays | JaxArrays


def compare(arrays: Arrays, case: str, function: Callable[..., Tensor]) -> None:
    batch, peer = Batch(case, is_small=True), arrays.peer
    # Only the second call is soon enough after its upload to show a wrong stream.
    for is_swapped in (False, True):
        with arrays.enter():
            results = peer.as_tuple(function(*arrays.upload(batch.inputs(is_swapped))))
            if not all(map(peer.is_on_device, results)):
                raise RuntimeError("a result isn't on the GPU")
            batch.check(results, is_swapped=is_swapped, to_numpy=peer.to_numpy)


def check_ops(arrays: Arrays, vox: ModuleType) -> None:
    compare(arrays, "pool_inception", lambda x: vox.avg_pool3d(x, 3, 1, "SAME"))
    compare(arrays, "patches_neighbours", lambda x: vox.extract_volume_patches(x, 3, 1, "SAME"))
    compare(arrays, "diag_band", lambda x: vox.matrix_diag_part(x, (-2, 2)))
    compare(arrays, "decode_records", lambda x: vox.decode_raw(x, "float32"))


def check_jit(arrays: Arrays, vox: ModuleType) -> None:
    compare(arrays, "ssim", vox.jit(vox_ssim))


def check_backward(arrays: Arrays, vox: ModuleType) -> None:
    compare(arrays, "ssim_gradient", functools.partial(arrays.backward, vox.jit(vox_ssim)))


def check_traced(arrays: Arrays, vox: ModuleType) -> None:
    """Inside the framework's own compiler."""
    function = vox.jit(vox_ssim)
    compare(arrays, "ssim", arrays.compile(lambda x, y: function(x, y)))


FRAMEWORKS = {"pytorch": TorchArrays, "jax": JaxArrays}
USES = {"ops": check_ops, "jit": check_jit, "backward": check_backward, "traced": check_traced}


def check_wheel(framework: str, use: str) -> None:
    USES[use](FRAMEWORKS[framework](), import_wheel())
