"""Running notebooks: their parameters, their tables, and sweeps over them."""

from pathlib import Path

from regnb.records.atomic import write_files

_PACKAGE = Path(__file__).parents[1]
_HOME = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent
NOTEBOOKS, RESULTS = _HOME / "notebooks", _HOME / "book" / "results"


def copy_notebooks(folder: Path) -> tuple[list[str], list[str]]:
    """The names of the notebooks that were copied, and of those left alone because the folder has them."""
    names = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
    kept = [name for name in names if (folder / name).exists() or (folder / name).is_symlink()]
    copied = [name for name in names if name not in kept]
    write_files({folder / name: (NOTEBOOKS / name).read_bytes() for name in copied})
    return copied, kept
