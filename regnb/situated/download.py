"""Downloading the Minecraft Dialogue Corpus from its authors' repository."""

import json
from pathlib import Path

from regnb.corpus.download import Source, fetch_all
from regnb.situated.minecraft import FILE, mdc_folder

SOURCES = Path(__file__).parent / "minecraft" / "sources.json"


def fetch_mdc() -> dict[str, str | int]:
    """Get whichever logs are absent or damaged. They are pinned by commit and checksum."""
    sources, folder = json.loads(SOURCES.read_bytes()), mdc_folder()
    logs = {
        name: Source(f"{sources['url']}/{name}/{FILE}", folder / name / FILE, checksum)
        for name, checksum in sources["logs"].items()
    }
    fetch_all("Fetching the Minecraft logs", logs)
    return {"folder": str(folder), "files": len(logs)}
