"""The same files give the same pixels and labels in Python and C++."""

import json
import struct
import zlib

import numpy as np
import PIL
import pytest
from cpp_builds import build
from PIL import Image, PngImagePlugin
from test_images import encoded, exif_of

from snf_deploy.data.images import Preprocessing, load_image
from snf_deploy.runtime import Classifier

pytestmark = pytest.mark.cpp
# Earlier versions give up on EXIF at a flawed entry, and miss the transparent grey of a PNG with 2 or 4 bits.
NEW_PILLOW = tuple(map(int, PIL.__version__.split(".")[:2])) >= (13, 1)
XMP = '<rdf:Description tiff:Orientation="6"/>'


def noise(width, height, channels=3):
    """Black and white make the filter overshoot, which shows any other order of passes."""
    return np.random.default_rng(0).integers(0, 2, (height, width, channels), np.uint8) * 255


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def raw_png(kind, depth, *, interlaced=False, before=b"", after=b"", size=(37, 29), rows=None):
    """Random samples, in the layouts that Pillow cannot write."""
    random, bits = np.random.default_rng(0), depth * {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[kind]
    adam7 = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)
    rows = rows or b"".join(
        b"\0" + random.choice(np.uint8([0, 1, 128, 255]), (len(range(x, size[0], dx)) * bits + 7) // 8).tobytes()
        for x, y, dx, dy in (adam7 if interlaced else [(0, 0, 1, 1)])
        for _ in range(y, size[1], dy)
    )
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, depth, kind, 0, 0, interlaced))
    palette = chunk(b"PLTE", random.bytes(3 << depth)) if kind == 3 else b""
    picture = chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + header + palette + before + picture + after + chunk(b"IEND", b"")


def with_text(key, value):
    (info := PngImagePlugin.PngInfo()).add_itxt(key, value)
    return {"pnginfo": info}


def orientations(photo):
    little = exif_of(8)
    little.endian = "<"
    profile = f"\nexif\n  32\n{exif_of(6).tobytes().hex()}\n"
    for number in range(10):
        yield encoded(photo, "JPEG", exif=exif_of(number))
        yield encoded(Image.fromarray(noise(90, 310)), exif=exif_of(number))
        yield encoded(photo.resize((1001, 903)), "JPEG", exif=exif_of(number))  # Scaled, with a part of a pixel over.
    yield encoded(photo, "JPEG", exif=little)
    yield encoded(photo, "JPEG", exif=exif_of(6).tobytes()[:-6])
    yield encoded(photo, "JPEG", xmp=XMP.encode())
    yield encoded(photo, "JPEG", xmp=XMP.encode(), exif=exif_of(1))
    yield encoded(photo, **with_text("XML:com.adobe.xmp", XMP))
    yield encoded(photo, **with_text("Raw profile type exif", profile))
    (astray := exif_of(6))[0x010F] = "A maker whose name lies outside the block"
    if NEW_PILLOW:
        yield encoded(photo, "JPEG", exif=astray.tobytes()[:-20])
    for flawed in bytes(30), b"MM\0*":
        yield encoded(photo, "JPEG", exif=b"Exif\0\0" + flawed, dpi=(72, 72))
        yield raw_png(2, 8, before=chunk(b"eXIf", flawed))
    yield raw_png(2, 8, before=chunk(b"eXIf", exif_of(3).tobytes()))
    yield raw_png(2, 8, after=chunk(b"eXIf", exif_of(5).tobytes()[6:]))


def jpeg_modes(photo):
    yield from (encoded(photo, "JPEG", subsampling=level) for level in range(3))
    yield from (encoded(photo, "JPEG", **{option: True}) for option in ("progressive", "keep_rgb"))
    yield encoded(photo.convert("L"), "JPEG")
    yield encoded(Image.frombytes("CMYK", (50, 40), np.random.default_rng(0).bytes(8000)), "JPEG")
    yield encoded(photo, "MPO", save_all=True, append_images=[photo.rotate(90)])
    yield encoded(photo, "JPEG") + b"A motion photo's video follows its picture."


