import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageCms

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
    for read in (Picture.open, Picture.verify):
        with pytest.raises(RegnbError, match="cannot be read as a picture"):
            read(Picture("a", path))


@pytest.mark.parametrize(("drawn", "ground"), [((255, 255, 255), (128, 128, 128)), ((200, 0, 0), (255, 255, 255))])
def test_what_is_drawn_on_a_clear_ground_stays_visible(tmp_path, drawn, ground):
    image = Image.new("RGBA", (8, 8))
    image.paste(drawn, (2, 2, 6, 6))
    image.save(tmp_path / "a.png")
    opened = Picture("a", tmp_path / "a.png").open()
    assert (opened.getpixel((4, 4)), opened.getpixel((0, 0))) == (drawn, ground)


@pytest.mark.parametrize("levels", [[0, 0.4, 1, np.nan], [0, 400, 1000, 0], [-1, -0.2, 1, -1]])
def test_floats_are_spread_from_black_to_white(tmp_path, levels):
    Image.fromarray(np.array([levels], dtype=np.float32)).save(tmp_path / "a.tiff")
    assert np.asarray(Picture("a", tmp_path / "a.tiff").open())[0, :, 0].tolist() == [0, 102, 255, 0]


def test_a_colour_profile_is_followed_unless_it_is_damaged(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ").replace(b"????", b"gXYZ")
    for profile, colour in [(swapped, (0, 255, 0)), (b"damaged", (255, 0, 0))]:
        save(tmp_path / "a.png", icc_profile=profile)
        assert Picture("a", tmp_path / "a.png").open().getpixel((4, 4)) == pytest.approx(colour, abs=3)


def test_svg_is_drawn_without_the_files_that_it_links(tmp_path):
    Image.new("RGB", (4, 4), "red").save(linked := tmp_path / "linked.png")
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 4"><path d="M0 0h4v4h-4z"/>'
        f'<image href="{linked.as_uri()}" x="4" width="4" height="4"/></svg>'
    )
    opened = read_pictures(tmp_path)["a"].open()
    assert opened.size == (768, 384)
    assert [opened.getpixel((x, 200)) for x in (200, 600)] == [(0, 0, 0), (255, 255, 255)]


def test_only_svg_needs_cairo(tmp_path):
    save(tmp_path / "a.png")
    (tmp_path / "b.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 4"/>')
    code = """
import sys
sys.modules["cairocffi"] = None
from regnb import Picture
print(Picture("a", "a.png").open().size)
Picture("b", "b.svg").open()
"""
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "(64, 32)\n"
    assert "RegnbError: b.svg: cannot be read as a picture" in run.stderr and "cairo" in run.stderr.splitlines()[-1]


def test_a_plain_copy_has_the_pixels_and_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N"}  # turned, and with a place
    save(tmp_path / "a.jpg", exif=exif, comment="at home")
    original, copy = Picture("a", tmp_path / "a.jpg"), Picture("b", tmp_path / "b.png")
    copy.path.write_bytes(original.plain())
    with Image.open(copy.path) as stored:
        assert stored.size == (32, 64) and not stored.info and not stored.getexif()
    assert copy.appearance() == original.appearance() and copy.plain() == original.plain()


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
