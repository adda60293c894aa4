# RUN: %python %s %{source} "$(llvm-config --includedir)"
# END.
"""Every pass has an example that is true, and a lit test that runs it alone.

A description in a `Passes.td` ends in one or more examples of this form:

    Before:

    ```mlir
    (a whole input for vox-opt)
    ```

    After `--vox-NAME=OPTIONS`:

    ```mlir
    (all that vox-opt prints, without the plain module around it)
    ```

The second block may break lines anywhere and name the values as it likes, but a name such as `%c8`
must be that constant. In it, `...` stands for part of a line, or for any number of lines if it is
alone on one. If the block has no language, it holds the pass's diagnostics in place of IR.

The test of `--vox-NAME` from `lib/FOLDER/Passes.td` is `NAME.mlir`, in or below `test/FOLDER`.
"""

import json
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

SOURCE, MLIR_HEADERS = map(Path, sys.argv[1:])

EXAMPLE = re.compile(
    r"^Before:\n\n```mlir\n(?P<before>.*?)^```\n\n"
    r"After\s`(?P<flag>[^`]*)`:\n\n```(?P<language>mlir|)\n(?P<after>.*?)^```",
    re.M | re.S,
)
TOKEN = re.compile(
    r"(?P<lines>^ *\.\.\.\n)|(?P<part>\.\.\.)|(?P<constant>%c\d+\b)|(?P<name>%\w+)"
    r"|(?P<space>\n| +)|.",
    re.M,
)
# The flags that say how vox-opt reads and prints, and so run no pass.
HARMLESS_FLAG = re.compile(
    r"--(split-input-file|verify-diagnostics|allow-unregistered-dialect|mlir-)"
)


def read_passes(path):
    """The flag and the description of each pass that the file defines itself."""
    command = ["llvm-tblgen", "--dump-json", "-I", MLIR_HEADERS, "-I", SOURCE / "lib", path]
    records = json.loads(subprocess.check_output(command))
    for name in records["!instanceof"]["Pass"]:
        if re.search(rf"^def {name}\b", path.read_text(), re.M):
            yield "--" + records[name]["argument"], textwrap.dedent(records[name]["description"])


def to_pattern(expected):
    """A regular expression in which each name stands for one value, until it is defined again."""
    pattern, groups = "", {}
    for token in TOKEN.finditer(expected):
        match token.lastgroup:
            case "lines":
                pattern += r"^(?:.*\n)*?"
            case "part":
                pattern += r".*?"
            case "constant":
                pattern += token[0] + r"(?:_\d+)?\b"
            case "name":
                is_definition = expected.startswith((" =", ":"), token.end())
                if is_definition or token[0] not in groups:
                    groups[token[0]] = f"value{token.start()}"
                    pattern += rf"(?P<{groups[token[0]]}>%[\w-]++)"
                else:
                    pattern += rf"(?P={groups[token[0]]})(?![\w-])"
            case "space":
                pattern += r"\s*+"
            case _:
                pattern += re.escape(token[0])
    return pattern


def check_example(example):
    command = ["vox-opt", "--mlir-print-local-scope", "--mlir-print-op-on-diagnostic=false"]
    run = subprocess.run(
        [*command, *shlex.split(example["flag"])],
        input=example["before"],
        capture_output=True,
        text=True,
    )
    output = run.stdout if example["language"] else run.stderr
    output = re.sub(r"\Amodule \{\n(.*)^\}", r"\1", output, flags=re.M | re.S)
    output = "".join(line.strip() + "\n" for line in output.splitlines() if line.strip())
    if not re.fullmatch(to_pattern(example["after"]), output, re.M):
        yield f"its example is wrong. It gives:\n{run.stderr}{run.stdout}"


def is_alone(flag, arguments):
    """Whether `flag` is the only pass among the arguments of vox-opt."""
    flags = [word for word in shlex.split(arguments) if word.startswith("--")]
    return [word.split("=")[0] for word in flags if not HARMLESS_FLAG.match(word)] == [flag]


def runs_alone(flag, test):
    script = "\n".join(re.findall(r"RUN:(.*)", test.read_text())).replace("\\\n", "")
    return any(is_alone(flag, run) for run in re.findall(r"^ vox-opt %s([^|\n]*)", script, re.M))


def check_pass(flag, description, tests):
    examples = list(EXAMPLE.finditer(description))
    if not examples:
        yield "its description has no example"
    if description.count("```mlir") > sum(example[0].count("```mlir") for example in examples):
        yield "its description has IR that is part of no example, and so isn't checked"
    for example in examples:
        if is_alone(flag, example["flag"]):
            yield from check_example(example)
        else:
            yield f"its example runs {example['flag']}"
    name = flag.removeprefix("--vox-") + ".mlir"
    if not any(runs_alone(flag, test) for test in tests.rglob(name)):
        yield f"no {name} in {tests} runs it alone"


flags, problems = set(), []
for root in (SOURCE / "include/vox", SOURCE / "lib"):
    for path in sorted(root.rglob("Passes.td")):
        tests = SOURCE / "test" / path.parent.relative_to(root)
        for flag, description in read_passes(path):
            flags.add(flag)
            problems += [f"{flag}: {problem}" for problem in check_pass(flag, description, tests)]

usage = subprocess.check_output(["vox-opt", "--list-passes"], text=True)
for flag in set(re.findall(r"--vox-[\w-]+", usage)) - flags:
    problems.append(f"{flag}: it is in no Passes.td")
if problems:
    sys.exit("\n".join(problems))
