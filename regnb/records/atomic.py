"""Writing that leaves the old file or the new one, never a part, when the disk fills or the run is killed."""

import codecs
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

from filelock import FileLock

from regnb.errors import RegnbError


class Private(bytes):
    """The content of a file that only its owner may read."""


def draft_of(path: Path) -> Path:
    """A name beside `path` that no other run, on any machine, will pick."""
    return path.with_name(f".{path.name}.{uuid4().hex}.part")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RegnbError(
            f"Cannot write to {path}: {error.strerror or error}. Earlier results are whole. "
            "Free some space or choose another folder, and run again."
        ) from error


def check_writable(path: Path) -> None:
    """Refuse now, and leave no trace, a file that could not be written after the work is done."""
    with writing(path):
        if path.is_dir():
            raise RegnbError(f"{path} is a folder, where a file is to be written. Move it, or choose another output.")
        nearest = next(folder for folder in path.absolute().parents if folder.exists() or folder.is_symlink())
        if not nearest.is_dir():
            raise RegnbError(f"{nearest} is not a folder. Choose another output.")
    with writing(nearest):
        TemporaryFile(dir=nearest).close()


@contextmanager
def alone_at(path: Path) -> Iterator[None]:
    """Runs take turns to look at a file and to replace it. A killed run holds nobody up."""
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name.lstrip('.')}.lock")):
            yield


def write_keeping(path: Path, content: bytes) -> None:
    """Write a file that people go on to edit. Anything else in its place moves to `NAME-earlier-N`."""
    with alone_at(path):
        names = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
        differs = path.is_file() and path.read_bytes() not in (b"", content)
        moves = {path: next(name for name in names if not name.exists())} if differs else {}
        write_files({path: content}, moves)
    if moves:
        logging.getLogger("regnb").warning("To make room for this run, %s moved to %s.", path.name, moves[path])


def write_own(path: str | Path, content: bytes, is_ours: Callable[[bytes], object], overwrite: bool) -> None:
    """Write where the user says. Unless they ask, only a file whose first bytes show it to be ours is replaced."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise RegnbError(f"{path} is a folder. Give the name of a file.")
    if path.is_file() and not overwrite:
        with writing(path), path.open("rb") as file:
            start = file.read(65536).removeprefix(codecs.BOM_UTF8)
        if start and not is_ours(start):
            raise RegnbError(f"{path} holds something else. Choose another name, or replace it with overwrite=True.")
    write_files({path: content})


def write_files(contents: Mapping[Path, bytes], moves: Mapping[Path, Path] | None = None) -> None:
    """Write every file under another name first, and only then rename them all.

    Old files make their `moves` in between, and move back if a later step fails.
    """
    drafts = {path: draft_of(path) for path in contents}
    try:
        for path, content in contents.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path].touch(0o600 if isinstance(content, Private) else 0o666)
                drafts[path].write_bytes(content)
        with ExitStack() as undo:
            for path, aside in (moves or {}).items():
                with writing(aside):
                    if not aside.parent.exists():
                        aside.parent.mkdir(parents=True)
                        undo.callback(aside.parent.rmdir)
                    undo.callback(path.rename(aside).replace, path)
            for path, draft in drafts.items():
                with writing(path):
                    if moves and not path.exists():
                        undo.callback(path.unlink, missing_ok=True)
                    draft.replace(path)
            undo.pop_all()
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
