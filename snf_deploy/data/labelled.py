"""Labelled images: class folders or a table, either of which may be divided into splits."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from snf_deploy.data.folder import entries, find_files, is_bundle, looks_like_image
from snf_deploy.data.table import read_table
from snf_deploy.errors import InputError, listed
from snf_deploy.progress import log

_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("val", "valid", "validation"), "val")


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str


def read_labelled(source: Path) -> list[Sample]:
    """Images that are not divided into splits."""
    splits = _read(source)
    if "" not in splits:
        advice = f"Pass one of them, such as {source / max(splits)}." if source.is_dir() else "Pass a table of one."
        raise InputError(f"{source} holds the splits {listed(sorted(splits))}. {advice}")
    return splits[""]


def read_training(source: Path) -> tuple[list[Sample], list[Sample] | None]:
    """The images to train on, and those to validate on if there is such a split. A test split is left alone."""
    by_role: dict[str, list[Sample]] = defaultdict(list)
    for name, samples in (splits := _read(source)).items():
        by_role[_SPLITS[name.lower()] if name else "train"] += samples
    if "train" not in by_role:
        raise InputError(f"{source} holds the splits {listed(sorted(splits))}, and none to train on. Pass one of them.")
    if "test" in by_role:
        log.info("The test images in %s are left for `snf eval`.", source)
    return by_role["train"], by_role.get("val")


def _read(source: Path) -> dict[str, list[Sample]]:
    """By the name of their split, which is empty if they have none."""
    if source.is_file():
        return _from_table(source)
    if not source.is_dir():
        raise InputError(f"{source} is not a folder or a CSV file. Pass one subfolder of images per class, or a table.")
    samples = _from_folders(source)
    labels = {sample.label for sample in samples}
    splits = {s.label for s in samples if s.label.lower() in _SPLITS and s.path.parent.parent != source}
    if len(splits) > 1 or 2 * len(splits) >= len(labels):  # A lone "train" among many classes is the vehicle.
        splits = {label for label in labels if label.lower() in _SPLITS}
        if others := sorted(labels - splits):
            if len(splits) == 1:
                raise InputError(f"{source / min(splits)} could be a split or a class. Pass it alone, or rename it.")
            log.warning("These folders lie beside the splits in %s, and are passed over: %s", source, listed(others))
        nested = {s.label for s in samples if s.path.parent.parent != source}
        # Test images often come with no labels.
        return {
            name: _from_folders(source / name)
            for name in sorted(splits)
            if name in nested or "test" not in name.lower()
        }
    return {"": samples}


def _from_table(file: Path) -> dict[str, list[Sample]]:
    splits = defaultdict(list)
    for path, label, split in read_table(file):
        splits[split].append(Sample(path, label))
    if len(splits) == 1:
        return {"": splits.popitem()[1]}
    if unknown := [repr(name) for name in splits if name.lower() not in _SPLITS]:
        raise InputError(f"The split column of {file} has {listed(unknown)}. Use train, val or test in every row.")
    return splits


def _from_folders(root: Path) -> list[Sample]:
    """The images in `root/CLASS/`, at any depth."""
    samples, others, empty = [], [], []
    for folder in (entry for entry in entries(root) if entry.is_dir() and not is_bundle(entry)):
        if any(unicodedata.category(letter) == "Cs" for letter in folder.name):
            raise InputError(f"The name of the class folder {folder.name!a} in {root} is not UTF-8. Rename it.")
        files = {file: looks_like_image(file) for file in find_files(folder, frozenset({root.resolve()}))}
        # macOS decomposes accents in folder names, and other systems do not.
        samples += [Sample(file, unicodedata.normalize("NFC", folder.name)) for file in files if files[file]]
        others += [file for file in files if not files[file] and any(files.values())]
        empty += [] if any(files.values()) or folder.suffix == ".logs" else [folder.name]
    loose = [entry for entry in entries(root) if not entry.is_dir()]
    tables = [file for file in loose if file.suffix.lower() == ".csv"]
    if tables and len({sample.label for sample in samples}) < 2:
        raise InputError(f"{root} has no folder for each class. If {tables[0]} has the labels, pass that file.")
    if not samples:
        raise InputError(f"{root} has no images in class folders. Arrange them as {root / 'CLASS' / 'image.jpg'}.")
    for things, problem in (
        ([file for file in loose if looks_like_image(file) or not file.exists()], "are in no class folder"),
        (others, "are no images"),
        (empty, "are folders with no images"),
    ):
        if things:
            log.warning("In %s, these %s, and are passed over: %s", root, problem, listed(things, 5))
    return samples


def label_indices(samples: Sequence[Sample], labels: Sequence[str]) -> NDArray[np.int64]:
    """Each sample's position in `labels`. Classes are matched by name, never by the order of folders."""
    position = {label: index for index, label in enumerate(labels)}
    if unknown := sorted({sample.label for sample in samples} - position.keys()):
        raise InputError(
            f"The model has no class named {listed(unknown)}. Its classes are {listed(labels)}. Rename or remove those."
        )
    return np.array([position[sample.label] for sample in samples], np.int64)
