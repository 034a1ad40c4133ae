"""The sections about a classifier's answers on labelled images. They need no torch."""

import io
from collections import Counter
from collections.abc import Iterator

import numpy as np
from PIL import Image

from snf_deploy.data.images import Preprocessing, load_image
from snf_deploy.data.metrics import Answers, softmax
from snf_deploy.report.page import Cell, Picture, Section

_THUMBNAILS, _THUMBNAIL = 24, Preprocessing(160, 160)
_MATRIX_CLASSES = 40  # With more, a page shows the matrix of those that are most often confused.


def answer_sections(answers: Answers) -> Iterator[Section]:
    score, labels, found = answers.score(), answers.labels, answers.logits.argmax(1)
    counts = Counter(labels[index] for index in answers.truth)
    rows = [(name, counts[name], Cell(f"{share:.1%}", share)) for name, share in score.per_class.items()]
    mean = np.mean(list(score.per_class.values()))
    text = f"{score.accuracy:.2%} of {score.images} images are right. The mean over classes is {mean:.2%}."
    yield Section("Accuracy", text, heading=("Class", "Images", "Right"), rows=sorted(rows, key=lambda r: r[2].shade))
    yield _confusion(answers)

    wrong = np.flatnonzero(found != answers.truth)
    worst = wrong[_chances(answers, answers.truth)[wrong].argsort()][:_THUMBNAILS]
    text = f"Of {len(wrong)} mistakes, those that left the true class least chance. Look for wrong labels here."
    thumbnails = [_thumbnail(answers, row, f"taken for {_verdict(answers, row)}") for row in worst]
    yield Section("Worst mistakes", text if len(wrong) else "There are none.", thumbnails=thumbnails)


def disagreement_section(engine: Answers, model: Answers, model_name: str) -> Section:
    chosen = engine.logits.argmax(1)
    rows = np.flatnonzero(chosen != model.logits.argmax(1))
    shown = rows[_chances(model, chosen)[rows].argsort()][:_THUMBNAILS]
    return Section(
        "Where engine and model disagree",
        f"The engine and the {model_name} give different labels to {len(rows)} of {len(chosen)} images.",
        thumbnails=[
            _thumbnail(engine, r, f"engine: {_verdict(engine, r)}", f"model: {_verdict(model, r)}") for r in shown
        ],
    )


def _confusion(answers: Answers) -> Section:
    pairs = Counter(zip(answers.truth.tolist(), answers.logits.argmax(1).tolist(), strict=True))
    confused = Counter(dict.fromkeys((index for pair in pairs for index in pair), 0))
    for (truth, found), count in pairs.items():
        confused.update(dict.fromkeys((truth, found), count * (truth != found)))
    shown, totals = sorted(index for index, _ in confused.most_common(_MATRIX_CLASSES)), np.bincount(answers.truth)

    def cell(truth: int, found: int) -> Cell:
        count = pairs[truth, found]
        return Cell(count or "", (count / totals[truth]) ** 0.5 if count else 0, truth != found)

    text = "A row is a true class, and a column the answer."
    if len(shown) < len(confused):
        text += f" These are the {len(shown)} classes, of {len(confused)}, that are most often confused."
    rows = [(answers.labels[truth], *(cell(truth, found) for found in shown)) for truth in shown]
    return Section("Confusion matrix", text, heading=("", *(answers.labels[i] for i in shown)), rows=rows, upright=True)


def _chances(answers: Answers, classes: np.ndarray) -> np.ndarray:
    return np.array([softmax(row)[index] for row, index in zip(answers.logits, classes, strict=True)])


def _verdict(answers: Answers, row: int) -> str:
    return f"{answers.labels[answers.logits[row].argmax()]} ({softmax(answers.logits[row]).max():.0%})"


def _thumbnail(answers: Answers, row: int, *lines: str) -> Picture:
    """Encoded anew, so that it carries none of the file's metadata."""
    sample = answers.samples[row]
    Image.fromarray(load_image(sample.path, _THUMBNAIL)).save(stream := io.BytesIO(), "JPEG", quality=85)
    return Picture(stream.getvalue(), "jpeg", [f"labelled {sample.label}", *lines, "/".join(sample.path.parts[-2:])])
