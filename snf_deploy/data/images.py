"""The one image loader, shared by training, calibration, evaluation and the runtime."""

import io
import os
import struct
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Annotated, Literal, TypeVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from snf_deploy.errors import InputError, UnavailableError
from snf_deploy.extras import require

Pixels = NDArray[np.uint8]
ImageSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray
T = TypeVar("T")
R = TypeVar("R")

# Above a 200-megapixel phone. Pillow's own limit, which only a global setting moves, is below one.
MAX_PIXELS = 250_000_000
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
# Pillow knows more, and hands some to other programs.
_FORMATS = "JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000", "ICO", "PCX", "PSD", "QOI", "SGI"
# Cameras' raw files would open as TIFF, and give their thumbnails.
RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
_HEIC_BRANDS = b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"

_Side = Annotated[int, Meta(ge=1, le=4096)]
# ImageOps.exif_transpose also rewrites the EXIF block, and fails on flaws in tags that do not matter here.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Preprocessing:
    """Every step from an image to the engine's RGB uint8 input, in the order listed."""

    height: _Side
    width: _Side
    # A JPEG is decoded at 1/8, 1/4 or 1/2 scale if that leaves this many times the height and width.
    jpeg_oversampling: Annotated[int, Meta(ge=1)] = 2
    orientation: Literal["exif"] = "exif"
    alpha_background: tuple[int, int, int] = (255, 255, 255)
    crop: Literal["none"] = "none"
    filter: Literal["bicubic-antialiased"] = "bicubic-antialiased"


def load_image(source: ImageSource, preprocessing: Preprocessing) -> Pixels:
    """Return `source` as an RGB array of shape (height, width, 3). The source is left as it was."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.ndim != 3 or source.shape[2] != 3 or source.size == 0:
            raise InputError(
                f"The image array is {source.dtype} with shape {source.shape}. "
                "Pass RGB uint8 with shape (height, width, 3)."
            )
        if source.shape[:2] == (preprocessing.height, preprocessing.width):
            return source
        source = Image.fromarray(source)
    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        raise InputError(f"Cannot classify a {type(source).__name__}. Pass a path, bytes, PIL image or array.")
    with _reading(os.fspath(source) if isinstance(source, str | os.PathLike) else "the image"):
        if isinstance(source, Image.Image):
            return _prepare(source, None, preprocessing)
        if not isinstance(source, bytes) and Path(source).suffix.lower() in RAW_SUFFIXES:
            raise ValueError("it is a camera's raw file. Develop it into a JPEG or PNG")
        with (
            io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as stream,
            _open(stream) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            side = preprocessing.jpeg_oversampling * max(preprocessing.height, preprocessing.width)
            scaled = image.draft(None, (side, side))
            return _prepare(image, scaled[1][2:] if scaled else None, preprocessing)


def _open(stream: IO[bytes]) -> Image.Image:
    try:
        return Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError:
        stream.seek(0)
        if stream.read(12)[8:] not in _HEIC_BRANDS:
            raise
    stream.seek(0)
    return require("pillow_heif", "heic").HeifImageFile(stream)


def is_image(file: Path) -> bool:
    """Whether it begins as one does."""
    try:
        with file.open("rb") as stream, _open(stream):
            return True
    except (Image.DecompressionBombError, UnavailableError):  # Loading it will say so.
        return True
    except Exception:
        return False


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise InputError(f"Cannot read {name}: it is empty, damaged or not in a known image format.") from None
    except Image.DecompressionBombError:
        raise InputError(f"Cannot read {name}: it has more than the limit of {MAX_PIXELS:,} pixels.") from None
    except MemoryError:
        raise InputError(f"Cannot read {name}: it does not fit in memory.") from None
    except Exception as error:  # Each of Pillow's decoders fails in its own way.
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or str(error).strip()}.") from error


def _prepare(image: Image.Image, extent: tuple[float, float] | None, preprocessing: Preprocessing) -> Pixels:
    """`extent` is the picture's true size, where scaled decoding has rounded the image's size up."""
    image.load()  # TIFF applies its orientation here.
    orientation = None
    with suppress(SyntaxError, ValueError, struct.error):  # Flawed metadata is no reason to refuse a photo.
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    width, height = extent or image.size
    left = image.width - width if orientation in (2, 3, 7, 8) else 0
    top = image.height - height if orientation in (3, 4, 6, 7) else 0
    if orientation in (5, 6, 7, 8):
        left, top, width, height = top, left, height, width
    image = _to_rgb(image, preprocessing)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    return np.asarray(_resize(image, (left, left + width), (top, top + height), preprocessing))


def _resize(image: Image.Image, x: tuple[float, float], y: tuple[float, float], to: Preprocessing) -> Image.Image:
    """The first pass is clipped and rounded, so their order matters, and Pillow's own depends on its version."""
    size, cubic = (to.width, to.height), Image.Resampling.BICUBIC
    if image.height - to.height > max(2 * (image.width - to.width), 0):
        image = image.resize((image.width, to.height), cubic, (0, y[0], image.width, y[1]))
        return image.resize(size, cubic, (x[0], 0, x[1], to.height))
    image = image.resize((to.width, image.height), cubic, (x[0], 0, x[1], image.height))
    return image.resize(size, cubic, (0, y[0], to.width, y[1]))


def _to_rgb(image: Image.Image, preprocessing: Preprocessing) -> Image.Image:
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM"):
        # Pillow's own conversion clips at 255.
        image = Image.fromarray(((np.asarray(image).astype(np.uint32) + 128) // 257).astype(np.uint8))
    elif image.mode in ("I", "F"):
        raise ValueError("its 32-bit pixels have no fixed range. Save it with 8 or 16 bits")
    if image.has_transparency_data:
        background = Image.new("RGBA", image.size, preprocessing.alpha_background)
        image = Image.alpha_composite(background, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def try_loading(source: ImageSource, preprocessing: Preprocessing) -> Pixels | InputError:
    try:
        return load_image(source, preprocessing)
    except InputError as error:
        return error


def unreadable(problems: Sequence[InputError], images: int) -> InputError:
    heading = f"{len(problems)} of {images} images are unreadable. Replace or remove them."
    return InputError("\n  ".join([heading, *map(str, problems)]))


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def read_ahead(read: Callable[[T], R], items: Iterable[T], ahead: int = 32, threads: int | None = None) -> Iterator[R]:
    """`map` on threads, in order, holding at most `ahead` results. Pillow decodes without the GIL."""
    with ThreadPoolExecutor(min(threads or core_count(), 16)) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(read, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def load_batches(sources: Iterable[ImageSource], preprocessing: Preprocessing, size: int) -> Iterator[Pixels]:
    """Arrays of shape (at most `size`, height, width, 3). The next one is decoded while this one is in use."""
    images = read_ahead(lambda source: load_image(source, preprocessing), sources, 2 * size)
    return map(np.stack, batched(images, size))
