"""Training that is killed, fails, or is shared between processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from snf_deploy.errors import CheckFailedError, UnavailableError
from snf_deploy.model import adapted, device
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import load_checkpoint
from snf_deploy.train import loop
from snf_deploy.train.pipeline import train

RECIPE = {"layers": 2, "epochs": 3, "augmentation": "overhead", "batch_size": 15}


def assert_same(first, second, tolerance=0):
    torch.testing.assert_close(first.state, second.state, atol=tolerance, rtol=0)


@pytest.fixture
def fp32(monkeypatch):
    """bf16 would round differently in a batch of another size."""
    for module in (adapted, device):
        monkeypatch.setattr(module, "has_fast_bf16", lambda _: False)


def fail_after(monkeypatch, steps, error):
    learn, left = loop.Training._learn, iter(range(steps))

    def learn_or_fail(*arguments):
        if next(left, None) is None:
            raise error
        return learn(*arguments)

    monkeypatch.setattr(loop.Training, "_learn", learn_or_fail)


@pytest.mark.parametrize("steps", [0, 4, 7, 17])
def test_a_resumed_run_equals_an_unbroken_one_and_repeats_no_step(steps, data, tmp_path, monkeypatch):
    unbroken = train(data, tmp_path / "unbroken.pt", tiny.recipe(**RECIPE), device="cpu")
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_PAUSES", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        fail_after(patch, steps, KeyboardInterrupt)
        train(data, tmp_path / "run.pt", tiny.recipe(**RECIPE), device="cpu")
    assert not (tmp_path / "run.pt").exists()
    fail_after(monkeypatch, 21 - steps, AssertionError)
    resumed = train(data, tmp_path / "run.pt", tiny.recipe(**RECIPE), device="cpu")
    assert_same(resumed, unbroken)
    assert resumed.metadata == unbroken.metadata
    assert not list(tmp_path.glob("*unfinished*"))
    curves = EventAccumulator(str(tmp_path / "run.logs")).Reload()
    for name in ("loss", "held_out_accuracy"):
        expected = [pytest.approx(getattr(epoch, name)) for epoch in resumed.metadata.history]
        assert [(event.step, event.value) for event in curves.Scalars(name)] == list(enumerate(expected, 1))


def test_a_loss_that_diverges_leaves_a_good_checkpoint_that_no_other_run_takes_up(data, tmp_path):
    with pytest.raises(CheckFailedError, match=r"learning_rate.*run\.unfinished-"):
        train(data, tmp_path / "run.pt", tiny.recipe(learning_rate=1000))
    (last_good,) = tmp_path.glob("*.pt")
    after = train(data, tmp_path / "run.pt", tiny.recipe(epochs=1, probe_strength=1))
    assert_same(after, train(data, tmp_path / "fresh.pt", tiny.recipe(epochs=1, probe_strength=1)))
    assert load_checkpoint(last_good).evaluate(data).accuracy > 0.9


@pytest.mark.usefixtures("fp32")
def test_after_running_out_of_memory_smaller_parts_carry_on_to_the_same_model(data, tmp_path, monkeypatch):
    features, calls = Adapted.features, iter(range(25))

    def hungry(model, pixels):
        if next(calls, None) is None and len(pixels) > 4 and torch.is_grad_enabled():
            torch.empty(1 << 60, dtype=torch.uint8)
        return features(model, pixels)

    unbroken = train(data, tmp_path / "unbroken.pt", tiny.recipe(**RECIPE), device="cpu")
    monkeypatch.setattr(Adapted, "features", hungry)
    with pytest.raises(UnavailableError, match=r"micro_batch_size.*unfinished"):
        train(data, tmp_path / "run.pt", tiny.recipe(**RECIPE), device="cpu")
    assert load_checkpoint(next(tmp_path.glob("*unfinished*"))).progress["step"] == 14
    fail_after(monkeypatch, 7, AssertionError)
    assert_same(train(data, tmp_path / "run.pt", tiny.recipe(**RECIPE, micro_batch_size=4)), unbroken, 1e-3)


_SNF_IN_FP32 = """
import tiny
from snf_deploy.cli.app import main
from snf_deploy.model import adapted, device
adapted.has_fast_bf16 = device.has_fast_bf16 = lambda _: False
main()
"""


@pytest.mark.usefixtures("fp32")
def test_two_processes_train_the_model_that_one_does(data, tmp_path):
    (tmp_path / "snf.py").write_text(_SNF_IN_FP32)
    (tmp_path / "recipe.toml").write_text('augmentation = "overhead"\nbatch_size = 15\nlearning_rate = 0.03')
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command += ["--nproc-per-node=2", "snf.py", "train", "--data", data, "--config=recipe.toml", "--device=cpu"]
    command += ["--backbone=tiny_vit", "--flow-layers=2", "--epochs=3"]
    environment = os.environ | {"PYTHONPATH": str(Path(tiny.__file__).parent), "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert (done.stdout.count("Wrote"), done.stderr.count("on 2 × cpu")) == (1, 1)
    together = load_checkpoint(tmp_path / "run.pt")
    alone = train(data, tmp_path / "alone.pt", tiny.recipe(**RECIPE), device="cpu")
    assert_same(together, alone, 1e-3)
    assert together.metadata.history[-1].loss == pytest.approx(alone.metadata.history[-1].loss, abs=1e-4)


@pytest.mark.gpu
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_compiled_blocks_learn_on_a_gpu(family, data, tmp_path):
    checkpoint = train(data, tmp_path / "run.pt", tiny.recipe(family, 3, compile=True), device="cuda")
    assert checkpoint.metadata.validation.accuracy == 1
    assert load_checkpoint(checkpoint.path).evaluate(data, device="cpu").accuracy > 0.95
