"""Downloading the Minecraft Dialogue Corpus from its authors' repository."""

import json
from dataclasses import dataclass
from pathlib import Path

import pooch

from regnb.errors import RegnbError
from regnb.progress import progress
from regnb.situated.minecraft.games import FILE, mdc_folder

SOURCES = Path(__file__).parent / "minecraft" / "sources.json"


@dataclass
class Download:
    folder: Path
    files: int


def fetch_mdc() -> Download:
    """Get whichever logs are absent or damaged. They are pinned by commit and checksum."""
    sources, folder = json.loads(SOURCES.read_bytes()), mdc_folder()
    pooch.get_logger().setLevel("WARNING")
    with progress("Fetching the Minecraft logs", len(sources["logs"])) as bar:
        for name, checksum in sources["logs"].items():
            url = f"{sources['url']}/{name}/{FILE}"
            try:
                pooch.retrieve(url, checksum, FILE, folder / name, downloader=pooch.HTTPDownloader(timeout=30))
            except (OSError, ValueError) as error:
                raise RegnbError(f"Cannot get {url}: {error} Run again to go on.") from error
            bar.update()
    return Download(folder, len(sources["logs"]))
