"""PhotoBook (Haber et al. 2019), with the links of Takmaz et al. 2020: where its files are, and how it is split."""

from pathlib import Path

from regnb.corpus.files import data_folder, read_archive
from regnb.errors import RegnbError

LINKED = "chain-extraction/data/logs/gold_logs.dict"
LOGS = "chain-extraction/data/logs/*.json"
CHAINS = "dataset/chains-domain-specific/all/*_text_chains.json"
ARCHIVE, CHAINS_ARCHIVE = "text.tar.xz", "chains.tar.xz"

# The authors split by game, so every picture is in their training part. No picture crosses a split by domain.
TEST = (
    *("person_elephant", "person_bicycle", "person_umbrella", "person_surfboard", "person_bed"),
    *("car_motorcycle", "couch_dining_table", "bowl_dining_table"),
)
DEV = ("person_motorcycle", "person_dog", "person_train", "person_teddy_bear", "bus_truck")


def part_of(domain: str) -> str:
    return "test" if domain in TEST else "dev" if domain in DEV else "train"


def photobook_folder() -> Path:
    return data_folder() / "photobook"


def has_photobook() -> bool:
    return any((photobook_folder() / name).is_file() for name in (LINKED, ARCHIVE))


def read_files(pattern: str, packed: str = ARCHIVE) -> dict[str, bytes]:
    """The files whose paths in the authors' repositories match, from the folder or from an archive in it."""
    folder = photobook_folder()
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.glob(pattern)}
    if not found and (folder / packed).is_file():
        found = dict(read_archive(folder / packed, pattern))
    if not found:
        raise RegnbError(f"{folder / pattern} is missing. Run `regnb fetch photobook`, or set REGNB_DATA.")
    return dict(sorted(found.items()))
