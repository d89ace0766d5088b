import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import regnb
from regnb.cli import main
from regnb.corpus.pictures import read_pictures
from regnb.pages.visits.server import only_server
from regnb.play import read_plan
from regnb.play.dealing import deal, read_source


def test_the_first_page_waits_for_no_slow_import():
    code = "import sys, regnb.cli, regnb.play.app; assert not {'torch', 'nltk', 'matplotlib'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_like_pictures_share_a_board_and_copies_stay_out(tmp_path, warnings):
    colours = {f"{n}{hue}": np.roll([200, 9 * n, 0], place) for n in range(3) for place, hue in enumerate("rg")}
    for name, colour in (colours | {"odd": np.array([0, 0, 200]), "twin": colours["0r"]}).items():
        Image.new("RGB", (9, 9), tuple(colour.tolist())).save(tmp_path / f"{name}.png", dpi=(len(name), 1))
    boards = deal(list(read_pictures(tmp_path).values()), 3, lambda heap: [p.open().getpixel((0, 0)) for p in heap])
    assert {" ".join(picture.id for picture in board.pictures) for board in boards} == {"0r 1r 2r", "0g 1g 2g"}
    assert warnings() == ["Left out, as copies or as too few for one more board: odd, twin."]


def test_a_small_folder_is_one_board_and_a_large_one_is_dealt_in_fours(photos):
    shutil.copy(photos / "secret-red.png", photos / "fifth.png")
    assert read_source(str(photos), None, None)[1] == 5 and read_source("sample", None, None)[1] == 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rounds", "0"], "--rounds is 0"),
        (["--board-size", "5"], "from 2 to 4"),
        (["--boards", "2"], "make only 1"),
        (["--player", "partnr"], "Did you mean 'partner'"),
        (["--player", "recorded"], "cannot answer a person"),
        (["--player", "plain_players:Colours"], "the same name"),
        (["--output", "photos"], "holds something else"),
        (["--participants"], "needs --output"),
    ],
)
def test_a_mistake_is_named(photos, flags, message, capsys, monkeypatch):
    monkeypatch.chdir(photos.parent)
    monkeypatch.setattr("regnb.play.app.listen", lambda *_: int)  # or a server would outlive the test
    assert main(["play", "photos", "--player", "plain_players:Colours", *flags]) == 1
    assert message in capsys.readouterr().err


def test_a_folder_keeps_its_rules_its_deal_and_its_texts(host, photos, capsys):
    folder = host().folder
    (folder / "consent.md").write_text("Ours")
    for rules, message in ({"rounds": 3}, "with --rounds 2"), ({"participants": False}, "with --participants"):
        with pytest.raises(regnb.RegnbError, match=f"began {message}. Give the same"):
            host(**rules)
    assert (folder / "consent.md").read_text() == "Ours" and list(read_plan(folder).deal) == ["board1"]
    assert main(["play", "links", str(folder), "bo", "--address", "https://example.org/"]) == 0
    link = capsys.readouterr().out.split()[-1].removeprefix("https://example.org")
    served = host()
    assert served.person("bo").sitting == served.app.test_client().get(link).location


@pytest.mark.parametrize("place", ["photos", "games/pictures"])
def test_a_picture_is_known_by_its_content(host, tmp_path, place):
    host()
    path = tmp_path / place / "secret-red.png"
    path.write_bytes(path.read_bytes()[::-1])  # with its name and size
    with pytest.raises(regnb.RegnbError, match=f"{place}/secret-red.png"):
        host()


def test_the_copies_of_the_pictures_have_no_metadata(host, photos):
    (exif := Image.Exif())[0x010E] = "our garden"
    Image.new("RGB", (40, 30), "black").save(photos / "black.jpg", exif=exif)
    copies = list((host().folder / "pictures").iterdir())
    assert len(copies) == 5 and not any(b"our garden" in path.read_bytes() for path in copies)


def test_a_second_server_on_a_folder_is_refused(photos, tmp_path, capsys):
    with only_server(tmp_path / "games"):
        assert main(["play", str(photos), "--output", str(tmp_path / "games"), "--port", "0"]) == 1
    assert "Another server is running" in capsys.readouterr().err


def test_games_at_once_lose_nothing_in_a_kill(bench, photos, tmp_path):
    report = bench.measure(tmp_path / "games", str(photos), "plain_players:Colours", games=3, every=0, moves=1)
    assert report["moves"] == 14 and report["together_replies"] == 3 and report["games_with_a_loss"] == 0
