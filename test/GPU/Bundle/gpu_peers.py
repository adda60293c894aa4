"""The benchmark's peers, with their arrays and constants on the GPU, and calls that don't wait."""

import contextlib
import gc
import os
from collections.abc import Callable

from peers import Torch, Xla
from spelling import Tensor
from steps import Array


class GpuTorch(Torch):
    # Real tracing keeps every intermediate, which at these sizes would fill the card.
    tracing_mode = "fake"

    def __init__(self, device: str, compiles: bool = False) -> None:
        from torch._inductor import config

        super().__init__(compiles, device)
        if device == "cuda" and not self.xp.cuda.is_available():
            raise RuntimeError("PyTorch can't use the GPU")
        # What is tuned while other processes use the GPU must not be kept.
        config.autotune_local_cache = False

    def constant(self, array: Array) -> Tensor:
        """Hidden from the trace, which would upload it again in each call."""
        from torch.utils._python_dispatch import _disable_current_modes

        with _disable_current_modes():
            return super().constant(array)

    def wait(self, results: Tensor) -> None:
        if self.device == "cuda":
            self.xp.cuda.synchronize()

    def release_memory(self) -> None:
        gc.collect()
        self.xp.cuda.empty_cache()

    def is_on_device(self, y: Tensor) -> bool:
        return y.device.type == self.device

    def forbid_uploads(self) -> contextlib.AbstractContextManager[None]:
        """An upload from pageable memory waits for the GPU, which PyTorch can make an error."""
        stack = contextlib.ExitStack()
        if self.device == "cuda":
            self.xp.cuda.set_sync_debug_mode("error")
            stack.callback(self.xp.cuda.set_sync_debug_mode, "default")
        return stack


class GpuXla(Xla):
    def __init__(self, device: str) -> None:
        # It shares the GPU with Vox's process.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        if device == "cpu":
            os.environ["JAX_PLATFORMS"] = "cpu"
        super().__init__(waits=False)
        self.platform = "gpu" if device == "cuda" else device
        if (backend := self.jax.default_backend()) != self.platform:
            raise RuntimeError(f"JAX runs on the {backend}, not on the {self.platform}")

    def wait(self, results: Tensor) -> None:
        self.jax.block_until_ready(results)

    def release_memory(self) -> None:
        """Only to its own allocator."""
        gc.collect()

    def is_on_device(self, y: Tensor) -> bool:
        return {device.platform for device in y.devices()} == {self.platform}

    def forbid_uploads(self) -> contextlib.AbstractContextManager[None]:
        return self.jax.transfer_guard_host_to_device("disallow_explicit")


GpuPeer = GpuTorch | GpuXla
# In the order that they are timed, which leaves the slowest to compile until last.
PEERS: dict[str, Callable[[str], GpuPeer]] = {
    "pytorch": GpuTorch,
    "xla": GpuXla,
    "torch.compile": lambda device: GpuTorch(device, compiles=True),
}
