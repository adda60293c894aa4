# RUN: %python %s %{build}
"""The three references in docs/ are what the sources give today. --update rewrites them."""

import argparse
import ast
import difflib
import re
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PACKAGE = SOURCE / "python/vox"

PASSES_HEADER = """<!-- ./dev format generates this page from the Passes.td files. -->

# The passes

`vox-opt` runs each of these by itself, which serves for tests and for debugging. Most expect the IR
that earlier passes leave. To compile a program, use [a pipeline](embedding.md#the-pipelines).
[Architecture](architecture.md) shows the order of the main passes, and defines the terms.
"""

PYTHON_HEADER = """<!-- ./dev format generates this page from the docstrings in python/vox. -->

# The Python API

These are all the public names of the package `vox`. [Call it from Python](python.md) is the guide,
and [the reference of the ops](ops.md) defines what each op computes.
"""


def describe_passes():
    """One section for each Passes.td that defines passes, under the title in its first line."""
    tablegen = Path(shutil.which("mlir-tblgen")).resolve()
    folders = [SOURCE / "include", SOURCE / "lib", tablegen.parents[1] / "include"]
    command = [tablegen, "-gen-pass-doc", *[f"-I{folder}" for folder in folders]]
    contents, sections = ["| Folder | Its passes |", "|---|---|"], []
    for path in sorted([*SOURCE.glob("include/**/Passes.td"), *SOURCE.glob("lib/**/Passes.td")]):
        source = path.read_text()
        if not re.search(r"^def ", source, re.M):
            continue
        title = re.match(r"//===- Passes.td - (.*?) -*===//", source)[1]
        folder = path.parent.relative_to(SOURCE)
        text = subprocess.check_output([*command, path], text=True)
        text = re.sub(r"\A<!--.*\n", "", text).strip()
        names = re.findall(r"^### `-(.*)`", text, re.M)
        contents.append(f"| `{folder}` | {', '.join(f'[{x}](#-{x})' for x in names)} |")
        sections.append(f"## {title}\n\nThese are in `{folder}`.\n\n{text}\n")
    return "\n".join([PASSES_HEADER, *contents, "", *sections])


def find_definition(tree, name):
    """The last, since a function's overloads come before it."""
    kinds = ast.FunctionDef | ast.ClassDef
    return [node for node in tree.body if isinstance(node, kinds) and node.name == name][-1]


def describe_definition(node, prefix, level):
    text = f"{'#' * level} `{prefix}{node.name}`\n\n"
    if isinstance(node, ast.FunctionDef):
        # Most are `Any`, since an array may be any library's. The docstring says more.
        for parameter in ast.walk(node.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        parameters = ast.unparse(node.args).removeprefix("self, /, ").replace("'", '"')
        text += f"```py\n{node.name}({parameters})\n```\n\n"
    text += f"{ast.get_docstring(node)}\n"
    for method in node.body if isinstance(node, ast.ClassDef) else []:
        is_public = isinstance(method, ast.FunctionDef) and not re.match("_[a-z]", method.name)
        if is_public and ast.get_docstring(method):
            text += "\n" + describe_definition(method, f"{node.name}.", level + 1)
    return text


def describe_python():
    """Reads the package without importing it, so that this needs no wheel."""
    body = ast.parse((PACKAGE / "__init__.py").read_text()).body
    (public,) = (
        ast.literal_eval(node.value)
        for node in body
        if isinstance(node, ast.Assign) and node.targets[0].id == "__all__"
    )
    modules = {
        alias.name: node.module
        for node in body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    sections = [", ".join(f"[{name}](#vox{name.lower()})" for name in public) + "\n"]
    for name in public:
        tree = ast.parse((PACKAGE / f"{modules[name]}.py").read_text())
        sections.append(describe_definition(find_definition(tree, name), "vox.", 2))
    return "\n".join([PYTHON_HEADER, *sections])


parser = argparse.ArgumentParser()
parser.add_argument("build", type=Path)
parser.add_argument("--update", action="store_true")
options = parser.parse_args()

for name, new in {
    "ops.md": (options.build / "include/vox/Dialect/Vox/IR/VoxOps.md").read_text(),
    "passes.md": describe_passes(),
    "python-api.md": describe_python(),
}.items():
    page = SOURCE / "docs" / name
    if options.update:
        page.write_text(new)
    changes = "".join(difflib.unified_diff(page.read_text().splitlines(True), new.splitlines(True)))
    assert not changes, f"{name} is stale; run ./dev format\n{changes}"
