"""Labelled images: class folders or a table, either of which may be divided into splits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from snf_deploy.data.folder import entries, find_files, find_images, is_bundle, looks_like_image
from snf_deploy.data.table import read_table
from snf_deploy.errors import InputError, listed
from snf_deploy.progress import log

_SPLIT = re.compile(r"(?:(train)(?:ing)?|(val)(?:id|idation)?|(test)(?:ing)?)(?:[-_ ]?(?:set|data|images))?", re.I)


def _role(name: str) -> str | None:
    """train, val or test, if `name` is that of a split."""
    return (match := _SPLIT.fullmatch(name)) and match[match.lastindex or 0].lower()


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str


def read_labelled(source: Path) -> list[Sample]:
    """Images that are not divided into splits, or the test rows of a table that is."""
    splits = _read(source)
    if source.is_file() and (tests := [s for name in splits if _role(name) == "test" for s in splits[name]]):
        log.warning("Of the rows of %s, only those of its test split are used.", source)
        return tests
    if "" not in splits:
        advice = f"Pass one of them, such as {source / min(splits)}." if source.is_dir() else "Pass a table of one."
        raise InputError(f"{source} holds the splits {listed(sorted(splits))}. {advice}")
    return splits[""]


def read_training(source: Path) -> tuple[list[Sample], list[Sample] | None]:
    """The images to train on, and those to validate on if there is such a split. A test split is left alone."""
    by_role: dict[str | None, list[Sample]] = defaultdict(list)
    for name, samples in (splits := _read(source)).items():
        by_role[_role(name) if name else "train"] += samples
    if "train" not in by_role:
        raise InputError(f"{source} holds the splits {listed(sorted(splits))}, and none to train on. Pass one of them.")
    if "test" in by_role:
        log.info("The test split of %s is left alone. A command uses it only if --data names it.", source)
    return by_role["train"], by_role.get("val")


def _read(source: Path) -> dict[str, list[Sample]]:
    """By the name of their split, which is empty if they have none."""
    if not (source.is_dir() or source.is_file()):
        raise InputError(f"{source} is not a folder or a CSV file. Pass one subfolder of images per class, or a table.")
    splits = _from_table(source) if source.is_file() else _from_splits(source) or {"": _from_folders(source)}
    alike = defaultdict(set)
    for label in {sample.label for samples in splits.values() for sample in samples}:
        alike[" ".join(label.casefold().split())].add(label)
    if twins := sorted(" and ".join(map(repr, sorted(labels))) for labels in alike.values() if len(labels) > 1):
        log.warning("These differ only in case or spaces, and count as separate classes: %s", listed(twins))
    return splits


def _from_table(file: Path) -> dict[str, list[Sample]]:
    splits = defaultdict(list)
    for row in read_table(file):
        if row.label:
            splits[row.split].append(Sample(row.path, row.label))
    if not splits:
        raise InputError(f"No row of {file} has a label. Add them.")
    if len(splits) == 1:
        return {"": splits.popitem()[1]}
    if unknown := [repr(name) for name in splits if not _role(name)]:
        raise InputError(f"The split column of {file} has {listed(unknown)}. Use train, val or test in every row.")
    return splits


def _has_images(folder: Path) -> bool:
    return any(find_images(folder))


def _from_splits(root: Path) -> dict[str, list[Sample]]:
    """Nothing if its folders are classes. A split with no class folders has no labels, and is left out."""
    folders = [entry for entry in entries(root) if entry.is_dir()]
    named = [folder for folder in folders if _role(folder.name)]
    if not (nested := [folder for folder in named if any(map(_has_images, filter(Path.is_dir, entries(folder))))]):
        return {}
    others = [folder.name for folder in folders if folder not in named and _has_images(folder)]
    if others and len(named) == 1:
        if len(others) > 2:  # A lone "train" among many classes is the vehicle.
            return {}
        raise InputError(f"{named[0]} could be a split or a class. Pass it alone, or rename it.")
    if others:
        log.warning("These folders lie beside the splits in %s, and are passed over: %s", root, listed(others))
    return {folder.name: _from_folders(folder) for folder in nested}


def _from_folders(root: Path) -> list[Sample]:
    """The images in `root/CLASS/`, at any depth."""
    samples, others, empty = [], [], []
    for folder in (entry for entry in entries(root) if entry.is_dir() and not is_bundle(entry)):
        if any(unicodedata.category(letter) == "Cs" for letter in folder.name):
            raise InputError(f"The name of the class folder {folder.name!a} in {root} is not UTF-8. Rename it.")
        files = {file: looks_like_image(file) for file in find_files(folder, frozenset({root.resolve()}))}
        # macOS decomposes accents in folder names, and other systems do not.
        samples += [Sample(file, unicodedata.normalize("NFC", folder.name)) for file in files if files[file]]
        if any(files.values()):
            others += [file for file in files if not files[file]]
        elif folder.suffix != ".logs":
            empty.append(folder.name)
        if len(inner := [entry.name for entry in entries(folder) if _role(entry.name) and entry.is_dir()]) > 1:
            raise InputError(f"{folder} holds the splits {listed(inner)}. Put the splits above the classes.")
    loose = [entry for entry in entries(root) if not entry.is_dir()]
    tables = [file for file in loose if file.suffix.lower() == ".csv"]
    if tables and len({sample.label for sample in samples}) < 2:
        log.warning("If %s has the labels, pass that file.", tables[0])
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
