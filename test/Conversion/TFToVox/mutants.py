# RUN: %python %s 0 150
"""Damages exports and vox programs at random. Each must compile or get a diagnostic."""

import os
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from exports import EXPORTS
from generator import Program
from library import TARGETS

TEXTS = [path.read_text() for path in EXPORTS]
NUMBERS = [
    "0",
    "1",
    "-1",
    "2",
    "-2",
    "3",
    "5",
    "31",
    "64",
    "-7",
    "2147483647",
    "-2147483648",
    "9223372036854775807",
]
TYPES = [
    "i1",
    "i8",
    "ui8",
    "i32",
    "i64",
    "f16",
    "bf16",
    "f32",
    "f64",
    "complex<f32>",
    "index",
    "i7",
    "!tf_type.string",
]
VALUES = [
    "[]",
    '"x"',
    "1.5",
    "true",
    "unit",
    "[1, [2]]",
    "@main",
    "3 : i128",
    "dense<1> : tensor<i8>",
]
NAMES = sorted({name for text in TEXTS for name in re.findall(r'"tf\.\w+"', text)})
# What to find, and what may take its place.
MUTATIONS = [
    (r"(?<=[\[< ])-?\d+(?=[,\]> ])", NUMBERS),
    (r"(?<=[\[< ])-?\d+(?=[,\]> ])", NUMBERS),
    (r'"tf\.\w+"', NAMES),
    (r'"tf\.\w+"', NAMES),
    (r"\w+(?= = [^\"a-z]| = true| = false| = dense| = \"[A-Z])", ["other"]),
    (r'(?<== )(\[[^][]*\]|"\w+"|true|false|\d+ : i64)', VALUES),
    (r"(?<=\()%\w+(?=[,)])", ["%arg0", "%0", "%cst"]),
    (r"VALID|SAME|EXPLICIT", ["VALID", "SAME", "EXPLICIT"]),
]


def mutate(seed):
    choose = random.Random(seed).choice
    text = choose(TEXTS) if seed % 4 else Program(seed).text
    for _ in range(choose([1, 1, 2])):
        if choose(range(5)) == 0:
            # A type is changed everywhere, so that the text still parses.
            old = choose(re.findall(r"tensor<[^<>]*>", text) or ["tensor<f32>"])
            sizes, element = re.fullmatch(r"tensor<((?:[\d?*]+x)*)(.*)>", old).groups()
            other_sizes = choose(["", "*x", "0x", "?x", "1x" + sizes.strip("*x"), "2x?x"])
            new = choose([sizes + choose(TYPES), other_sizes + element])
            text = text.replace(old, f"tensor<{new}>")
            continue
        pattern, choices = choose(MUTATIONS)
        if places := list(re.finditer(pattern, text)):
            place = choose(places)
            text = text[: place.start()] + choose(choices) + text[place.end() :]
    return text


def try_mutant(seed):
    command = ["vox-compile", "-", "--emit=llvm", "-o", os.devnull, f"--target={TARGETS[seed % 3]}"]
    run = subprocess.run(command, input=mutate(seed), capture_output=True, text=True, timeout=60)
    if run.returncode == 0:
        return "compiled"
    if run.returncode == 1 and "error: " in run.stderr and "Sanitizer" not in run.stderr:
        return "refused"
    print(f"seed {seed} exits with {run.returncode}: {run.stderr[:3000]}\n{mutate(seed)}")
    return "crashed"


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = Counter(pool.map(try_mutant, range(*map(int, sys.argv[1:]))))
    print(dict(outcomes))
    # Mutants that are all refused never reach the code generator, and the reverse.
    is_mixed = min(outcomes["compiled"], outcomes["refused"]) >= outcomes.total() / 10
    sys.exit(outcomes["crashed"] > 0 or not is_mixed)
