"""Writing that leaves the old file or the new one, never a part, when the disk fills or the run is killed."""

import codecs
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from regnb.errors import RegnbError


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


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file under another name first, and only then rename them all."""
    drafts = {path: draft_of(path) for path in contents}
    try:
        for path, content in contents.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
