"""Data as people keep it gives the model that a clean folder does, or a message that names the cause."""

import shutil
import subprocess
import sys
import unicodedata

import colours
import numpy as np
import pillow_heif
import pytest
import tiny
import torch
from PIL import Image
from test_images import SIZE, encoded, exif_of

from snf_deploy import extras
from snf_deploy.data.images import load_image
from snf_deploy.data.labelled import read_labelled, read_training
from snf_deploy.errors import InputError
from snf_deploy.export.evidence import gather
from snf_deploy.train.pipeline import train


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    data = colours.write_folder(tmp_path_factory.mktemp("clean"), 10)
    return data, trained(data, tmp_path_factory.mktemp("run"))


def trained(data, folder):
    return train(data, folder / "run.pt", tiny.recipe(epochs=1), device="cpu")


def assert_same_model(found, expected):
    assert (found.metadata.labels, found.metadata.validation) == (
        expected.metadata.labels,
        expected.metadata.validation,
    )
    torch.testing.assert_close(found.state, expected.state, atol=0, rtol=0)


def test_a_messy_folder(clean, tmp_path, caplog):
    data = clean[0]
    messy, elsewhere = tmp_path / "my photos" / "train", tmp_path / "elsewhere"
    savers = [
        ("IMG.JPG", lambda image: encoded(image)),
        ("深/い/صورة.jpeg", lambda image: encoded(image, "BMP")),
        ("no extension", lambda image: encoded(image, "TIFF")),
        ("a.dat", lambda image: encoded(image, "WEBP", lossless=True)),
        ("b.png", lambda image: encoded(image.transpose(Image.Transpose.ROTATE_90), exif=exif_of(6))),
        ("c.png", lambda image: encoded(image.convert("RGBA"))),
    ]
    for number, sample in enumerate(read_labelled(data)[::-1]):
        name, save = savers[number % len(savers)]
        (file := (elsewhere if sample.label == "2" else messy / sample.label) / str(number) / name).parent.mkdir(
            parents=True
        )
        file.write_bytes(save(Image.open(sample.path)))
    (messy / "2").symlink_to(elsewhere)
    for name in (
        ".DS_Store",
        "__MACOSX/1/a.png",
        ".ipynb_checkpoints/a.png",
        "1/._a.png",
        "1/Thumbs.db",
        "1/notes.txt",
    ):
        (messy / name).parent.mkdir(parents=True, exist_ok=True)
        (messy / name).write_bytes(b"x")
    (messy / "unused").mkdir()
    shutil.copy(data / "1" / "0-0.png", messy / "1" / "copy.png")
    for place in (messy / "1", messy / "10", messy):
        Image.new("RGB", (9, 9)).save(place / "both.png")
    colours.write_folder(messy.with_name("Test"), 1, seed=5)
    checkpoint = trained(messy.parent, tmp_path)
    assert_same_model(checkpoint, clean[1])
    for cause in (
        "notes.txt",
        "no images, and are passed over: unused",
        "in no class folder",
        "more than one label",
        "copies",
    ):
        assert cause in caplog.text
    assert "Thumbs" not in caplog.text
    assert len(gather(checkpoint, None).unseen) == 8


def test_a_validation_split_is_used_and_its_overlap_named(clean, tmp_path, caplog):
    shutil.copytree(clean[0], tmp_path / "data" / "training")
    val = colours.write_folder(tmp_path / "data" / "val", 3, labels=("1", "2"), seed=1)
    shutil.copy(clean[0] / "1" / "0-0.png", val / "1" / "leaked.png")
    colours.write_folder(tmp_path / "data" / "training", 1, labels=("猫",), seed=2)
    assert trained(tmp_path / "data", tmp_path).metadata.validation.images == 6
    assert "leaked.png" in caplog.text
    assert "accuracy is unknown: 10, 猫" in caplog.text


def test_a_class_of_one_image_is_learnt_and_named(tmp_path, caplog):
    data = colours.write_folder(colours.write_folder(tmp_path / "data", 10, labels=("1", "2")), 1, labels=("10",))
    assert trained(data, tmp_path).evaluate(data).per_class["10"] == 1
    assert "accuracy is unknown: 10" in caplog.text


def test_a_class_that_is_named_like_a_split_is_not_taken_for_one(tmp_path):
    for name in ("valid", "invalid"):
        colours.write_folder(tmp_path / name, 1)
    with pytest.raises(InputError, match=r"valid.*split or a class"):
        read_training(tmp_path)


def test_splits_by_other_names_and_in_the_wrong_place(tmp_path):
    for name in ("training_set", "Test Data", "extra"):
        colours.write_folder(tmp_path / "a" / name, 1)
        colours.write_folder(tmp_path / "b" / "cat" / name, 1)
    (tmp_path / "a" / "val").mkdir()
    Image.new("RGB", (9, 9)).save(tmp_path / "a" / "val" / "unlabelled.png")
    own, validation = read_training(tmp_path / "a")
    assert ({sample.path.parts[-3] for sample in own}, validation) == ({"training_set"}, None)
    with pytest.raises(InputError, match="splits above the classes"):
        read_training(tmp_path / "b")


