"""Downloading the corpora from their publishers, in one loop that waits when a host asks it to, and tries again."""

import json
import logging
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import pooch
import requests
import urllib3

from regnb.corpus.agos import agos_folder
from regnb.corpus.photobook import photobook_folder
from regnb.corpus.pictures import Picture, read_pictures
from regnb.errors import RegnbError
from regnb.progress import progress

GONE, LATER = "gone", "try later"
PAUSES = (1, 2, 4, 8, 0)  # seconds after each attempt, unless the host names its own
LONGEST_PAUSE = 300
PATIENCE = 3  # files in a row for which a host was busy or silent, after which it is left alone
SHOWN = 5

logger = logging.getLogger("regnb")


class Source(NamedTuple):
    url: str
    path: Path
    checksum: str | None
    """None for a picture, which belongs to others and may change or be gone."""


class Failure(NamedTuple):
    verdict: str
    cause: str
    strikes: int = 0
    """How far it counts against the whole host."""


def fetch_all(label: str, sources: Mapping[str, Source]) -> dict[str, str]:
    """Get whatever is absent or damaged, and say why each missing picture is missing.

    Any other missing file is an error, which is raised once all the rest have been tried.
    """
    pooch.get_logger().setLevel("WARNING")
    failures: dict[str, Failure] = {}
    strikes: Counter[str] = Counter()
    with progress(label, len(sources)) as bar:
        for name, source in sources.items():
            host = urlsplit(source.url).netloc
            if _is_whole(source):
                pass
            elif strikes[host] >= PATIENCE:
                failures[name] = Failure(LATER, f"not asked for, as {host} is busy or out of reach")
            elif failure := _fetch(source):
                failures[name] = failure
                strikes[host] = strikes[host] + failure.strikes if failure.strikes else 0
            else:
                strikes[host] = 0
            bar.update()
    causes = {name: f"{verdict}: {sources[name].url}: {cause}" for name, (verdict, cause, _) in failures.items()}
    if lost := [name for name in failures if sources[name].checksum]:
        later = sum(failure.verdict == LATER for failure in failures.values())
        advice = f"Run again later for {later} of them." if later else "Running again will not help."
        lines = [f"Cannot get {name} ({causes[name]})." for name in lost[:SHOWN]]
        raise RegnbError("\n".join([*lines, f"{len(failures)} of {len(sources)} files are missing. {advice}"]))
    return causes


def _is_whole(source: Source) -> bool:
    return source.path.is_file() and pooch.file_hash(str(source.path)) == source.checksum


def _fetch(source: Source) -> Failure | None:
    for pause in PAUSES:
        try:
            return _attempt(source)
        except requests.RequestException as error:
            status = error.response.status_code if error.response is not None else None
            asked = _retry_after(error.response)
            cause = f"HTTP {status}" if status else f"no whole reply ({type(error).__name__})"
        except OSError as error:
            raise RegnbError(f"Cannot write to {source.path}: {error.strerror or error}.") from error
        if status and status < 500 and status not in (408, 425, 429) and asked is None:
            return Failure(GONE, cause)
        if asked and asked > LONGEST_PAUSE:
            return Failure(LATER, f"{cause}, with a wait of {asked / 60:.0f} minutes", PATIENCE)
        if asked:
            logger.info("%s asks for a wait of %.0f s.", urlsplit(source.url).netloc, asked)
        time.sleep(pause if asked is None else asked)
    return Failure(LATER, cause, int(status in (None, 429, 503)))


def _attempt(source: Source) -> Failure | None:
    url, path, checksum = source
    try:
        pooch.retrieve(url, checksum, path.name, path.parent, downloader=_download)
        if not checksum:
            Picture(path.stem, path).open()
    except ValueError:
        return Failure(GONE, "the reply does not match the file's checksum")
    except RegnbError:
        path.unlink()
        return Failure(GONE, "the reply is not a picture")
    return None


def _download(url: str, draft: str, _: object) -> None:
    Path(draft).unlink()  # pooch made it for its owner alone, and a new file follows the umask
    pooch.HTTPDownloader(timeout=30)(url, draft, None)


def _retry_after(response: requests.Response | None) -> float | None:
    """In seconds, whether the header gives those or a date."""
    try:
        return urllib3.Retry().get_retry_after(response.raw) if response is not None else None
    except urllib3.exceptions.InvalidHeader:
        return None


SOURCES = Path(__file__).parent / "agos-sources.json"
PHOTOBOOK_SOURCES = Path(__file__).parent / "photobook" / "sources.json"


def fetch_agos() -> dict[str, Any]:
    return _fetch_corpus("AGOS", json.loads(SOURCES.read_bytes()), agos_folder())


def fetch_photobook() -> dict[str, Any]:
    listed = json.loads(PHOTOBOOK_SOURCES.read_bytes())
    logs = {f"{listed['logs_in']}/{name}": sha256 for name, sha256 in listed["logs"].items()}
    homes = (listed["url"], listed["files"]), (listed["chains_url"], listed["chains"]), (listed["url"], logs)
    files = {name: {"url": f"{url}/{name}", "sha256": sha256} for url, own in homes for name, sha256 in own.items()}
    pictures = {name: f"{listed['url']}/{listed['pictures_in']}/{name}.jpg" for name in listed["pictures"]}
    return _fetch_corpus("PhotoBook", {"files": files, "pictures": pictures}, photobook_folder())


def _fetch_corpus(corpus: str, sources: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Get whatever is absent or damaged. Files are pinned by checksum; pictures belong to others and may be gone.

    In the report, `missing` gives each lost picture's cause, which starts with "gone" or "try later".
    """
    files = {name: Source(file["url"], folder / name, file["sha256"]) for name, file in sources["files"].items()}
    present = read_pictures(folder / "images") if (folder / "images").is_dir() else {}
    absent = {name: url for name, url in sources["pictures"].items() if name not in present}
    pictures = {name: Source(url, folder / "images" / f"{name}.jpg", None) for name, url in absent.items()}
    missing = fetch_all(f"Fetching {corpus}", files | pictures)
    held = len(sources["pictures"]) - len(missing)
    return {"folder": str(folder), "files": len(files), "pictures": held, "missing": missing}
