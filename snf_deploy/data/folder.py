"""Finding images on disk."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from snf_deploy.data.images import RAW_SUFFIXES, is_image
from snf_deploy.errors import InputError, listed
from snf_deploy.progress import log

# A file with one of these is taken for an image unopened, so that it is reported if it turns out unreadable.
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"),
    *(".avif", ".heic", ".heif", ".hif", ".jxl", ".jp2", ".ppm", ".pgm"),
}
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
    return suffix in SUFFIXES or (suffix not in RAW_SUFFIXES and file.is_file() and is_image(file))


def find_images(folder: Path) -> Iterator[Path]:
    return filter(looks_like_image, find_files(folder))


def expand_folders(paths: Sequence[Path]) -> list[Path]:
    """`paths`, with each folder replaced by the images in it."""
    files = []
    for path in paths:
        found = {file: looks_like_image(file) for file in find_files(path)} if path.is_dir() else {path: True}
        files += [file for file in found if found[file]]
        if others := [file for file in found if not found[file]]:
            log.warning("In %s, these are no images, and are passed over: %s", path, listed(others, 5))
    if not files:
        raise InputError(f"There are no images in {listed(paths)}. Pass image files, or folders that hold some.")
    return files
