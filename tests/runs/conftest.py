import pytest

import regnb


@pytest.fixture
def start(tmp_path):
    """A `Run` as a notebook would make it: from a parameters cell with these defaults, and papermill's own cell."""

    def start(notebook="mine", defaults=None, **injected):
        declared = {"source": "live", "output": str(tmp_path / "out")} | (defaults or {})
        types = {name: type(value).__name__ for name, value in declared.items()}
        return regnb.Run(notebook, {"__builtins__": {}, "__annotations__": types} | declared | injected)

    return start
