import hashlib
import json
import os
import time
from email.utils import formatdate
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from PIL import Image

from regnb import RegnbError
from regnb.cli import main
from regnb.corpus import download


@pytest.fixture
def faults():
    """For a path, the statuses and `Retry-After` headers with which to answer first."""
    return {}


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


@pytest.fixture
def site(tmp_path, monkeypatch, faults):
    """A publisher on loopback. Yields its folder and the paths asked of it."""
    root, asked = tmp_path / "site", []
    root.mkdir()
    (root / "log").write_text("messages")
    (root / "moved").write_text("<html>This photo is no longer available</html>")
    Image.new("RGB", (8, 8)).save(root / "husky", "JPEG")

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not faults.get(self.path):
                return super().do_GET()
            status, wait = faults[self.path].pop(0)
            self.send_response(status)
            self.send_header("Content-Length", "99" if status == 200 else "0")  # so that a 200 breaks off
            if wait:
                self.send_header("Retry-After", wait)
            return self.end_headers()

        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        sources = {
            "files": {"game/log": {"url": f"{address}/log", "sha256": hashlib.sha256(b"messages").hexdigest()}},
            "pictures": {name: f"{address}/{name}" for name in ("gone", "moved", "husky")},
        }
        (tmp_path / "sources.json").write_text(json.dumps(sources))
        monkeypatch.setattr(download, "SOURCES", tmp_path / "sources.json")
        monkeypatch.setenv("REGNB_DATA", str(tmp_path / "data"))
        yield root, asked
        server.shutdown()


def test_fetch_names_lost_pictures_and_resumes(site, tmp_path, capsys):
    root, asked = site
    assert main(["fetch", "agos", "--json"]) == 0
    missing = json.loads(capsys.readouterr().out)["missing"]
    assert "404" in missing["gone"] and "not a picture" in missing["moved"] and len(missing) == 2
    assert [path.name for path in (tmp_path / "data/agos/images").iterdir()] == ["husky.jpg"]

    asked.clear()
    (root / "gone").write_bytes((root / "husky").read_bytes())
    assert list(download.fetch_agos()["missing"]) == ["moved"]
    assert asked == ["/gone", "/moved"]

    (tmp_path / "data/agos/game/log").write_text("mess")
    download.fetch_agos()
    assert (tmp_path / "data/agos/game/log").read_text() == "messages"


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_fetched_files_follow_the_umask(site, tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        download.fetch_agos()
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in (tmp_path / "data").rglob("*") if path.is_file()] == [mode] * 2


def test_a_wrong_checksum_is_refused(site, tmp_path, capsys):
    (site[0] / "log").write_text("other messages")
    assert main(["fetch", "agos"]) == 1
    assert "Cannot get game/log" in capsys.readouterr().err
    assert not (tmp_path / "data/agos/game/log").exists()


def test_it_waits_as_long_as_it_is_told_and_tries_again(site, faults, waits, tmp_path):
    faults["/log"] = [(429, "7"), (503, "soon"), (200, None), (403, formatdate(time.time() + 290, usegmt=True))]
    assert download.fetch_agos()["pictures"] == 1 and (tmp_path / "data/agos/game/log").read_text() == "messages"
    assert waits[:3] == [7, 2, 4] and 8 < waits[3] <= 290 and len(waits) == 4


def test_it_tells_gone_from_try_later(site, faults, waits):
    faults["/husky"] = [(500, None)] * 5
    verdicts = {name: cause.partition(":")[0] for name, cause in download.fetch_agos()["missing"].items()}
    assert verdicts == {"gone": "gone", "moved": "gone", "husky": "try later"} and site[1].count("/gone") == 1


def test_a_dead_file_holds_up_no_other(site, tmp_path):
    (site[0] / "log").unlink()
    with pytest.raises(RegnbError, match=r"(?s)Cannot get game/log \(gone: .*404.*Running again will not help"):
        download.fetch_agos()
    assert (tmp_path / "data/agos/images/husky.jpg").is_file()


@pytest.mark.parametrize(("wait", "requests"), [("3600", 1), (None, 15)])
def test_a_host_that_stays_busy_is_left_alone(site, faults, waits, wait, requests):
    faults.update({path: [(429, wait)] * 5 for path in ("/log", "/gone", "/moved")})
    with pytest.raises(RegnbError, match="4 of 4 files are missing. Run again later for 4"):
        download.fetch_agos()
    assert len(site[1]) == requests and max(waits, default=0) <= 8


def test_the_pinned_checksums_are_those_of_the_corpus(agos):
    sources = json.loads(download.SOURCES.read_bytes())
    for name, source in sources["files"].items():
        assert hashlib.sha256((download.agos_folder() / name).read_bytes()).hexdigest() == source["sha256"]
    assert set(sources["pictures"]) == {picture.id for mention in agos.mentions for picture in mention.context}
