"""Downloading AGOS and PhotoBook from their publishers."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regnb.corpus.agos import agos_folder
from regnb.corpus.fetching import Source, fetch_all
from regnb.corpus.photobook.files import photobook_folder
from regnb.corpus.pictures import read_pictures

SOURCES = Path(__file__).parent / "agos-sources.json"
PHOTOBOOK_SOURCES = Path(__file__).parent / "photobook" / "sources.json"


@dataclass
class Download:
    folder: Path
    files: int
    pictures: int
    missing: dict[str, str] = field(default_factory=dict)
    """Why each picture that could not be had is missing. The cause starts with "gone" or "try later"."""


def fetch_agos() -> Download:
    return _fetch("AGOS", json.loads(SOURCES.read_bytes()), agos_folder())


def fetch_photobook() -> Download:
    listed = json.loads(PHOTOBOOK_SOURCES.read_bytes())
    logs = {f"{listed['logs_in']}/{name}": sha256 for name, sha256 in listed["logs"].items()}
    homes = (listed["url"], listed["files"]), (listed["chains_url"], listed["chains"]), (listed["url"], logs)
    files = {name: {"url": f"{url}/{name}", "sha256": sha256} for url, own in homes for name, sha256 in own.items()}
    pictures = {name: f"{listed['url']}/{listed['pictures_in']}/{name}.jpg" for name in listed["pictures"]}
    return _fetch("PhotoBook", {"files": files, "pictures": pictures}, photobook_folder())


def _fetch(corpus: str, sources: dict[str, Any], folder: Path) -> Download:
    """Get whatever is absent or damaged. Files are pinned by checksum; pictures belong to others and may be gone."""
    files = {name: Source(file["url"], folder / name, file["sha256"]) for name, file in sources["files"].items()}
    present = read_pictures(folder / "images") if (folder / "images").is_dir() else {}
    absent = {name: url for name, url in sources["pictures"].items() if name not in present}
    pictures = {name: Source(url, folder / "images" / f"{name}.jpg", None) for name, url in absent.items()}
    missing = fetch_all(f"Fetching {corpus}", files | pictures)
    return Download(folder, len(files), len(sources["pictures"]) - len(missing), missing)
