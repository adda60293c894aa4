import os

import pytest

# Whether TensorFlow uses oneDNN depends on the processor, and changes how it breaks ties.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test reads or writes the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOX_CACHE_DIR", str(tmp_path_factory.mktemp("cache") / "vox"))
        yield


@pytest.fixture
def compilations(monkeypatch):
    """A list that grows by one with each program that is compiled, or read from the cache."""
    from vox import _native

    seen, compile = [], _native.compile
    monkeypatch.setattr(_native, "compile", lambda *args: seen.append(args) or compile(*args))
    return seen
