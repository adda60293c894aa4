# RUN: %python %s %{source} %{build}
"""Runs the `sh` blocks of each page in order, and looks for the `text` blocks in their output.

A `console` block installs or builds something, and other tests cover it.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

source, build = map(Path, sys.argv[1:])
for page in [source / "README.md", *sorted(source.glob("docs/*.md"))]:
    text = page.read_text()
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), f"{page.name} links to {link}"
    blocks = re.findall(r"^```(sh|text)\n(.*?)^```", text, re.M | re.S)
    with tempfile.TemporaryDirectory() as folder:
        os.symlink(source / "docs", f"{folder}/docs")
        os.symlink(build, f"{folder}/build")
        script = "".join(body for kind, body in blocks if kind == "sh")
        command = ["bash", "-e", "-o", "pipefail", "-c", f"exec 2>&1\n{script}"]
        run = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    assert run.returncode == 0, f"{page.name}:\n{run.stdout}"
    for line in "".join(body for kind, body in blocks if kind == "text").splitlines():
        for piece in line.split("..."):
            assert piece in run.stdout, f"{page.name} promises {line!r}, but gives:\n{run.stdout}"
