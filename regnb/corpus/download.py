"""Downloading AGOS and PhotoBook from their publishers."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pooch

from regnb.corpus.agos import agos_folder
from regnb.corpus.photobook.files import photobook_folder
from regnb.corpus.pictures import Picture, read_pictures
from regnb.errors import RegnbError
from regnb.progress import progress

SOURCES = Path(__file__).parent / "agos-sources.json"
PHOTOBOOK_SOURCES = Path(__file__).parent / "photobook" / "sources.json"


@dataclass
class Download:
    folder: Path
    files: int
    pictures: int
    missing: dict[str, str] = field(default_factory=dict)
    """Why each picture that could not be had is missing."""


def fetch_agos() -> Download:
    return _fetch("AGOS", json.loads(SOURCES.read_bytes()), agos_folder())


def fetch_photobook() -> Download:
    listed = json.loads(PHOTOBOOK_SOURCES.read_bytes())
    files = {name: {"url": f"{listed['url']}/{name}", "sha256": sha256} for name, sha256 in listed["files"].items()}
    pictures = {name: f"{listed['url']}/{listed['pictures_in']}/{name}.jpg" for name in listed["pictures"]}
    return _fetch("PhotoBook", {"files": files, "pictures": pictures}, photobook_folder())


def _fetch(corpus: str, sources: dict[str, Any], folder: Path) -> Download:
    """Get whatever is absent or damaged. Files are pinned by checksum; pictures belong to others and may be gone."""
    pooch.get_logger().setLevel("WARNING")
    missing = {}
    with progress(f"Fetching {corpus}", len(sources["files"]) + len(sources["pictures"])) as bar:
        for name, source in sources["files"].items():
            try:
                _retrieve(source["url"], folder / name, source["sha256"])
            except (OSError, ValueError) as error:
                raise RegnbError(f"Cannot get {name} from {source['url']}: {error} Run again to go on.") from error
            bar.update()
        present = read_pictures(folder / "images") if (folder / "images").is_dir() else {}
        for name, url in sources["pictures"].items():
            if name not in present and (cause := _fetch_picture(url, folder / "images" / f"{name}.jpg")):
                missing[name] = f"{url}: {cause}"
            bar.update()
    return Download(folder, len(sources["files"]), len(sources["pictures"]) - len(missing), missing)


def _fetch_picture(url: str, path: Path) -> str | None:
    """Returns the cause if it fails."""
    try:
        _retrieve(url, path, None)
        Picture(path.stem, path).open()
    except OSError as error:
        return str(error)
    except RegnbError:
        path.unlink()
        return "the reply is not a picture"
    return None


def _retrieve(url: str, path: Path, checksum: str | None) -> None:
    pooch.retrieve(url, checksum, path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=30))