def test_scoring_names_every_unreadable_image(clean, tmp_path):
    for name in ("1/a.jpg", "2/b.jpg"):
        (shutil.copytree(clean[0], tmp_path, dirs_exist_ok=True) / name).touch()
    for call in (lambda: clean[1].evaluate(tmp_path), lambda: gather(clean[1], tmp_path)):
        with pytest.raises(InputError, match=r"(?s)2 of 42.*a\.jpg.*b\.jpg"):
            call()


def test_a_spreadsheets_table_gives_the_same_model(clean, tmp_path):
    samples = read_labelled(shutil.copytree(clean[0], tmp_path / "Fotos"))
    rows = [f"{n};C:\\Users\\Jö\\fotos\\{s.label}\\{s.path.name.upper()}; {s.label} ;" for n, s in enumerate(samples)]
    text = "\r\n".join(["Meine Bilder, 2026;;;", ";;;", "Nr;Datei;Label;", *rows[::-1], ";;;", ""])
    (tmp_path / "labels.csv").write_bytes(text.encode("utf-8-sig"))
    checkpoint = trained(tmp_path / "labels.csv", tmp_path)
    assert_same_model(checkpoint, clean[1])
    assert len(gather(checkpoint, None).unseen) == 8


@pytest.fixture
def table(tmp_path):
    for name in ("a/1.jpg", "b/1.jpg", "b/my photo, 2.png", unicodedata.normalize("NFD", "b/é.jpg")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def read(content):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(s.path.relative_to(tmp_path).as_posix(), s.label) for s in read_training(tmp_path / "t.csv")[0]]

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a/1.jpg,007", ("a/1.jpg", "007")),
        ("a/1.jpg 3\n", ("a/1.jpg", "3")),
        ("kind\tfile\ngolden retriever\t.\\b\\1.jpg", ("b/1.jpg", "golden retriever")),
        ('sep=,\nfile,label\n"my photo, 2.png","a, ""b"""', ("b/my photo, 2.png", 'a, "b"')),
        (",path,Class Name,note\n0,é.jpg,NA,blurred", (unicodedata.normalize("NFD", "b/é.jpg"), "NA")),
        ("file,label,split\na/1.jpg,x,train\nb/1.jpg,y,test\né.jpg,,test", ("a/1.jpg", "x")),
    ],
)
def test_tables(table, text, expected):
    assert table(text) == [expected]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a/1.jpg,é".encode("cp1252"), "CSV UTF-8"),
        ("file,label\n", "No row"),
        ("a/1.jpg,\nb/1.jpg,y\n,z", "(?s)2 bad rows.*line 1 has no label.*line 3 has no file"),
        ("1.jpg,x", "1.jpg could be"),
        ("c/1.jpg,x", "c/1.jpg was not found"),
        ("id,file,label\n1,a/1.jpg,", "line 2 has no label"),
        ("file,label\na/1.jgp,x\nb/1.jpg,y", "a/1.jgp was not found"),
        ('a/1.jpg,"x\nb/1.jpg,y', "Check the quotes"),
        ("C:\\train\\a\\1.jpg,x\nC:\\test\\a\\1.jpg,y", "would both be"),
        ("x/a/1.jpg,x", "was not found"),
        ("IMG a/1.jpg", "No row"),
        ("a/1.jpg,x,y", "not clear which column"),
        ("file,label\na/1.jpg,cat, tabby", "line 2 has more cells"),
        ("file,label,split\na/1.jpg,x,train\nb/1.jpg,y,", "split column"),
    ],
)
def test_bad_tables(table, content, cause):
    with pytest.raises(InputError, match=cause):
        table(content)


def test_avif_and_a_phones_turned_heic(photo, tmp_path, monkeypatch):
    turned = photo.transpose(Image.Transpose.ROTATE_90)
    pillow_heif.from_pillow(turned).save(heic := tmp_path / "a.jpg", quality=90, exif=exif_of(6).tobytes())
    for source in (heic, encoded(turned, "AVIF", quality=90, exif=exif_of(6))):
        assert np.abs(load_image(source, SIZE).astype(int) - load_image(photo, SIZE)).mean() < 2
    monkeypatch.setattr(extras, "is_installed", lambda _: False)
    with pytest.raises(InputError, match=r"a\.jpg.*snf-deploy\[heic\]"):
        load_image(heic, SIZE)


_UNDER_A_CAP = """
import resource, sys
from snf_deploy.data.images import Preprocessing, load_image
size = resource.getpagesize() * int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (size + (100 << 20),) * 2)
for file in sys.argv[1:]:
    try: print(load_image(file, Preprocessing(8, 8)).shape)
    except Exception as error: print(error)
"""


def test_a_200_megapixel_photo_loads_and_a_larger_image_is_refused_unread(tmp_path):
    Image.new("L", (16320, 12240), 99).save(tmp_path / "phone.jpg")
    Image.new("1", (16000, 16000)).save(tmp_path / "over.png")
    jpeg = encoded(Image.new("RGB", (8, 8)), "JPEG")
    frame = jpeg.index(b"\xff\xc0") + 5
    (tmp_path / "far.jpg").write_bytes(jpeg[:frame] + b"\xea\x60\xea\x60" + jpeg[frame + 4 :])
    command = [sys.executable, "-c", _UNDER_A_CAP, "phone.jpg", "over.png", "far.jpg"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    refusals = [f"Cannot read {name}: it has more than the limit of 250,000,000 pixels." for name in command[-2:]]
    assert done.stdout.splitlines() == ["(8, 8, 3)", *refusals]
