"""Programs that are hard to compile, each at one length and at ten times that length."""

import resource
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

ROUNDS = 3


class Function:
    """Builds @main, whose arguments and result all have one type."""

    def __init__(self, tensor: str, *arguments: str) -> None:
        self.tensor, self.arguments = tensor, arguments
        self.lines: list[str] = []

    def add(self, text: str) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def tf(self, op: str, *operands: str, attributes: str = "") -> str:
        types = ", ".join(self.tensor for _ in operands)
        signature = f"({types}) -> {self.tensor}"
        return self.add(f'"tf.{op}"({", ".join(operands)}) {{{attributes}}} : {signature}')

    def finish(self, result: str) -> str:
        arguments = ", ".join(f"{name}: {self.tensor}" for name in self.arguments)
        head = f"func.func @main({arguments}) -> {self.tensor} {{"
        return "\n".join([head, *self.lines, f"  return {result} : {self.tensor}", "}\n"])


def dynamic_broadcasts(scale: int) -> str:
    """12 TensorFlow ops, any of which may turn out to broadcast."""
    f, x = Function("tensor<?x?x?xf32>", "%x", "%y"), "%x"
    for _ in range(4 * scale):
        x = f.tf("Maximum", f.tf("Mul", x, "%y"), f.tf("Sub", "%y", x))
    return f.finish(x)


def dynamic_chain(scale: int) -> str:
    """200 elementwise ops on five dynamic sizes."""
    f, x = Function("tensor<?x?x?x?x?xf32>", "%x"), "%x"
    for op in ["addf", "mulf"] * 100 * scale:
        x = f.add(f"arith.{op} {x}, %x : {f.tensor}")
    return f.finish(x)


def dynamic_ncc(scale: int) -> str:
    """The local correlation of two volumes of any size, in TensorFlow's ops."""
    f, x, y = Function("tensor<?x?x?x?x1xf32>", "%x", "%y"), "%x", "%y"

    def mean(value: str) -> str:
        window = 'ksize = [1, 9, 9, 9, 1], strides = [1, 1, 1, 1, 1], padding = "SAME"'
        return f.tf("AvgPool3D", value, attributes=window)

    for _ in range(scale):
        means = {x: mean(x), y: mean(y)}
        xx, xy, yy = (
            f.tf("Sub", mean(f.tf("Mul", a, b)), f.tf("Mul", means[a], means[b]))
            for a, b in ((x, x), (x, y), (y, y))
        )
        x, y = y, f.tf("RealDiv", f.tf("Mul", xy, xy), f.tf("Mul", xx, yy))
    return f.finish(y)


def inserts(scale: int) -> str:
    """100 updates of one row from another."""
    f, x, row = Function("tensor<40x64xf32>", "%x"), "%x", "tensor<64xf32>"
    for i in range(100 * scale):
        source, target = (f"[{j % 40}, 0] [1, 64] [1, 1]" for j in (i + 1, i))
        part = f.add(f"tensor.extract_slice {x}{source} : {f.tensor} to {row}")
        part = f.add(f"arith.negf {part} : {row}")
        x = f.add(f"tensor.insert_slice {part} into {x}{target} : {row} into {f.tensor}")
    return f.finish(x)


def rolls(scale: int) -> str:
    """16 rotations of each row."""
    f, x = Function("tensor<40x64xf32>", "%x"), "%x"
    maps = "affine_map<(i, j) -> (i, (j + 3) mod 64)>, affine_map<(i, j) -> (i, j)>"
    for _ in range(16 * scale):
        x = f.add(
            f'linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}'
            f" ins({x} : {f.tensor}) outs(%x : {f.tensor}) {{ ^bb0(%in: f32, %out: f32):"
            f" %negated = arith.negf %in : f32 linalg.yield %negated : f32 }} -> {f.tensor}"
        )
    return f.finish(x)


def shuffles(scale: int) -> str:
    """12 shuffles of 24 channels, in groups of changing size."""
    f, x = Function("tensor<2x4x4x24xf32>", "%x"), "%x"
    channels = "[[0], [1], [2], [3, 4]]"
    for groups in (3, 2, 4) * 4 * scale:
        size = 24 // groups
        split, turned = (f"tensor<2x4x4x{a}x{b}xf32>" for a, b in ((groups, size), (size, groups)))
        x = f.add(
            f"tensor.expand_shape {x} {channels} output_shape [2, 4, 4, {groups}, {size}]"
            f" : {f.tensor} into {split}"
        )
        empty = f.add(f"tensor.empty() : {turned}")
        x = f.add(
            f"linalg.transpose ins({x} : {split}) outs({empty} : {turned})"
            " permutation = [0, 1, 2, 4, 3]"
        )
        x = f.add(f"tensor.collapse_shape {x} {channels} : {turned} into {f.tensor}")
    return f.finish(x)


PROGRAMS: dict[str, Callable[[int], str]] = {
    f"compile_{make.__name__}": make
    for make in (dynamic_broadcasts, dynamic_chain, dynamic_ncc, inserts, rolls, shuffles)
}


def time_compiling(text: str, folder: Path) -> float:
    """Seconds of processor time."""
    command = ["vox-compile", "-", "--emit=obj", "-o", str(folder / "compiled.o")]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=text, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(names: list[str], folder: Path) -> Iterator[str]:
    """The lines of a table."""
    yield "| Program | Seconds | With ten times the ops | Ratio |"
    yield "| --- | --: | --: | --: |"
    for name in names:
        rounds = [
            [time_compiling(PROGRAMS[name](scale), folder) for scale in (1, 10)]
            for _ in range(ROUNDS)
        ]
        short, long = (sorted(times)[ROUNDS // 2] for times in zip(*rounds))
        yield f"| `{name}` | {short:.2f} | {long:.2f} | {long / short:.1f}x |"
