import hashlib
import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from PIL import Image

from regnb.cli import main
from regnb.corpus import download


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A publisher on loopback. Yields its folder and the paths asked of it."""
    root, asked = tmp_path / "site", []
    root.mkdir()
    (root / "log").write_text("messages")
    (root / "moved").write_text("<html>This photo is no longer available</html>")
    Image.new("RGB", (8, 8)).save(root / "husky", "JPEG")

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        Thread(target=server.serve_forever).start()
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
    assert list(download.fetch_agos().missing) == ["moved"]
    assert asked == ["/gone", "/moved"]

    (tmp_path / "data/agos/game/log").write_text("mess")
    download.fetch_agos()
    assert (tmp_path / "data/agos/game/log").read_text() == "messages"


def test_a_wrong_checksum_is_refused(site, tmp_path, capsys):
    (site[0] / "log").write_text("other messages")
    assert main(["fetch", "agos"]) == 1
    assert "Cannot get game/log" in capsys.readouterr().err
    assert not (tmp_path / "data/agos/game/log").exists()


def test_the_pinned_checksums_are_those_of_the_corpus(agos):
    sources = json.loads(download.SOURCES.read_bytes())
    for name, source in sources["files"].items():
        assert hashlib.sha256((download.agos_folder() / name).read_bytes()).hexdigest() == source["sha256"]
    assert set(sources["pictures"]) == {picture.id for mention in agos.mentions for picture in mention.context}
