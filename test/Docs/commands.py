# RUN: %python %s %{build} %if sanitizers %{ --skip=plugin %} %if !iree-compile %{ --skip=iree %}
"""Runs the commands of the README and the manual, and checks what the pages say that they print.

The opening line of a code block says what is done with it:

    ```sh           It runs, in one shell with the page's other such blocks.
    ```sh TAG       The same, unless --skip=TAG says that this machine or build can't run it.
    ```text         The `sh` block before it prints each of these lines. "..." stands for any text.
    ```mlir output  That block prints exactly this, in any language. --update rewrites it.
    ```console      It installs, builds or takes long, so it is left to other tests.
"""

import argparse
import difflib
import re
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(?P<language>\w*) ?(?P<tag>\w*)\n(?P<body>.*?)^```", re.M | re.S)


def run(page, scripts, build):
    """Returns what each script prints. They see docs/ and build/, as in the root of a clone."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "docs").symlink_to(SOURCE / "docs")
        Path(folder, "build").symlink_to(build.resolve())
        script = "exec 2>&1\n" + "printf '\\0'\n".join(scripts)
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0, f"a command of {page.name} fails:\n{done.stdout}"
    return done.stdout.split("\0")


def follow(page, build, skipped):
    """Runs the page's commands, and returns its text with what they print in each output block."""
    text = page.read_text()
    scripts = [b for b in BLOCK.finditer(text) if b["language"] == "sh" and b["tag"] not in skipped]
    outputs = run(page, [block["body"] for block in scripts], build)
    outputs = {block.start(): output for block, output in zip(scripts, outputs)}
    printed = ""

    def visit(block):
        nonlocal printed
        if block["language"] == "sh":
            printed = outputs.get(block.start())
        elif printed is not None and block["tag"] == "output":
            return f"```{block['language']} output\n{printed.rstrip()}\n```"
        elif printed is not None and block["language"] == "text":
            for line in block["body"].splitlines():
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert re.search(pattern, printed), f"{page.name} has {line!r}, but got:\n{printed}"
        return block[0]

    return BLOCK.sub(visit, text)


parser = argparse.ArgumentParser()
parser.add_argument("build", type=Path)
parser.add_argument("--skip", action="append", default=[], metavar="TAG")
parser.add_argument("--update", action="store_true")
options = parser.parse_args()

for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
    old = page.read_text()
    if not options.update:
        new = follow(page, options.build, options.skip)
        changes = "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True)))
        assert not changes, f"{page.name} is stale; run ./dev format\n{changes}"
    elif any(block["tag"] == "output" for block in BLOCK.finditer(old)):
        page.write_text(follow(page, options.build, options.skip))
