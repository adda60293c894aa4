"""The libraries that Vox is timed beside. Each imports its library when it is made."""

import math
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from spelling import Case, Peer, Tensor, Way
from steps import Array, Decode, Diagonals, Patches, Pool, Shape, split_strings


def swap_bytes(words: Tensor) -> Tensor:
    return (words << 8) | ((words >> 8) & 255)


class Torch(Peer):
    differentiates = True
    tracing_mode = "real"

    def __init__(self, compiles: bool = False, device: str = "cpu") -> None:
        import torch

        self.xp, self.compiles, self.device = torch, compiles, device

    def constant(self, array: Array) -> Tensor:
        return self.xp.from_numpy(array).to(self.device)

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        return x.to(getattr(self.xp, dtype))

    def transpose(self, x: Tensor, order: Shape) -> Tensor:
        return x.permute(order)

    def pad(self, x: Tensor, pads: Any, value: float = 0) -> Tensor:
        amounts = [amount for pair in reversed(pads) for amount in pair]
        return self.xp.nn.functional.pad(x, amounts, value=value) if any(amounts) else x

    def reflect(self, x: Tensor, pads: Any) -> Tensor:
        amounts = [amount for pair in reversed(pads[1:4]) for amount in pair]
        return self.xp.nn.functional.pad(x.movedim(4, 1), amounts, "reflect").movedim(1, 4)

    def vjp(self, way: Way, inputs: Sequence[Tensor], cotangent: Tensor) -> tuple[Tensor, ...]:
        result, pull_back = self.xp.func.vjp(way, *inputs)
        return result, *pull_back(cotangent)

    def convolve(self, x: Tensor, kernel: Array) -> Tensor:
        weights = self.constant(np.tile(kernel, (x.shape[4], 1, 1, 1, 1)))
        y = self.xp.nn.functional.conv3d(x.movedim(4, 1), weights, groups=x.shape[4])
        return y.movedim(1, 4)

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
        functional = self.xp.nn.functional
        if step.maximum:
            x = functional.max_pool3d(x, step.size, step.stride, befores, 1, ceil_mode)
        else:
            x = functional.avg_pool3d(x, step.size, step.stride, befores, ceil_mode, False)
        return x if step.channels_first else x.permute(0, 2, 3, 4, 1)

    def own_pool(self) -> Way:
        return self.pool

    def patch_windows(self, step: Patches, x: Tensor) -> Tensor:
        x = self.pad(x, ((0, 0), *step.pads(x.shape[1:4]), (0, 0)))
        for axis, (size, stride) in enumerate(zip(step.size, step.stride), 1):
            x = x.unfold(axis, size, stride)
        return x.movedim(4, 7).flatten(4)

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], Tensor]:
        traced, tensors = self.trace(way, inputs)
        self.xp.compiler.reset()
        return partial(
            self.xp.compile(traced, dynamic=False) if self.compiles else traced, *tensors
        )

    def trace(self, way: Way, inputs: Sequence[Array]) -> tuple[Any, tuple[Tensor, ...]]:
        """This leaves the work on shapes and constants out of the timed call."""
        from torch.fx.experimental.proxy_tensor import make_fx

        def run(*tensors: Tensor) -> tuple[Tensor, ...]:
            source = tensors[0].untyped_storage()
            results = (y.contiguous() for y in self.as_tuple(way(*tensors)))
            return tuple(y.clone() if y.untyped_storage() is source else y for y in results)

        tensors = tuple(map(self.constant, inputs))
        tracer = make_fx(run, tracing_mode=self.tracing_mode, _allow_non_fake_inputs=True)
        return tracer(*tensors), tensors

    def to_numpy(self, y: Tensor) -> Array:
        return np.asarray(y.cpu())


