import pytest

import regnb


@pytest.fixture
def start(tmp_path):
    """A `Run` as a notebook would make it: from a parameters cell with these defaults, and papermill's own cell."""

    def start(notebook="mine", defaults=None, **injected):
        declared = {"source": "live", "output": str(tmp_path / "out")} | (defaults or {})
        cell = "\n".join(f"{name}: {type(value).__name__} = {value!r}" for name, value in declared.items())
        cells = [cell, "# Parameters\n" + "\n".join(f"{name} = {value!r}" for name, value in injected.items())]
        return regnb.Run(notebook, declared | injected | {"In": cells})

    return start
