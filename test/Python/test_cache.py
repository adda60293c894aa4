"""Compiled code on disk. A hit leaves the file in place, and a miss replaces it."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import vox
from helpers import python, same

X = np.arange(4, dtype=np.float32)
SCRIPT = "import numpy, vox; print(vox.avg_pool3d(numpy.ones((2, 2, 2)), 2).item())"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VOX_CACHE_DIR", str(tmp_path / "vox"))
    return tmp_path / "vox"


def scale(factor=2):
    same(vox.jit(lambda x: x * factor)(X), X * factor)


def identify(folder):
    return {path.name: path.stat().st_ino for path in folder.iterdir()}


def test_the_default_folder_is_private_and_serves_the_next_process(tmp_path, monkeypatch):
    monkeypatch.delenv("VOX_CACHE_DIR")
    python(f"import os; os.umask(0); {SCRIPT}", XDG_CACHE_HOME=tmp_path)
    folder = tmp_path / "vox"
    assert [stat.S_IMODE(p.stat().st_mode) for p in (folder, *folder.iterdir())] == [0o700, 0o600]
    before = identify(folder)
    assert python(SCRIPT, XDG_CACHE_HOME=tmp_path) == "1.0\n"
    assert identify(folder) == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:300] + b"\xcc" * 99 + data[399:]],
)
def test_a_damaged_file_is_replaced(folder, damage):
    scale()
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    scale()
    assert path.read_bytes() == whole


def test_the_file_of_another_program_is_not_run(folder):
    scale(2), scale(3)
    first, second = folder.iterdir()
    first.write_bytes(second.read_bytes())
    scale(2), scale(3)
    assert first.read_bytes() != second.read_bytes()


def test_what_others_may_write_to_is_not_used(folder):
    scale()
    (path,) = folder.iterdir()
    path.chmod(0o666)
    scale()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    folder.chmod(0o777)
    os.utime(path, (0, 0))
    scale(2), scale(3)
    assert [entry.stat().st_mtime for entry in folder.iterdir()] == [0]


def test_a_folder_that_cannot_be_made(folder, capfd):
    folder.write_text("a file")
    scale()
    assert folder.read_text() == "a file" and capfd.readouterr() == ("", "")


def test_the_oldest_files_go_and_those_of_others_stay(folder, monkeypatch):
    monkeypatch.setenv("VOX_CACHE_MB", "1")
    folder.mkdir(0o700)
    old, newer, foreign = folder / f"{'a' * 64}.vox", folder / f"{'b' * 64}.vox", folder / "a.vox"
    for age, path in enumerate((foreign, old, newer)):
        path.write_bytes(bytes(600_000))
        os.utime(path, (age, age))
    scale()
    assert (old.exists(), newer.exists(), foreign.exists()) == (False, True, True)


def test_a_limit_of_zero_turns_it_off(folder, monkeypatch):
    monkeypatch.setenv("VOX_CACHE_MB", "0")
    scale()
    assert not folder.exists()


def test_processes_at_once(folder):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(python, [SCRIPT] * 4)) == {"1.0\n"}
    assert len(identify(folder)) == 1
