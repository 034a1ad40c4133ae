"""The loader, which the parity gate cannot check because both of its sides use it."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from timm.data import create_transform

from snf_deploy.data.images import Preprocessing, load_image
from snf_deploy.errors import InputError

SIZE = Preprocessing(224, 224)


def encoded(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def exif_of(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def by_timm(content):
    transform = create_transform(224, interpolation="bicubic", crop_pct=1.0, crop_mode="squash", normalize=False)
    return transform(ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB")).permute(1, 2, 0).numpy()


@pytest.mark.parametrize("size", [(640, 427), (64, 64), (3, 2), (2000, 30)])
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_equals_a_full_decode_with_timms_transform(photo, size, kind):
    content = encoded(photo.resize(size), kind)
    assert np.array_equal(load_image(content, SIZE), by_timm(content))


@pytest.mark.parametrize(("size", "orientation"), [((4000, 3000), 1), *(((2001, 1801), n) for n in range(1, 9))])
def test_a_large_jpeg_decoded_at_a_smaller_scale_stays_close(photo, size, orientation):
    content = encoded(photo.resize(size), "JPEG", quality=90, exif=exif_of(orientation))
    difference = np.abs(load_image(content, SIZE).astype(int) - by_timm(content))
    assert 0 < difference.mean() < 1


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(*[st.integers(1, 300)] * 4, st.integers(1, 8), st.sampled_from(["PNG", "JPEG"]))
def test_at_any_size_a_flat_image_keeps_its_colour(width, height, to_width, to_height, orientation, kind):
    content = encoded(Image.new("RGB", (width, height), (200, 90, 30)), kind, exif=exif_of(orientation))
    pixels = load_image(content, Preprocessing(to_height, to_width))
    assert pixels.shape == (to_height, to_width, 3)
    assert np.abs(pixels - np.array([200, 90, 30])).max() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_exif_orientation(photo, orientation, kind):
    content = encoded(photo, kind, exif=exif_of(orientation))
    assert np.array_equal(load_image(content, SIZE), by_timm(content))
    assert np.array_equal(load_image(Image.open(io.BytesIO(content)), SIZE), by_timm(content))


@pytest.mark.parametrize(("mode", "kind"), [("L", "JPEG"), ("P", "PNG"), ("1", "PNG"), ("CMYK", "JPEG")])
def test_other_modes(photo, mode, kind):
    content = encoded(photo.convert(mode), kind)
    assert np.array_equal(load_image(content, SIZE), by_timm(content))


def test_transparency_is_white_and_16_bits_are_scaled():
    assert (load_image(encoded(Image.new("RGBA", (9, 9), (10, 20, 30, 0))), SIZE) == 255).all()
    assert (load_image(encoded(Image.fromarray(np.full((9, 9), 100 * 257, np.uint16))), SIZE) == 100).all()


def test_every_kind_of_source_gives_the_same_pixels(photo, tmp_path):
    photo.save(file := tmp_path / "写真 1.png")
    for source in (str(file), file.read_bytes(), photo, np.array(photo), np.asfortranarray(photo)):
        assert np.array_equal(load_image(source, SIZE), load_image(file, SIZE))
    assert photo.size == (640, 427)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        ("no-such-file.jpg", "no-such-file.jpg: No such file"),
        (np.zeros((8, 8, 3), np.float32), "float32"),
        (np.zeros((3, 224, 224), np.uint8), r"\(3, 224, 224\)"),
        (np.zeros((0, 8, 3), np.uint8), "shape"),
        (Image.new("F", (4, 4)), "32-bit"),
        (None, "NoneType"),
    ],
)
def test_bad_images_name_their_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        load_image(source, SIZE)


def test_a_truncated_jpeg_is_refused(photo):
    with pytest.raises(InputError, match="truncated"):
        load_image(encoded(photo, "JPEG")[:9000], SIZE)
