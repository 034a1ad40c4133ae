"""Public data sets, read as their authors ship them. Each gives its training images and its test images."""

from collections.abc import Callable
from pathlib import Path

from scipy.io import loadmat

from snf_deploy.data.labelled import Sample, label_indices, read_labelled
from snf_deploy.errors import InputError

Splits = tuple[list[Sample], list[Sample]]


def _rows(file: Path) -> list[list[str]]:
    """Each line's first word, and the rest of it."""
    return [line.strip().split(maxsplit=1) for line in file.read_text("utf-8").splitlines() if line.strip()]


def _vtab(root: Path, split: str) -> list[Sample]:
    return [Sample(root / file, label) for file, label in _rows(root / f"{split}.txt")]


def _birds(root: Path, split: str) -> list[Sample]:
    """CUB-200-2011 and NABirds."""
    labels, splits = (dict(_rows(root / name)) for name in ("image_class_labels.txt", "train_test_split.txt"))
    files = _rows(root / "images.txt")
    return [Sample(root / "images" / file, labels[key]) for key, file in files if splits[key] == split]


def _flowers(root: Path, split: str) -> list[Sample]:
    labels, numbers = loadmat(root / "imagelabels.mat")["labels"][0], loadmat(root / "setid.mat")[split][0]
    return [Sample(root / "jpg" / f"image_{number:05}.jpg", str(labels[number - 1])) for number in numbers]


def _dogs(root: Path, split: str) -> list[Sample]:
    files = [root / "Images" / file for file in loadmat(root / f"{split}_list.mat", squeeze_me=True)["file_list"]]
    return [Sample(file, file.parent.name) for file in files]


def _cars(root: Path, split: str) -> list[Sample]:
    file = "devkit/cars_train_annos.mat" if split == "train" else "cars_test_annos_withlabels.mat"
    notes = loadmat(root / file, squeeze_me=True)["annotations"]
    return [Sample(root / f"cars_{split}" / note["fname"], str(note["class"])) for note in notes]


def _food(root: Path, split: str) -> list[Sample]:
    return [Sample(root / "images" / f"{name}.jpg", name.split("/")[0]) for (name,) in _rows(root / "meta" / split)]


def _pets(root: Path, split: str) -> list[Sample]:
    rows = _rows(root / "annotations" / f"{split}.txt")
    return [Sample(root / "images" / f"{name}.jpg", numbers.split()[0]) for name, numbers in rows]


def _aircraft(root: Path, split: str) -> list[Sample]:
    rows = _rows(root / "data" / f"images_variant_{split}.txt")
    return [Sample(root / "data" / "images" / f"{name}.jpg", variant) for name, variant in rows]


def _folders(root: Path, split: str) -> list[Sample]:
    return read_labelled(root / split)


# What tells the layout → its reader, and its names for the two splits.
_LAYOUTS: dict[str, tuple[Callable[[Path, str], list[Sample]], str, str]] = {
    "train800val200.txt": (_vtab, "train800val200", "test"),
    "train_test_split.txt": (_birds, "1", "0"),
    "setid.mat": (_flowers, "trnid", "tstid"),
    "train_list.mat": (_dogs, "train", "test"),
    "devkit/cars_train_annos.mat": (_cars, "train", "test"),
    "meta/train.txt": (_food, "train.txt", "test.txt"),
    "annotations/trainval.txt": (_pets, "trainval", "test"),
    "data/images_variant_trainval.txt": (_aircraft, "trainval", "test"),
    "test/*/*": (_folders, "train", "test"),
    "val/*/*": (_folders, "train", "val"),  # ImageNet, whose test images have no labels.
}


def read_splits(root: Path) -> Splits:
    for sign, (read, train, test) in _LAYOUTS.items():
        if any(root.glob(sign)):
            return read(root, train), read(root, test)
    raise InputError(f"{root} is in no known layout. It should hold one of {', '.join(_LAYOUTS)}.")


def read_other_domain(root: Path, labels: list[str]) -> list[Sample]:
    """Class folders, matched by name. ImageNetV2 names them by their place among ImageNet's sorted classes."""
    samples = read_labelled(root)
    if all(sample.label.isdigit() for sample in samples) and not any(map(str.isdigit, labels)):
        names = {str(place): label for place, label in enumerate(labels)}
        samples = [Sample(sample.path, names.get(sample.label, sample.label)) for sample in samples]
    label_indices(samples, labels)  # Refuses other classes.
    return samples
