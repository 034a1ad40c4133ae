"""Reports and CSV, with names that are markup or formulas."""

import csv
import io
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import colours
import numpy as np
import pytest
import tiny  # noqa: F401  Registers the backbone.

from snf_deploy import extras
from snf_deploy.cli.spreadsheet import _guarded
from snf_deploy.data.labelled import Sample
from snf_deploy.data.metrics import Answers
from snf_deploy.report.answers import answer_sections, disagreement_section

NAMES = {"1": '<img src=x onerror="alert(1)">', "2": "=1+1", "10": "{{ 7*7 }} & $x^$", "猫": "猫"}
FILE = '"><script>alert(2)<.png'


class Parsed(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text, self.addresses = set(), [], []
        self.feed(Path(file).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


@pytest.fixture
def hostile(snf, data):
    for label, name in NAMES.items():
        shutil.copytree(data / label, Path("data", name))
    colours.write_folder(Path("one"), 1, labels=("猫",), seed=9)
    Path("one/猫/9-0.png").rename(Path("data", NAMES["2"], FILE))


def test_every_report_shows_names_as_text_and_loads_nothing(snf, hostile):
    for command, sections in [
        (
            "train --data data --backbone tiny_vit --epochs 2 --flow-layers 2",
            ["Learning curves", "What the flows learned"],
        ),
        ("export --checkpoint run.pt --target onnx --device cpu", ["Where engine and model disagree"]),
        ("optimize --checkpoint run.pt --target onnx --device cpu --max-drop 0", ["Accuracy and latency"]),
        ("eval run.onnx --data data", [f"{NAMES['2']}/{FILE}", f"labelled {NAMES['2']}"]),
    ]:
        code, _, message = snf(*command.split(), "--report", "report.html", "--overwrite")
        assert code == 0, message
        page = Parsed("report.html")
        assert {*sections, "Confusion matrix", "Worst mistakes", *NAMES.values()} <= set(page.text)
        assert not page.tags & {"script", "onerror", "link"}
        assert all(address.startswith("data:image/") for address in page.addresses)

    for name, cause in [("report.html", "already exists"), ("run.onnx/a.html", "into a bundle"), ("run.pt", ".html")]:
        assert cause in snf("train", "--data", "absent", "--report", name)[2]
    Path("mine.html").write_text("mine")
    assert "not a report" in snf("eval", "run.onnx", "--data", "data", "--report", "mine.html", "--overwrite")[2]


def test_the_sections_count_and_rank_what_the_answers_hold(data):
    samples = [Sample(data / "1" / f"0-{index}.png", label) for index, label in enumerate("aabb")]
    truth, logits = np.array([0, 0, 1, 1]), np.float32([[1, 0], [0, 1], [5, 0], [2, 0]])
    accuracy, confusion, worst = answer_sections(answers := Answers(samples, truth, logits, ("a", "b")))
    assert [(name, count, cell.text) for name, count, cell in accuracy.rows] == [("b", 2, "0.0%"), ("a", 2, "50.0%")]
    assert [[cell.text for cell in row[1:]] for row in confusion.rows] == [[1, 1], [2, ""]]
    assert [picture.caption[-1] for picture in worst.thumbnails] == ["1/0-2.png", "1/0-3.png", "1/0-1.png"]
    other = Answers(samples, truth, np.float32([[1, 0], [0, 1], [0, 1], [2, 0]]), ("a", "b"))
    (only,) = disagreement_section(answers, other, "model").thumbnails
    assert only.caption == ["labelled b", "engine: a (99%)", "model: b (73%)", "1/0-2.png"]


def test_csv_has_a_row_for_every_file_and_no_formula(snf, stored, data):
    shutil.copy(data / "猫" / "0-1.png", name := '=cmd|"a,b"\n.png')
    code, out, _ = snf("predict", stored(), name, "@absent.png", "--csv", "--top-k", 2)
    first, second = csv.DictReader(io.StringIO(out.removeprefix("\ufeff"), newline=""))
    expected = json.loads(snf("predict", stored(), name, "--json", "--top-k", 2)[1])
    assert (code, out[0], first["path"], first["label"], first["error"]) == (2, "\ufeff", f"'{name}", "猫", "")
    assert (first["label_2"], float(first["score_2"])) == tuple(expected["top"][1].values())
    assert (second["path"], second["label"], "No such file" in second["error"]) == ("'@absent.png", "", True)


def test_only_text_that_a_spreadsheet_would_change_is_guarded():
    changed = [
        "=A1",
        " +1",
        "-x",
        "@a",
        "\tx",
        "＝1",
        "007",
        "1-2",
        "1e5",
        "1.10",
        "SEPT2",
        "3:15 pm",
        "TRUE",
        "'x",
        "1" * 16,
    ]
    assert [_guarded(text) for text in changed] == [f"'{text}" for text in changed]
    assert _guarded("a;=1\n@b") == "a;'=1\n'@b"
    kept = ["cat", "10", "0", "photos/1.jpg", "may", "a=b", "", 0.5]
    assert list(map(_guarded, kept)) == kept


def test_doctor_says_how_to_get_what_is_missing(snf, monkeypatch):
    monkeypatch.setattr(
        extras, "is_installed", lambda name, real=extras.is_installed: name != "openvino" and real(name)
    )
    found = {line["ability"]: line for line in map(json.loads, snf("doctor", "--json")[1].splitlines())}
    assert found["onnx on cpu"]["works"]
    assert (found["openvino on cpu"]["works"], "snf-deploy[openvino]" in found["openvino on cpu"]["detail"]) == (
        False,
        True,
    )
