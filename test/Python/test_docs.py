"""The `python` blocks of the manual run as written. Those that use a framework run with it."""

import re

import pytest
from helpers import ROOT, python

PAGES = ["README.md", "docs/python.md", "docs/dask.md"]


def run_page(page):
    text = (ROOT / page).read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)
    assert blocks
    lines = "".join(blocks)
    output = python(f"import os\nos.chdir({str(ROOT)!r})\n{lines}")
    assert output.splitlines() == re.findall(r"^print\(.*# (.*)$", lines, re.M)


@pytest.mark.parametrize("page", PAGES)
def test_page(page):
    run_page(page)
