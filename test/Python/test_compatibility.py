"""The package still has the interface that test/Compatibility holds."""

import inspect
import runpy

import pytest
import vox
from helpers import ROOT, python

STORED = ROOT / "test/Compatibility/Inputs/next"
PROMISED = {
    name: value
    for name, value in runpy.run_path(str(STORED / "signatures.py")).items()
    if not name.startswith("_")
}


def check_signature(function, promised):
    """Each promised parameter is as it was, and any other is optional and comes after them."""
    old, new = (list(inspect.signature(f).parameters.values()) for f in (promised, function))
    new = [parameter.replace(annotation=parameter.empty) for parameter in new]
    by_position = [parameter for parameter in old if parameter.kind < parameter.KEYWORD_ONLY]
    assert new[: len(by_position)] == by_position
    assert all(parameter in new for parameter in old)
    assert all(parameter in old or parameter.default is not parameter.empty for parameter in new)


@pytest.mark.parametrize("name", PROMISED)
def test_signature(name):
    assert name in vox.__all__
    found, promised = getattr(vox, name), PROMISED[name]
    if inspect.isclass(promised):
        for method, stub in inspect.getmembers(promised, inspect.isfunction):
            check_signature(getattr(found, method), stub)
    else:
        check_signature(found, promised)


def test_a_program():
    python(f"import runpy; runpy.run_path({str(STORED / 'program.py')!r})")
