"""Finding images on disk, and their labels from the folders that hold them."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from snf_deploy.errors import InputError

# Formats that Pillow cannot decode are listed too, so that such files are reported and not passed over.
_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"),
    *(".avif", ".heic", ".heif", ".jp2", ".ppm", ".pgm"),
}
_SPLIT_NAMES = {"train", "training", "val", "valid", "validation", "test", "testing"}


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str


def _entries(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and p.name != "__MACOSX")


def _is_bundle(folder: Path) -> bool:
    return (folder / "manifest.json").is_file() and (folder / "self-test-0.png").is_file()


def find_images(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every image below `folder`, sorted. Links are followed, except back into a folder above."""
    real = folder.resolve()
    if real not in _above and not _is_bundle(folder):
        for entry in _entries(folder):
            if entry.is_dir():
                yield from find_images(entry, _above | {real})
            elif entry.suffix.lower() in _SUFFIXES:
                yield entry


def expand_folders(paths: Sequence[Path]) -> list[Path]:
    """`paths`, with each folder replaced by the images in it."""
    files = []
    for path in paths:
        found = list(find_images(path)) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} has no images in it. Pass image files, or folders that hold some.")
        files += found
    return files


def read_labelled(root: Path) -> list[Sample]:
    """The images in `root/CLASS/`, at any depth."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Pass a folder that has one subfolder of images per class.")
    samples = [
        # macOS decomposes accents in folder names, and other systems do not.
        Sample(path, unicodedata.normalize("NFC", folder.name))
        for folder in _entries(root)
        if folder.is_dir()
        for path in find_images(folder, frozenset({root.resolve()}))
    ]
    if not samples:
        raise InputError(f"{root} has no images in class folders. Arrange them as {root / 'CLASS' / 'image.jpg'}.")
    labels = {sample.label for sample in samples}
    if garbled := [label for label in labels if any(unicodedata.category(letter) == "Cs" for letter in label)]:
        raise InputError(f"The name of the class folder {garbled[0]!a} in {root} is not UTF-8. Rename it.")
    splits = sorted({s.label for s in samples if s.label.lower() in _SPLIT_NAMES and s.path.parent.parent != root})
    if len(splits) > 1 or 2 * len(splits) >= len(labels):  # A lone "train" among many classes is the vehicle.
        raise InputError(
            f"{root} holds the splits {', '.join(splits)}, not classes. Pass one of them, such as {root / splits[-1]}."
        )
    return samples


def label_indices(samples: Sequence[Sample], labels: Sequence[str]) -> NDArray[np.int64]:
    """Each sample's position in `labels`. Classes are matched by name, never by the order of folders."""
    position = {label: index for index, label in enumerate(labels)}
    if unknown := sorted({sample.label for sample in samples} - position.keys()):
        raise InputError(
            f"The model has no class named {', '.join(unknown)}. Its classes are {', '.join(labels)}. "
            "Rename or remove those folders."
        )
    return np.array([position[sample.label] for sample in samples], np.int64)
