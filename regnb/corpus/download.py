"""Downloading AGOS from its publishers."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pooch

from regnb.corpus.agos import agos_folder
from regnb.corpus.pictures import Picture, read_pictures
from regnb.errors import RegnbError
from regnb.progress import progress

SOURCES = Path(__file__).parent / "agos-sources.json"


@dataclass
class Download:
    folder: Path
    files: int
    pictures: int
    missing: dict[str, str] = field(default_factory=dict)
    """Why each picture that could not be had is missing."""


def fetch_agos() -> Download:
    """Get whatever is absent or damaged. Files are pinned by checksum; pictures belong to others and may be gone."""
    sources, folder = json.loads(SOURCES.read_bytes()), agos_folder()
    pooch.get_logger().setLevel("WARNING")
    missing = {}
    with progress("Fetching AGOS", len(sources["files"]) + len(sources["pictures"])) as bar:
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
