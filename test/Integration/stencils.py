# RUN: %python %s --seeds 0 24
"""Graphs of windows, shifts and reductions, on volumes large enough for tiles and rings.

Each runs with the schedule that Vox chooses, and with that one's sizes changed at random. So do
the gradients of those that have no ties to break.
"""

import argparse
import random
import re
import subprocess
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from library import Library, VoxError, compare

TOLERANCE = 2e-5


def pool(x, sizes, strides, is_same):
    counts = np.ones((1, *x.shape[1:4], 1))
    for axis, (k, s) in enumerate(zip(sizes, strides), 1):
        n = x.shape[axis]
        outputs = -(-n // s) if is_same else (n - k) // s + 1
        total = max((outputs - 1) * s + k - n, 0)
        pads = [(total // 2, total - total // 2) if a == axis else (0, 0) for a in range(5)]
        x, counts = (
            sum(np.pad(v, pads).take(np.arange(outputs) * s + tap, axis) for tap in range(k))
            for v in (x, counts)
        )
    return x / counts


class Graph:
    """TensorFlow's ops, since they leave the types to inference."""

    def __init__(self, seed):
        self.random, self.lines = random.Random(seed), []
        shape = [self.random.choice(sizes) for sizes in ((1, 1, 2), *[(1, 5, 18, 33, 40)] * 2)]
        shape += [self.random.choice(sizes) for sizes in ((1, 7, 32, 70, 131), (1, 1, 2, 3, 20))]
        while np.prod(shape) > 400_000:
            shape[1] = shape[1] // 2 + 1
        dynamic = self.random.choice((0, 0, 0.5, 1))
        sizes = ("?" if self.random.random() < dynamic else str(n) for n in shape)
        self.types = dict.fromkeys(("%x", "%y"), f"tensor<{'x'.join(sizes)}xf32>")
        self.arguments = list(np.random.default_rng(seed).random((2, *shape), np.float32))
        self.values = {name: x.astype(np.float64) for name, x in zip(self.types, self.arguments)}
        ways = [self.pool] * 4 + [self.combine] * 3 + [self.difference, self.reverse, self.centre]
        for _ in range(self.random.randint(2, 7)):
            self.random.choice(ways)(self.pick(list(self.values)))
        results = {list(self.values)[-1], *self.random.choices(list(self.values)[2:], k=seed % 3)}
        self.results = [
            self.reduce(r) if self.random.random() < 0.3 else r for r in sorted(results)
        ]

    def pick(self, names):
        return self.random.choices(names, [2**i for i in range(len(names))])[0]

    def add(self, op, operands, value, attributes=""):
        name = f"%{len(self.lines)}"
        self.types[name], self.values[name] = "tensor<?x?x?x?x?xf32>", value
        types = ", ".join(self.types[operand] for operand in operands)
        head = f'{name} = "tf.{op}"({", ".join(operands)}) {{{attributes}}}'
        self.lines.append(f"{head} : ({types}) -> {self.types[name]}")
        return name

    def constant(self, numbers):
        name = f"%{len(self.lines)}"
        self.types[name] = f"tensor<{len(numbers)}xi32>"
        value = f"dense<{list(numbers)}> : {self.types[name]}"
        self.lines.append(f'{name} = "tf.Const"() {{value = {value}}} : () -> {self.types[name]}')
        return name

    def pool(self, x):
        shape, is_same = self.values[x].shape[1:4], self.random.random() < 0.7
        sizes = [self.random.choice((1, 2, 3, 3, 5, 9, 12, 14, 37)) for _ in shape]
        sizes = sizes if is_same else list(map(min, sizes, shape))
        strides = [self.random.choice((1, 1, 1, 1, 2, 3)) for _ in shape]
        strides = strides if self.random.random() < 0.4 else [1, 1, 1]
        window = f"ksize = {[1, *sizes, 1]}, strides = {[1, *strides, 1]}"
        window += f', padding = "{"SAME" if is_same else "VALID"}"'
        return self.add("AvgPool3D", [x], pool(self.values[x], sizes, strides, is_same), window)

    def combine(self, x):
        y = self.pick([k for k, v in self.values.items() if v.shape == self.values[x].shape])
        op, apply = self.random.choice((("Mul", np.multiply), ("Maximum", np.maximum)))
        return self.add(op, [x, y], apply(self.values[x], self.values[y]))

    def difference(self, x):
        value = self.values[x]
        shifts = [self.random.randint(0, min(2, n - 1)) for n in value.shape]
        sizes = [n - shift for n, shift in zip(value.shape, shifts)]
        a, b = (
            self.add(
                "Slice",
                [x, self.constant(begins), self.constant(sizes)],
                value[tuple(slice(i, i + n) for i, n in zip(begins, sizes))],
            )
            for begins in (shifts, [0] * 5)
        )
        return self.add("Sub", [a, b], self.values[a] - self.values[b])

    def choose_axes(self):
        return tuple(self.random.sample(range(5), self.random.randint(1, 4)))

    def reverse(self, x):
        axes = self.choose_axes()
        return self.add("ReverseV2", [x, self.constant(axes)], np.flip(self.values[x], axes))

    def reduce(self, x):
        axes = self.choose_axes()
        op, apply = self.random.choice((("Mean", np.mean), ("Max", np.max)))
        value = apply(self.values[x], axes, keepdims=True)
        return self.add(op, [x, self.constant(axes)], value, "keep_dims = true")

    def centre(self, x):
        middle = self.reduce(x)
        return self.add("Sub", [x, middle], self.values[x] - self.values[middle])

    def get_text(self):
        types = ", ".join(self.types[result] for result in self.results)
        head = f"func.func @main(%x: {self.types['%x']}, %y: {self.types['%y']}) -> ({types}) {{"
        return "\n".join([head, *self.lines, f"return {', '.join(self.results)} : {types}", "}"])


def check(library, function, arguments, expected, threads):
    first = library.run(arguments, expected, threads=1, function=function)
    for got, wanted in zip(first, expected):
        compare(got, wanted, TOLERANCE)
    for got, wanted in zip(library.run(arguments, expected, threads, False, function), first):
        compare(got, wanted)


def change_sizes(sweep, choose):
    """Other tiles and steps along the dimensions that a sweep cuts, and threads for them all."""

    def replace(match):
        order, tile, step = ([int(n) for n in group.split(",")] for group in match.groups())
        has_steps = False
        for dim in order:
            if tile[dim] or step[dim]:
                step[dim] = choose((0, 1, 1, 2, 5))
                is_shared = step[dim] and not has_steps
                tile[dim] = 0 if is_shared else choose((1, 3, 8, 19))
                has_steps |= bool(step[dim])
        return f"order = {order}, tile = {tile}, step = {step}"

    sweep = re.sub(r"order = \[(.*?)\], tile = \[(.*?)\], step = \[(.*?)\]", replace, sweep)
    sweep = re.sub(r"store = (ring|step)", lambda _: f"store = {choose(('ring', 'step'))}", sweep)
    sweep = re.sub(r"jam = \d+", lambda _: f"jam = {choose((0, 2, 3, 5))}", sweep)
    sweep = re.sub(r"fill = \[.*?\], ", "", sweep)
    sweep = re.sub(r"claim = \d+, ", lambda claim: choose((claim[0], "")), sweep)
    return re.sub(r"(grain|stream) = \d+", r"\1 = 1", sweep)


def check_schedules(text, function, arguments, expected, choose):
    only = f"--function={function}"
    library = Library(text, only, "--mlir-print-ir-after=vox-choose-cpu-schedule")
    check(library, function, arguments, expected, 7)
    entry = library.remarks.split(f"@{function}.run(")[1].split("func.func")[0]
    schedules = re.findall(r"} schedule (.*)", entry)
    changed = ", ".join(change_sizes(sweeps, choose) for sweeps in schedules)
    attributes = f"attributes {{vox_kernel.schedules = [{changed}]}}"
    text = re.sub(rf"(@{function}\(.*) {{\n", rf"\1 {attributes} {{\n", text)
    check(Library(text, only), function, arguments, expected, 3)


def check_seed(seed):
    graph, stage = Graph(seed), "results"
    arguments, choose = graph.arguments, graph.random.choice
    expected = [graph.values[result].astype(np.float32) for result in graph.results]
    try:
        text = subprocess.check_output(
            ["vox-opt", "--vox-import-tf"], input=graph.get_text(), text=True
        )
        check_schedules(text, "main", arguments, expected, choose)

        stage = "emulated"
        if seed % 4 == 0 and arguments[0].size < 50_000:
            check(Library(text, "--target=cuda-emulated"), "main", arguments, expected, 0)

        stage = "gradients"
        if "Max" not in graph.get_text():
            command = ["vox-opt", "--vox-differentiate=with-results"]
            text = subprocess.check_output(command, input=text, text=True)
            arguments, like = arguments + expected, expected + arguments
            expected = Library(text, "--target=reference").run(arguments, like, function="main_vjp")
            check_schedules(text, "main_vjp", arguments, expected, choose)
    except (AssertionError, VoxError):
        print(f"seed {seed}, {stage}: {traceback.format_exc(-1)[:1500]}", flush=True)
        return False
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "END"))
    with ProcessPoolExecutor() as processes:
        outcomes = list(processes.map(check_seed, range(*parser.parse_args().seeds)))
    print(f"{sum(outcomes)} of {len(outcomes)} graphs agree")
    sys.exit(not all(outcomes))
