"""What a built bundle holds, and where. It needs no package, so a missing driver is told first."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EMULATOR = next(ROOT.glob("*Emulator.so"), None)
IS_EMULATED = EMULATOR is not None
DRIVER = str(EMULATOR or "libcuda.so.1")
WHEEL = next(ROOT.glob("*.whl"), None)


def holds(name: str) -> bool:
    return (ROOT / f"{name}.so.xz").exists()


def read_source(name: str) -> str:
    return (ROOT / f"{name}.mlir").read_text()
