import numpy as np
import pytest
from PIL import Image

import regnb
from regnb import Picture, RegnbError
from regnb.corpus.pictures import read_pictures

FORMATS = {"HEIC": "HEIF", "avif": "AVIF", "jfif": "JPEG", "tif": "TIFF", "gif": "GIF", "bmp": "BMP"}


def save(path, **options):
    """Red on the left, and blue on the right."""
    image = Image.new("RGB", (64, 32), "red")
    image.paste("blue", (32, 0, 64, 32))
    image.save(path, FORMATS.get(path.suffix[1:]), **options)


def test_what_phones_and_browsers_save_is_read(tmp_path, warnings):
    for suffix in FORMATS:
        save(tmp_path / f"{suffix}.{suffix}")
    pictures = read_pictures(tmp_path)
    assert list(pictures) == sorted(FORMATS) and not warnings()
    for picture in pictures.values():
        picture.verify()
        assert picture.open().getpixel((4, 4)) == pytest.approx((255, 0, 0), abs=8)


@pytest.mark.parametrize("suffix", ["HEIC", "avif", "jfif", "tif"])
@pytest.mark.parametrize("small", [False, True])
def test_each_is_turned_upright_once(tmp_path, suffix, small):
    exif = Image.Exif()
    exif[0x0112] = 6
    save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    opened = Picture("a", tmp_path / f"a.{suffix}").open(small=small)
    assert opened.size == (32, 64) and opened.getpixel((4, 4)) == pytest.approx((255, 0, 0), abs=8)


@pytest.mark.parametrize("suffix", FORMATS)
def test_one_that_was_cut_short_is_named(tmp_path, suffix):
    save(path := tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(RegnbError, match="cannot be read as a picture"):
        Picture("a", path).open()


def test_what_is_left_out_is_named(tmp_path, warnings):
    for name in ("a.HEIC", "a.jpg", "b.gif", "b.avif"):
        save(tmp_path / name)
    for name in ("c.dng", "notes.txt", ".hidden"):
        (tmp_path / name).write_text("x")
    (tmp_path / "holiday").mkdir()
    assert [picture.path.name for picture in read_pictures(tmp_path).values()] == ["a.jpg", "b.avif"]
    assert warnings() == [
        f"{tmp_path}: left out of the pictures: c.dng (not a format that is read), holiday (a folder), "
        "a.HEIC (a.jpg is read instead), b.gif (b.avif is read instead)."
    ]


@pytest.mark.parametrize(("mode", "grey", "name"), [("RGB", "grey", "a.jpg"), ("I;16", 32768, "a.png")])
def test_a_large_picture_is_opened_small(tmp_path, mode, grey, name):
    Image.new(mode, (9000, 90), grey).save(tmp_path / name)
    picture = Picture("a", tmp_path / name)
    assert (picture.open().size, picture.open(small=True).size) == ((9000, 90), (2048, 20))
    assert np.allclose(picture.open(small=True), 128, atol=2)


def test_a_model_never_holds_a_whole_photograph(tmp_path, tiny_listener, monkeypatch):
    Image.new("L", (4400, 4200), 128).save(tmp_path / "a.jpg")
    sizes, convert = [], Image.Image.convert
    monkeypatch.setattr(Image.Image, "convert", lambda image, *more: sizes.append(image.size) or convert(image, *more))
    regnb.LocalListener(tiny_listener).embed_pictures([Picture("a", tmp_path / "a.jpg")])
    assert max(sizes) == (1100, 1050)