class Xla(Peer):
    differentiates, updates_in_place = True, False

    def __init__(self, waits: bool = True) -> None:
        import jax

        self.jax, self.xp, self.waits = jax, jax.numpy, waits

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        words = x.view(step.dtype)
        return words if step.little_endian else swap_bytes(words)

    def pool(self, step: Pool, x: Tensor) -> Tensor:
        pads = step.whole(step.pads(step.volume(x.shape)), (0, 0))
        window = step.whole(step.size, 1), step.whole(step.stride, 1), pads
        if step.maximum:
            return self.jax.lax.reduce_window(x, -math.inf, self.jax.lax.max, *window)
        return self.jax.lax.reduce_window(x, 0.0, self.jax.lax.add, *window) / step.counts(x.shape)

    def vjp(self, way: Way, inputs: Sequence[Tensor], cotangent: Tensor) -> tuple[Tensor, ...]:
        result, pull_back = self.jax.vjp(way, *inputs)
        return result, *pull_back(cotangent)

    def convolve(self, x: Tensor, kernel: Array) -> Tensor:
        return self.jax.lax.conv_general_dilated(
            x,
            np.tile(kernel[..., None, None], x.shape[4]),
            (1, 1, 1),
            "VALID",
            dimension_numbers=("NDHWC", "DHWIO", "NDHWC"),
            feature_group_count=x.shape[4],
        )

    def own_pool(self) -> Way:
        return self.pool

    def patch_windows(self, step: Patches, x: Tensor) -> Tensor:
        return self.patch_gathers(step, x)

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], Tensor]:
        call = partial(self.jax.jit(way), *map(self.jax.device_put, inputs))
        return (lambda: self.jax.block_until_ready(call())) if self.waits else call


class TensorFlow(Peer):
    differentiates, updates_in_place = True, False

    def __init__(self) -> None:
        import tensorflow

        self.tf = tensorflow

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        return self.tf.cast(x, dtype)

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        return self.tf.io.decode_raw(x, step.dtype, step.little_endian)

    def reshape(self, x: Tensor, shape: Shape) -> Tensor:
        return self.tf.reshape(x, shape)

    def concatenate(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        return self.tf.concat(parts, axis)

    def transpose(self, x: Tensor, order: Shape) -> Tensor:
        return self.tf.transpose(x, order)

    def pad(self, x: Tensor, pads: Any, value: float = 0) -> Tensor:
        return self.tf.pad(x, pads, constant_values=value) if np.any(pads) else x

    def reflect(self, x: Tensor, pads: Any) -> Tensor:
        return self.tf.pad(x, pads, "REFLECT")

    def vjp(self, way: Way, inputs: Sequence[Tensor], cotangent: Tensor) -> tuple[Tensor, ...]:
        with self.tf.GradientTape() as tape:
            tape.watch(inputs)
            result = way(*inputs)
        return result, *tape.gradient(result, inputs, cotangent)

    def maximum(self, x: Tensor, y: Tensor) -> Tensor:
        return self.tf.maximum(x, y)

    def round(self, x: Tensor) -> Tensor:
        return self.tf.round(x)

    def convolve(self, x: Tensor, kernel: Array) -> Tensor:
        mixing = kernel[..., None, None] * np.eye(x.shape[4], dtype=np.float32)
        return self.tf.nn.conv3d(x, mixing, [1] * 5, "VALID")

    def mean(self, x: Tensor, axes: Shape) -> Tensor:
        return self.tf.reduce_mean(x, axes, keepdims=True)

    def sqrt(self, x: Tensor) -> Tensor:
        return self.tf.sqrt(x)

    def clip(self, x: Tensor, limit: float) -> Tensor:
        return self.tf.clip_by_value(x, -limit, limit)

    def window(self, step: Pool | Patches) -> tuple[list[int], list[int], str]:
        return [1, *step.size, 1], [1, *step.stride, 1], "SAME" if step.same else "VALID"

    def pool(self, step: Pool, x: Tensor) -> Tensor:
        if step.maximum:
            return self.tf.nn.max_pool3d(x, *self.window(step))
        # Without oneDNN a window takes 3 µs or more, which adds up to minutes.
        windows = x.shape[0] * math.prod(step.outputs(step.volume(x.shape)))
        if os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0" and windows > 1 << 16:
            raise NotImplementedError("too many windows without oneDNN")
        if not step.channels_first:
            return self.tf.nn.avg_pool3d(x, *self.window(step))
        planes = self.tf.reshape(x, (-1, *x.shape[2:], 1))
        means = self.tf.nn.avg_pool3d(planes, *self.window(step))
        return self.tf.reshape(means, (*x.shape[:2], *means.shape[1:4]))

    def own_pool(self) -> Way:
        return self.pool

    def patch_ways(self, step: Patches, tiles: bool) -> list[Way]:
        return [lambda x: self.tf.extract_volume_patches(x, *self.window(step))]

    def diagonal_ways(self, step: Diagonals) -> list[Way]:
        return [lambda x: self.tf.linalg.diag_part(x, k=(step.low, step.high))]

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], Tensor]:
        concrete, tensors = self.trace(way, case, inputs)
        return partial(concrete, *tensors)

    def trace(self, way: Way, case: Case, inputs: Sequence[Array]) -> tuple[Any, list[Tensor]]:
        def main(*tensors: Tensor) -> Tensor:
            return way(*tensors)

        rows = ([row.tobytes() for row in x] if case.string_words else x for x in inputs)
        tensors = list(map(self.tf.constant, rows))
        return self.tf.function(main, autograph=False).get_concrete_function(*tensors), tensors


