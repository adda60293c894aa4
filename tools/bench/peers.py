"""The libraries that Vox is timed beside. Each imports its library when it is made."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spelling import Peer, Tensor, Way
from steps import WORKLOADS, Array, Decode, Diagonals, Normalize, Patches, Pool, Shape, Workload


def swap_bytes(words: Tensor) -> Tensor:
    return (words << 8) | ((words >> 8) & 255)


class Torch(Peer):
    def __init__(self, compiles: bool = False, device: str = "cpu") -> None:
        import torch

        self.xp, self.compiles, self.device = torch, compiles, device

    def constant(self, array: Array) -> Tensor:
        return self.xp.from_numpy(array).to(self.device)

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        return x.to(getattr(self.xp, dtype))

    def transpose(self, x: Tensor, order: Shape) -> Tensor:
        return x.permute(order)

    def pad(self, x: Tensor, pads: Any) -> Tensor:
        amounts = [amount for pair in reversed(pads) for amount in pair]
        return self.xp.nn.functional.pad(x, amounts) if any(amounts) else x

    def take(self, x: Tensor, indices: Array, axis: int) -> Tensor:
        return x.index_select(axis, self.constant(indices.ravel())).unflatten(axis, indices.shape)

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        words = x.view(getattr(self.xp, step.dtype))
        return words if step.little_endian else swap_bytes(words)

    def pool(self, step: Pool, x: Tensor) -> Tensor:
        pads = step.pads(step.volume(x.shape))
        x = x if step.channels_first else x.permute(0, 4, 1, 2, 3)
        ceil_mode = any(after > before for before, after in pads)
        befores = [before for before, _ in pads]
        x = self.xp.nn.functional.avg_pool3d(x, step.size, step.stride, befores, ceil_mode, False)
        return x if step.channels_first else x.permute(0, 2, 3, 4, 1)

    def pool_ways(self, step: Pool, tiles: bool) -> list[Way]:
        return [partial(self.in_f32, partial(self.pool, step)), *super().pool_ways(step, tiles)]

    def patch_windows(self, step: Patches, x: Tensor) -> Tensor:
        x = self.pad(x, ((0, 0), *step.pads(x.shape[1:4]), (0, 0)))
        for axis, (size, stride) in enumerate(zip(step.size, step.stride), 1):
            x = x.unfold(axis, size, stride)
        return x.movedim(4, 7).flatten(4)

    def prepare(self, program: Way, workload: Workload, x: Array) -> Callable[[], Tensor]:
        from torch.fx.experimental.proxy_tensor import make_fx

        def run(tensor: Tensor) -> Tensor:
            y = program(tensor)
            is_view = workload.steps == [Decode("float32")]
            return y.clone() if is_view else y.contiguous()

        # Tracing leaves the work on shapes and constants out of the timed call.
        tensor = self.constant(x)
        traced = make_fx(run)(tensor)
        self.xp.compiler.reset()
        return partial(self.xp.compile(traced, dynamic=False) if self.compiles else traced, tensor)

    def to_numpy(self, y: Tensor) -> Array:
        return np.asarray(y.cpu())


class Xla(Peer):
    def __init__(self, waits: bool = True) -> None:
        import jax

        self.jax, self.xp, self.waits = jax, jax.numpy, waits

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        words = x.view(step.dtype)
        return words if step.little_endian else swap_bytes(words)

    def pool(self, step: Pool, x: Tensor) -> Tensor:
        pads = step.whole(step.pads(step.volume(x.shape)), (0, 0))
        window = step.whole(step.size, 1), step.whole(step.stride, 1), pads
        return self.jax.lax.reduce_window(x, 0.0, self.jax.lax.add, *window) / step.counts(x.shape)

    def pool_ways(self, step: Pool, tiles: bool) -> list[Way]:
        return [partial(self.in_f32, partial(self.pool, step)), *super().pool_ways(step, tiles)]

    def patch_windows(self, step: Patches, x: Tensor) -> Tensor:
        return self.patch_gathers(step, x)

    def prepare(self, program: Way, workload: Workload, x: Array) -> Callable[[], Tensor]:
        compiled, tensor = self.jax.jit(program), self.jax.device_put(x)
        return lambda: compiled(tensor).block_until_ready() if self.waits else compiled(tensor)


class TensorFlow(Peer):
    def __init__(self) -> None:
        import tensorflow

        self.tf = tensorflow

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        return self.tf.cast(x, dtype)

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        return self.tf.io.decode_raw(x, step.dtype, step.little_endian)

    def normalize(self, step: Normalize, x: Tensor) -> Tensor:
        x = self.cast(self.tf.reshape(x, step.shape), "float32")
        return (self.tf.clip_by_value(x, -step.limit, step.limit) if step.limit else x) * step.scale

    def window(self, step: Pool | Patches) -> tuple[list[int], list[int], str]:
        return [1, *step.size, 1], [1, *step.stride, 1], "SAME" if step.same else "VALID"

    def pool(self, step: Pool, x: Tensor) -> Tensor:
        if not step.channels_first:
            return self.tf.nn.avg_pool3d(x, *self.window(step))
        planes = self.tf.reshape(x, (-1, *x.shape[2:], 1))
        means = self.tf.nn.avg_pool3d(planes, *self.window(step))
        return self.tf.reshape(means, (*x.shape[:2], *means.shape[1:4]))

    def pool_ways(self, step: Pool, tiles: bool) -> list[Way]:
        return [partial(self.in_f32, partial(self.pool, step))]

    def patch_ways(self, step: Patches, tiles: bool) -> list[Way]:
        return [lambda x: self.tf.extract_volume_patches(x, *self.window(step))]

    def diagonal_ways(self, step: Diagonals) -> list[Way]:
        return [lambda x: self.tf.linalg.diag_part(x, k=(step.low, step.high))]

    def prepare(self, program: Way, workload: Workload, x: Array) -> Callable[[], Tensor]:
        is_text = isinstance(workload.steps[0], Decode)
        tensor = self.tf.constant([row.tobytes() for row in x] if is_text else x)
        function = self.tf.function(lambda x: program(x), autograph=False)
        return partial(function.get_concrete_function(tensor), tensor)


class OnnxRuntime(Torch):
    """Runs PyTorch's spellings, exported."""

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        if step.dtype == "float32":
            raise NotImplementedError("ONNX can't reinterpret bytes")
        if step.dtype == "uint8":
            return x
        pairs = self.cast(x.unflatten(1, (-1, 2)), "int32")
        return self.cast(pairs[..., 0] * 256 + pairs[..., 1], step.dtype)

    def patch_windows(self, step: Patches, x: Tensor) -> Tensor:
        return self.patch_gathers(step, x)

    def diagonal_ways(self, step: Diagonals) -> list[Way]:
        return [partial(self.gather_diagonals, step)]

    def prepare(self, program: Way, workload: Workload, x: Array) -> Callable[[], Tensor]:
        import onnxruntime
        from torch.fx.experimental.proxy_tensor import make_fx

        traced = make_fx(lambda x: program(x))(self.constant(x)).eval()
        exported = self.xp.onnx.export(traced, (self.constant(x),), verbose=False)
        session = onnxruntime.InferenceSession(exported.model_proto.SerializeToString())
        return lambda: session.run(None, {session.get_inputs()[0].name: x})[0]

    def to_numpy(self, y: Tensor) -> Array:
        return np.asarray(y)


