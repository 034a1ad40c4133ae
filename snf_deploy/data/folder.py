"""Finding images on disk."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from snf_deploy.data.images import is_image
from snf_deploy.errors import InputError

# A file with one of these is taken for an image unopened, so that it is reported if it turns out unreadable.
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"),
    *(".avif", ".heic", ".heif", ".hif", ".jxl", ".jp2", ".ppm", ".pgm"),
}
# Cameras' raw files would open as TIFF, and give their thumbnails.
_RAW = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
_SYSTEM = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "__pycache__", "icon\r"}


def entries(folder: Path) -> list[Path]:
    """Sorted, and without what systems and tools leave."""
    return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and p.name.lower() not in _SYSTEM)


def is_bundle(folder: Path) -> bool:
    return (folder / "manifest.json").is_file() and (folder / "self-test-0.png").is_file()


def find_files(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file below `folder`, sorted. Links are followed, except back into a folder above."""
    real = folder.resolve()
    if real not in _above and not is_bundle(folder):
        for entry in entries(folder):
            yield from find_files(entry, _above | {real}) if entry.is_dir() else [entry]


def looks_like_image(file: Path) -> bool:
    """By its extension, or else by its content."""
    suffix = file.suffix.lower()
    return suffix in SUFFIXES or (suffix not in _RAW and file.is_file() and is_image(file))


def find_images(folder: Path) -> Iterator[Path]:
    return filter(looks_like_image, find_files(folder))


def expand_folders(paths: Sequence[Path]) -> list[Path]:
    """`paths`, with each folder replaced by the images in it."""
    files = []
    for path in paths:
        found = list(find_images(path)) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} has no images in it. Pass image files, or folders that hold some.")
        files += found
    return files
