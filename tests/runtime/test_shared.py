"""A shared engine on a device: choosing tasks, and changing them."""

import subprocess
import sys
from dataclasses import replace

import colours
import numpy as np
import pytest
from test_trust import edit, flip_a_bit

from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.runtime import Classifier, classifier
from snf_deploy.runtime.bundle import check_replaceable, open_bundle, task_file
from snf_deploy.runtime.updates import apply_update, read_update, remove_tasks

on_the_cpu = pytest.mark.parametrize("target", ["onnx", "openvino"])
IMAGES = colours.pixels(11)
TASKS = ["pair", "colours", "colours"] * 3 + ["pair"] * 2


@pytest.fixture
def update(stored):
    """It adds the task `third` to the shared bundle for OpenVINO."""
    return stored().parents[1] / "v2" / "third.update"


@on_the_cpu
def test_every_way_to_ask_gives_the_same_answers(shared, target, monkeypatch):
    tasks = Classifier(shared(target), "cpu", threads=2)
    alone = [tasks.predict(image, task) for image, task in zip(IMAGES, TASKS, strict=True)]
    assert [(found.task, len(found.logits)) for found in alone[:2]] == [("pair", 2), ("colours", 4)]
    for found, expected in zip(tasks.predict_batch(IMAGES, TASKS), alone, strict=True):
        np.testing.assert_allclose(found.logits, expected.logits, atol=1e-4)
    np.testing.assert_allclose(tasks.for_task("pair").logits(IMAGES)[3], alone[3].logits, atol=1e-4)
    with_a_gap = list(tasks.predict_each(["absent.jpg", *IMAGES[1:]], TASKS))
    assert [found.task for found in with_a_gap[1:]] == TASKS[1:]

    load, loads = classifier.load_image, []
    monkeypatch.setattr(classifier, "load_image", lambda *given: loads.append(1) or load(*given))
    both = tasks.predict_tasks(IMAGES[1])
    assert (list(both), len(loads)) == (["colours", "pair"], 1)
    np.testing.assert_allclose(both["colours"].logits, alone[1].logits, atol=1e-4)


def test_a_wrong_choice_of_task_names_the_tasks(shared):
    tasks = Classifier(shared())
    for call, cause in [
        (lambda: tasks.predict(IMAGES[0]), "none was chosen.*colours, pair"),
        (lambda: tasks.labels, "none was chosen"),
        (lambda: tasks.predict_batch(IMAGES, "other"), "no task named other.*colours, pair"),
        (lambda: tasks.predict(IMAGES[0], TASKS), "predict_tasks"),
        (lambda: tasks.predict_batch(IMAGES, TASKS[1:]), "more images than tasks"),
        (lambda: tasks.predict_batch(IMAGES[1:], TASKS), "more tasks than images"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def test_an_update_reuses_the_compiled_engine_and_leaves_a_running_classifier_alone(shared, update, cache_folder):
    running = Classifier(bundle := shared("openvino"))
    (compiled,) = cache_folder.glob("engines/*/[!.]*")
    apply_update(bundle, update)
    remove_tasks(bundle, "pair")
    assert Classifier(bundle).tasks == ("colours", "third")
    assert len(list(bundle.glob("task-*"))) == 2
    assert list(cache_folder.glob("engines/*/[!.]*")) == [compiled]
    assert running.predict(IMAGES[0], "pair").task == "pair"
    with pytest.raises(InputError, match="already has a task named third"):
        apply_update(bundle, update)
    assert apply_update(bundle, update, overwrite=True).name == "third"


def test_a_refused_change_leaves_every_file_as_it_was(shared, update, tmp_path):
    bundle, other, good = shared("openvino"), shared("onnx"), read_update(update)
    before = {file: file.read_bytes() for file in (*bundle.iterdir(), *other.iterdir())}
    (tmp_path / "cut").write_bytes(update.read_bytes()[:-1])
    test = replace(good.task.self_test, logits=good.task.self_test.logits[::-1])
    replace(good, task=replace(good.task, self_test=test)).write(tmp_path / "wrong")
    for call, cause in [
        (lambda: apply_update(other, update), "checked on another engine"),
        (lambda: apply_update(bundle, tmp_path / "cut"), "truncated or damaged"),
        (lambda: apply_update(bundle, tmp_path / "wrong"), "third .* failed its self-test"),
        (lambda: apply_update(bundle, bundle / "model.bin"), "is not an update"),
        (lambda: remove_tasks(bundle, ["pair", "other"]), "no task named other"),
        (lambda: remove_tasks(bundle, ["pair", "colours"]), "would have no task"),
    ]:
        with pytest.raises((InputError, CheckFailedError), match=cause):
            call()
    assert {file: file.read_bytes() for file in (*bundle.iterdir(), *other.iterdir())} == before


_DIE_AT_A_RENAME = """
import os, pathlib, sys
from snf_deploy.runtime.updates import install, read_update
left = [int(sys.argv[3])]
def count(event, _):
    left[0] -= event == "os.rename"
    if left[0] < 0:
        os._exit(9)
sys.addaudithook(count)
install(sys.argv[1], read_update(pathlib.Path(sys.argv[2])), False)
"""


@pytest.mark.parametrize("renames", [0, 1])
def test_a_killed_update_changes_no_answer_and_the_next_one_clears_up(shared, update, renames):
    before = set((bundle := shared("openvino")).iterdir())
    assert subprocess.run([sys.executable, "-c", _DIE_AT_A_RENAME, bundle, update, str(renames)]).returncode == 9
    assert list(Classifier(bundle).predict_tasks(IMAGES[0])) == ["colours", "pair"]
    check_replaceable(bundle)
    apply_update(bundle, update)
    remove_tasks(bundle, "third")
    assert set(bundle.iterdir()) == before


def swap(manifest, key):
    first, second = manifest["tasks"]
    first[key], second[key] = second[key], first[key]


@pytest.mark.parametrize(
    ("damage", "code", "cause"),
    [
        (lambda b, file: flip_a_bit(file), 1, "of the task pair, has changed"),
        (lambda b, file: file.unlink(), 2, "of the task pair, is missing"),
        (lambda b, _: edit(b, lambda m: swap(m, "name")), 1, "edited"),
        (lambda b, _: edit(b, lambda m: swap(m, "weights")), 1, "edited"),
        (lambda b, _: edit(b, lambda m: m["sharing"].update(features=1)), 1, "edited"),
        (lambda b, _: edit(b, lambda m: m["tasks"][1].update(weights="../outside")), 2, "weights"),
        (lambda b, _: edit(b, lambda m: m["tasks"][1].update(name="colours")), 2, "name"),
        (lambda b, _: edit(b, lambda m: m["tasks"][1]["self_test"]["logits"].reverse()), 1, "The task pair of"),
    ],
)
def test_a_damaged_task_never_answers(load, shared, damage, code, cause):
    bundle = shared()
    assert load(bundle, task="colours") == (0, "猫")
    damage(bundle, bundle / task_file(open_bundle(bundle).task("pair")))
    found, message = load(bundle, task="pair")
    assert (found, cause in message) == (code, True), message