def png_modes(_):
    for kind, depths in {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}.items():
        for depth in depths:
            yield raw_png(kind, depth, before=chunk(b"gAMA", struct.pack(">I", 100_000)))
            yield raw_png(kind, depth, interlaced=True)
            if clear := {0: b"\0\1", 2: b"\0\1\0\0\0\1", 3: b"\x40\0"}.get(kind):
                if kind == 0 and depth in (2, 4) and not NEW_PILLOW:
                    continue
                yield raw_png(kind, depth, before=chunk(b"tRNS", clear))
    ramp = np.indices((256, 256), np.uint8)
    yield encoded(Image.fromarray(np.dstack([ramp[0], ramp[0].T, 255 - ramp[0], ramp[1]])))
    yield encoded(Image.fromarray(np.arange(1 << 16, dtype=np.uint16).reshape(256, 256)))
    yield raw_png(2, 8)[:-12]


def sizes(_):
    for size in (1, 1), (2, 3), (224, 224), (224, 100), (300, 376), (300, 377), (20_000, 2), (3, 9000), (160, 96):
        yield from (encoded(Image.fromarray(noise(*size)), kind) for kind in ("PNG", "JPEG"))


def twelve_megapixels(photo):
    large = photo.resize((4000, 3000))
    yield from (encoded(large, "JPEG", exif=exif_of(number), quality=90) for number in (1, 6))


def written(contents, folder):
    files = {folder / f"{index}.image": content for index, content in enumerate(contents)}
    for file, content in files.items():
        file.write_bytes(content)
    return list(files)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Truncated File")
@pytest.mark.parametrize("cases", [orientations, jpeg_modes, png_modes, sizes, twelve_megapixels])
def test_pixels_and_labels_agree(photo, stored, tmp_path, cases):
    files = written(cases(photo), tmp_path)
    for height, width in (224, 224), (96, 160):
        build("cpp-address").output("snf-test-pixels", height, width, *files)
        assert not [file.read_text() for file in tmp_path.glob("*.error")]
        errors = {}
        for file in files:
            found = np.fromfile(f"{file}.rgb", np.uint8).reshape(height, width, 3)
            errors[file.stem] = np.abs(found.astype(int) - load_image(file, Preprocessing(height, width))).max()
        assert {case: error for case, error in errors.items() if error > 1} == {}

    lines = map(json.loads, build("cpp").need("onnx").output("snf-classify", stored(), *files).splitlines())
    for line, expected in zip(lines, Classifier(stored(), "cpu").predict_batch(files), strict=True):
        assert (line["label"], line["score"]) == (expected.label, pytest.approx(expected.score, abs=1e-3))


def test_broken_images_name_their_cause(photo, tmp_path):
    jpeg, png = encoded(photo, "JPEG"), encoded(photo)
    frame = jpeg.index(b"\xff\xc0") + 5
    cases = {
        b"": "empty",
        encoded(photo, "WEBP"): "not a JPEG or PNG",
        jpeg[:100]: "truncated",
        jpeg[:9000]: "truncated",
        jpeg[:9000] + jpeg: "two SOI markers",
        jpeg[:9000] + b"\xff\x55" + jpeg[9002:]: "marker type 0x55",
        encoded(photo, "JPEG", progressive=True)[:9000]: "truncated",
        jpeg[:frame] + b"\xea\x60\xea\x60" + jpeg[frame + 4 :]: "exceed the limit",
        png[:9000]: "truncated",
        png[:9000] + bytes(50) + png[9050:]: "",
        raw_png(2, 8, size=(100_000, 100_000), rows=b"\0"): "exceed the limit",
        raw_png(2, 8, rows=b"\0"): "Not enough image data",
    }
    files = written(cases, tmp_path)
    build("cpp-address").output("snf-test-pixels", 8, 8, *files)
    for file, cause in zip(files, cases.values(), strict=True):
        message = file.with_suffix(".image.error").read_text()
        assert message.startswith(f"Cannot read {file}: ")
        assert cause in message