class OnnxRuntime(Torch):
    """Runs PyTorch's spellings, exported."""

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        if step.dtype == "float32":
            raise NotImplementedError("ONNX can't reinterpret bytes")
        if step.dtype == "uint8":
            return x
        pairs = self.cast(x.unflatten(1, (-1, 2)), "int32")
        high = int(step.little_endian)
        return self.cast(pairs[..., high] * 256 + pairs[..., 1 - high], step.dtype)

    def patch_windows(self, step: Patches, x: Tensor) -> Tensor:
        return self.patch_gathers(step, x)

    def diagonal_ways(self, step: Diagonals) -> list[Way]:
        return [partial(self.gather_diagonals, step)]

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], Tensor]:
        import onnxruntime

        traced, tensors = self.trace(way, inputs)
        exported = self.xp.onnx.export(traced.eval(), tensors, verbose=False)
        runner = onnxruntime.InferenceSession(exported.model_proto.SerializeToString())
        feeds = {argument.name: x for argument, x in zip(runner.get_inputs(), inputs)}
        return partial(runner.run, None, feeds)

    def to_numpy(self, y: Tensor) -> Array:
        return np.asarray(y)


class Iree(Peer):
    """Compiles Vox's linalg form."""

    def spell(self, case: Case) -> Iterator[Way]:
        yield lambda x: x

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], Tensor]:
        from iree import compiler, runtime

        imports = ["--vox-import-tf"] if '"tf.' in case.source.read_text() else []
        if case.is_gradient:
            imports += ["--vox-infer-shapes", "--vox-differentiate=with-results"]
        command = ["vox-opt", *imports, "--convert-vox-to-linalg", str(case.source)]
        module = compiler.compile_str(
            subprocess.check_output(command),
            target_backends=["llvm-cpu"],
            extra_args=["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3"],
        )
        arrays = split_strings(inputs[0]) if case.string_words else inputs
        # The linalg form has no unsigned types.
        arrays = [x.view(x.dtype.str.replace("u", "i")) for x in arrays]
        device = runtime.get_device("local-task")
        main = runtime.load_vm_flatbuffer(module, driver="local-task")[
            "main_vjp" if case.is_gradient else "main"
        ]
        return partial(main, *(runtime.asdevicearray(device, array) for array in arrays))

    def to_arrays(self, results: Tensor) -> list[Array]:
        return [y.view(like.dtype) for y, like in zip(super().to_arrays(results), self.expected)]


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