class Iree(Peer):
    """Compiles Vox's linalg form."""

    def programs(self, workload: Workload) -> Iterator[Way]:
        yield lambda x: x

    def prepare(self, program: Way, workload: Workload, x: Array) -> Callable[[], Tensor]:
        from iree import compiler, runtime

        name = next(name for name, known in WORKLOADS.items() if known is workload)
        source = Path(__file__).parent / "workloads" / f"{name}.mlir"
        module = compiler.compile_str(
            subprocess.check_output(["vox-opt", "--convert-vox-to-linalg", source]),
            target_backends=["llvm-cpu"],
            extra_args=["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3"],
        )
        arrays = [x]
        if isinstance(workload.steps[0], Decode):
            begins = np.arange(len(x)) * x.shape[1]
            arrays = [begins, begins + x.shape[1], x.view(np.int8).ravel()]
        device = runtime.get_device("local-task")
        main = runtime.load_vm_flatbuffer(module, driver="local-task").main
        return partial(main, *(runtime.asdevicearray(device, array) for array in arrays))


# Each peer, with the environments to try it in.
PEERS: dict[str, tuple[Callable[[], Peer], list[dict[str, str]]]] = {
    "TensorFlow": (TensorFlow, [{"TF_ENABLE_ONEDNN_OPTS": flag} for flag in "01"]),
    "PyTorch": (Torch, [{}]),
    "torch.compile": (partial(Torch, compiles=True), [{}]),
    "XLA": (Xla, [{}]),
    "ONNX Runtime": (OnnxRuntime, [{}]),
    "NumPy": (Peer, [{}]),
    "IREE": (Iree, [{}]),
}
