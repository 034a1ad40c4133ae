"""`snf optimize` from end to end, with tiny models and the real vendors' libraries."""

import shutil
from dataclasses import replace
from functools import cache

import colours
import numpy as np
import pytest
import tiny
import torch
from test_parity_suite import check_engine, distinct_files

from snf_deploy.data.folder import find_images
from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.export import int8
from snf_deploy.export.evidence import gather
from snf_deploy.export.parity import Reference
from snf_deploy.export.pipeline import export, verify
from snf_deploy.export.targets import TARGETS
from snf_deploy.model import device
from snf_deploy.model.checkpoint import Optimization, changed_tensors, load_checkpoint, save_checkpoint
from snf_deploy.model.pretrained import hash_weights
from snf_deploy.model.reductions import (
    FewerBlocks,
    FewerChannels,
    LargerPatches,
    MergedTokens,
    SmallerImages,
    reduce,
)
from snf_deploy.optimize import clock, cuts, screening, search, trials
from snf_deploy.optimize.journal import Journal
from snf_deploy.optimize.material import find_images_for, prepare
from snf_deploy.optimize.pipeline import optimize
from snf_deploy.optimize.readout import fit_readout, mend_head
from snf_deploy.optimize.repair import repair
from snf_deploy.optimize.views import Views, answers, as_input, draw, features_of
from snf_deploy.optimize.yardstick import fit_yardstick
from snf_deploy.runtime import Classifier
from snf_deploy.train.pipeline import train


@pytest.fixture(autouse=True)
def counted_time(monkeypatch, request):
    """Tiny engines all take about the same time, so here a millisecond is a million operations in fp32."""

    def time(_, student, engine):
        return student.operations * (1 if engine.precision == "fp32" else 0.5) / 1e6

    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setattr(trials.Workshop, "time", time)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def views(checkpoints, data):
    @cache
    def of(family):
        checkpoint = load_checkpoint(checkpoints(family))
        model = checkpoint.model()
        pixels = torch.cat(list(draw(list(find_images(data)), 240, model, checkpoint.metadata.recipe)))
        return Views(pixels, *answers(model, pixels)[:2])

    return of


def cut_by_hand(source, out, reductions, views=None, max_drop=1.0):
    """An optimized checkpoint with these reductions, whose head is refitted if there are views."""
    checkpoint = load_checkpoint(source)
    original = checkpoint.model()
    model = reduce(original, reductions)
    if views is not None:
        model.head, _ = mend_head(model.head, features_of(model, views, ""), views.logits)
    changed = changed_tensors(original, tuple(reductions), model)
    save_checkpoint(
        replace(checkpoint, optimization=Optimization(tuple(reductions), max_drop, 0.5), changed=changed), out
    )
    return out


EVERY_REDUCTION = {
    "merged": ("vit", [SmallerImages(24, 24), MergedTokens((3,)), FewerChannels({"0.heads": (1,)})]),
    "truncated": ("vit", [LargerPatches(10), FewerBlocks(1), MergedTokens((2,)), FewerChannels({"0.heads": ()})]),
    "swin": ("swin", [SmallerImages(16, 16), FewerBlocks(2), FewerChannels({"0.mlp": (), "1.heads": (0,)})]),
    "resnet": ("resnet", [SmallerImages(24, 24), FewerBlocks(3), FewerChannels({"1.conv1": tuple(range(16))})]),
}


@pytest.mark.parametrize(
    ("name", "target", "precision"),
    [(name, target, "fp32" if name != "truncated" else "int8") for name in EVERY_REDUCTION for target in TARGETS]
    + [("merged", "tensorrt", "fp16"), ("merged", "onnx", "int8")],
)
def test_every_reduction_exports_to_every_target(name, target, precision, checkpoints, views, data, tmp_path):
    family, reductions = EVERY_REDUCTION[name]
    fast = cut_by_hand(checkpoints(family), tmp_path / "fast.pt", reductions, views(family))
    bundle = export(fast, target, precision=precision, data=data, max_batch=4, device="cpu", compare_speed=False)
    assert bundle.manifest.verification.drop.engine_accuracy > 0.9
    assert bundle.manifest.reductions == tuple(map(str, reductions))
    check_engine(fast, bundle.path, distinct_files(data), "cpu")


@pytest.mark.parametrize(("family", "target"), [("vit", "onnx"), ("swin", "openvino"), ("resnet", "tensorrt")])
def test_the_result_does_less_work_keeps_its_accuracy_and_exports_again(family, target, checkpoints, work, tmp_path):
    source = checkpoints(family, epochs=6) if family == "resnet" else checkpoints(family)  # It learns more slowly.
    before = source.read_bytes()
    result = optimize(source, target, tmp_path / "fast.out", max_drop=2, work=work, device="cpu")
    assert result.chosen.less_work > 1.5
    assert 0 < result.expected_drop <= 2
    assert (result.chosen.latency_ms is None) == (target == "tensorrt")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fast.out", "fast.pt"]
    assert source.read_bytes() == before
    fresh = colours.write_folder(tmp_path / "fresh", per_class=15, seed=5)
    assert Classifier(tmp_path / "fast.out", "cpu").evaluate(fresh).accuracy >= 0.95

    assert verify(tmp_path / "fast.out", tmp_path / "fast.pt", device="cpu").drop.budget == 2
    if family == "vit":
        again = export(tmp_path / "fast.pt", "openvino", device="cpu").manifest
        assert (again.reductions, again.verification.drop.budget) == (result.bundle.manifest.reductions, 2)
    with pytest.raises(CheckFailedError, match="different reductions"):
        verify(tmp_path / "fast.out", source, device="cpu")


def test_the_search_runs_under_bf16_autocast(checkpoints, monkeypatch, tmp_path):
    source, space = checkpoints(), cuts.Space
    monkeypatch.setattr(device, "has_fast_bf16", lambda _: True)
    monkeypatch.setattr(
        space, "steps", lambda _, cut: [("merging", cuts.Cut(size=1, merging=5, pruning=1))][cut.size :]
    )
    monkeypatch.setattr(screening.Screening, "_jumps", lambda *_: [])
    monkeypatch.setitem(search._LEFT, "head", 1e9)  # So that the first repair tunes the flows.
    monkeypatch.setitem(search._LEFT, "flows", 1e-3)
    result = optimize(source, "onnx", tmp_path / "fast.onnx", max_drop=5, device="cpu")
    assert "merged" in result.chosen.description
    assert "tuned flows" in result.chosen.description


def test_int8_that_is_over_the_budget_is_mended(checkpoints, monkeypatch, tmp_path):
    quantize = int8.quantize

    def biased(*arguments):
        model = quantize(*arguments)
        model.layers[-1].bias.data[0] += 2
        return model

    monkeypatch.setattr(int8, "quantize", biased)
    monkeypatch.setattr(screening.Screening, "walk", lambda self, *_: self.whole)
    result = optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", device="cpu")
    assert [trial.expected_drop > 1 for trial in result.trials] == [False, True, True, True, False]
    assert (result.chosen.description, result.chosen.precision) == ("the whole model; tuned flows against int8", "int8")


@pytest.mark.parametrize(("drop", "precision"), [(0.6, "int8"), (0.9, "fp32")])
def test_the_whole_model_in_int8_may_use_more_of_the_budget(drop, precision, checkpoints, work, monkeypatch, tmp_path):
    built = trials.Workshop.built

    def costly(workshop, *arguments):
        trial, divergence = built(workshop, *arguments), workshop._material.yardstick.allowed(drop)
        return replace(trial, divergence=divergence) if trial.precision == "int8" else trial

    monkeypatch.setattr(trials.Workshop, "built", costly)
    monkeypatch.setattr(search, "_SMOOTHINGS", search._SMOOTHINGS[:1])
    monkeypatch.setattr(search.Search, "_mend_rounding", lambda _, trial, allowed: trial)
    monkeypatch.setattr(screening.Screening, "walk", lambda self, *_: self.whole)
    assert (
        optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", work=work, device="cpu").chosen.precision == precision
    )


def test_optimizing_again_starts_from_the_original(checkpoints, work, data, tmp_path):
    ruined = cut_by_hand(checkpoints(), tmp_path / "ruined.pt", [FewerBlocks(1)])
    result = optimize(ruined, "onnx", max_drop=2, data=data, work=work, device="cpu")
    assert result.bundle.path == tmp_path / "ruined-fast.onnx"
    assert result.bundle.manifest.verification.drop.engine_accuracy > 0.9
    assert hash_weights(result.checkpoint.original()) == hash_weights(load_checkpoint(checkpoints()).model())


def test_an_exact_engine_of_a_bad_cut_fails_the_gate(checkpoints, data, tmp_path):
    ruined = cut_by_hand(checkpoints(), tmp_path / "ruined.pt", [FewerBlocks(1)])
    with pytest.raises(CheckFailedError, match=r"25\.0% against the original model's 100\.0%"):
        export(ruined, "onnx", precision="fp32", data=data, device="cpu")


def test_with_no_images_a_cut_is_never_proved(checkpoints, tmp_path):
    (tmp_path / "far" / "away").mkdir(parents=True)
    ruined = cut_by_hand(checkpoints(), tmp_path / "far" / "away" / "ruined.pt", [FewerBlocks(1)])
    verification = export(ruined, "onnx", device="cpu").manifest.verification
    assert verification.verdict == "unproved"
    assert "not compared with the original" in verification.reason


def test_with_no_budget_the_plain_export_is_returned(checkpoints, work, tmp_path):
    result = optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", max_drop=0, work=work, device="cpu")
    assert result.is_plain
    assert result.bundle.manifest.verification.verdict == "proved"
    assert not load_checkpoint(tmp_path / "fast.pt").changed


def test_held_out_images_veto_a_winner_that_only_looked_good(checkpoints, monkeypatch, tmp_path):
    def ruin(model, *_):
        model = model.clone()
        model.head.bias.data[0] = 100
        return model

    monkeypatch.setattr(trials, "repair", ruin)
    monkeypatch.setattr(trials.Workshop, "_divergence", lambda *_: 0.0)
    result = optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", device="cpu")
    assert "failed the parity gate" in result.refused[0]
    assert not result.checkpoint.is_reduced


def test_a_winner_that_diverges_more_on_held_out_images_is_turned_down(checkpoints, work, monkeypatch, tmp_path):
    """No label changes, so the parity gate would let it through."""
    real, judged = trials.Workshop.held_out_divergence, []

    def understated(workshop, trial):
        judged.append(trial)
        return workshop._material.yardstick.allowed(2.5) if len(judged) == 1 else real(workshop, trial)

    monkeypatch.setattr(trials.Workshop, "held_out_divergence", understated)
    result = optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", max_drop=2, work=work, device="cpu")
    assert "expected drop is 2.50 points" in result.refused[0]
    assert judged[1].divergence < judged[0].divergence
    assert result.expected_drop <= 2


def test_a_latency_is_met_or_refused(checkpoints, work, monkeypatch, tmp_path):
    def run(limit, **options):
        out = tmp_path / "fast.onnx"
        return optimize(checkpoints(), "onnx", out, max_latency=limit, work=work, device="cpu", **options)

    with pytest.raises(InputError, match="out of reach"):
        run(1e-6)
    monkeypatch.setattr("snf_deploy.optimize.pipeline.check_reachable", lambda *_: None)
    with pytest.raises(CheckFailedError, match="Raise --max-drop or --max-latency"):
        run(0.08, max_drop=0)
    with pytest.raises(InputError, match="not reached at all"):
        run(1e-6)
    assert not list(tmp_path.iterdir())
    result = run(0.08)
    assert result.chosen.latency_ms <= 0.08 < result.plain.latency_ms / 2
    assert run(10, overwrite=True).is_plain


def test_an_interruption_loses_no_finished_trial(checkpoints, monkeypatch, tmp_path):
    calls = []

    def count(owner, name):
        real = getattr(owner, name)

        def counted(*arguments):
            if name == "build" and "repair" in calls and "stopped" not in calls:
                calls.append("stopped")
                raise KeyboardInterrupt
            calls.append(name)
            return real(*arguments)

        monkeypatch.setattr(owner, name, counted)

    for step in (screening.Screening, "_measure"), (trials, "repair"), (trials, "build"):
        count(*step)
    with pytest.raises(KeyboardInterrupt):
        optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", device="cpu")
    assert [path.name for path in tmp_path.iterdir()] == ["fast.onnx.search"]
    assert optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", device="cpu").chosen.less_work > 1.5
    assert set(calls[calls.index("stopped") + 1 :]) == {"build"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fast.onnx", "fast.pt"]


def test_with_no_time_nothing_is_tried(checkpoints, tmp_path):
    result = optimize(checkpoints(), "onnx", tmp_path / "fast.onnx", time_limit=1e-6, device="cpu")
    assert result.ran_out_of_time
    assert result.is_plain
    assert len(result.trials) == 1


def test_a_resumed_search_has_the_images_that_the_clock_first_allowed(checkpoints, monkeypatch, tmp_path):
    checkpoint, sizes = load_checkpoint(checkpoints()), []
    images = find_images_for(checkpoint, None, None)
    for minutes, allowed in (1, False), (1, True), (2, True):
        monkeypatch.setattr(clock.Clock, "allows", lambda *_, allowed=allowed, **__: allowed)
        sizes.append(
            len(prepare(checkpoint, checkpoint.model(), images, Journal(tmp_path), clock.Clock(minutes)).lessons)
        )
    assert sizes == [32, 32, 4 * 77]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_drop": -1}, "--max-drop is -1"),
        ({"max_drop": float("nan")}, "--max-drop is nan"),
        ({"max_latency": 0}, "--max-latency is 0"),
        ({"time_limit": -5}, "--time-limit is -5"),
        ({"target": "tensorrt", "max_latency": 5}, "needs a device"),
        ({"target": "coreml"}, "no target named"),
        ({"unlabelled": "nowhere"}, "nowhere is not a folder"),
        ({"out": "run.onnx", "overwrite": True}, "would replace"),
        ({"out": "fast.pt"}, "would replace"),
        ({"out": "other.onnx", "overwrite": True}, "`snf train` wrote"),
        ({"work": "."}, "not made by"),
        ({"data": None}, "were not found.*--data"),
    ],
)
def test_bad_requests_are_refused_and_lose_nothing(options, message, checkpoints, data, tmp_path, monkeypatch):
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a" / "b")
    for name in ("run.pt", "other.pt"):
        shutil.copy(checkpoints(), name)
    with pytest.raises(InputError, match=message):
        optimize("run.pt", **{"target": "onnx", "device": "cpu", "data": data, **options})
    assert [path.read_bytes() for path in (tmp_path / "a" / "b").iterdir()] == [checkpoints().read_bytes()] * 2


def test_a_model_with_nothing_held_out_cannot_be_judged(data, tmp_path):
    checkpoint = train(data, tmp_path / "run.pt", tiny.recipe(epochs=0, held_out=0), device="cpu")
    with pytest.raises(InputError, match="judged on at least"):
        optimize(checkpoint.path, "onnx", device="cpu")


def test_unlabelled_images_are_learnt_from_unless_they_are_held_out(checkpoints, data, tmp_path):
    checkpoint = load_checkpoint(checkpoints())
    shutil.copytree(data, tmp_path / "extra" / "copies")
    new = colours.write_folder(tmp_path / "extra" / "new", per_class=5, seed=1)
    images = find_images_for(checkpoint, None, tmp_path / "extra")
    assert (len(images.learning), len(images.evidence.unseen)) == (96 + 20, 24)
    after = replace(checkpoint, metadata=replace(checkpoint.metadata, images=images.records))
    assert not gather(after, new).unseen
    assert len(gather(after, data).unseen) == 24


def test_a_folder_of_new_images_is_split_for_good(checkpoints, tmp_path):
    checkpoint, new = load_checkpoint(checkpoints()), colours.write_folder(tmp_path, seed=1)
    images = find_images_for(checkpoint, new, None)
    after = replace(checkpoint, metadata=replace(checkpoint.metadata, images=images.records))
    assert (len(images.learning), list(gather(after, new).unseen)) == (80, images.evidence.unseen)


def test_each_repair_moves_only_what_it_names_and_brings_the_model_nearer(checkpoints, views):
    original, lessons = load_checkpoint(checkpoints()).model(), views("vit")
    before, yardstick = (
        hash_weights(original),
        fit_yardstick(lessons.logits, lessons.logits.roll(1, 0), lessons.logits.argmax(1), lessons.logits),
    )
    reductions = (LargerPatches(16), FewerChannels({"0.mlp": ()}))
    start = reduce(original, reductions)

    def divergence(model):
        return yardstick.divergence(model(as_input(lessons.pixels, model)), lessons.logits)

    moved = {}
    for moving in ("head", "flows"):
        model = repair(start, lessons, yardstick, moving)
        assert divergence(model) < 0.7 * divergence(start)
        keys = changed_tensors(original, reductions, model)
        moved[moving] = {"head" if key.startswith("head.") else "flows" if "_flow." in key else "rest" for key in keys}
    assert moved == {"head": {"head"}, "flows": {"head", "flows"}}
    assert hash_weights(original) == before


def test_a_readout_predicts_each_row_as_if_it_had_not_seen_it():
    generator = torch.Generator().manual_seed(0)
    x, noise = torch.randn(60, 200, generator=generator), torch.randn(60, 3, generator=generator)
    assert (fit_readout(x, noise)[1] - noise).square().mean() > 0.9 * noise.var()
    layer, unseen = fit_readout(x[:, :5], x[:, :3] * 4 + 1)
    assert (unseen - (x[:, :3] * 4 + 1)).abs().max() < 0.05
    assert (layer(x[:, :5]) - (x[:, :3] * 4 + 1)).abs().max() < 0.05


@pytest.mark.parametrize(("classes", "separation"), [(2, 3.0), (10, 4.0), (100, 5.0)])
@pytest.mark.parametrize("blur", [0.2, 0.5])
def test_the_yardstick_predicts_the_drop_of_a_blurred_model(classes, separation, blur):
    generator = torch.Generator().manual_seed(0)
    truth = torch.randint(classes, (40_000,), generator=generator)
    logits = separation * torch.eye(classes)[truth] + torch.randn(len(truth), classes, generator=generator)
    blurred = logits + blur * torch.randn(logits.shape, generator=generator)
    yardstick = fit_yardstick(7 * logits[:2000], 7 * blurred[:2000], truth[:2000], 7 * logits)
    expected = yardstick.drop(float(yardstick.divergence(7 * blurred, 7 * logits)))
    found = 100 * float((logits.argmax(1) == truth).float().mean() - (blurred.argmax(1) == truth).float().mean())
    assert 0.6 * found < expected < 1.5 * found
    assert yardstick.drop(yardstick.allowed(1.0)) == pytest.approx(1.0)
    assert yardstick.drop(float("nan")) == 100


@pytest.mark.parametrize(("classes", "separation"), [(10, 4.0), (100, 5.0)])
def test_the_yardstick_allows_for_views_that_the_original_has_learnt(classes, separation):
    generator = torch.Generator().manual_seed(0)
    truth = torch.randint(classes, (4000,), generator=generator)
    new = separation * torch.eye(classes)[truth] + torch.randn(len(truth), classes, generator=generator)
    learnt, error = new + 2 * torch.eye(classes)[truth], 0.3 * torch.randn(new.shape, generator=generator)
    on_new, on_learnt = (fit_yardstick(new, new + error, truth, views) for views in (new, learnt))
    expected = on_new.drop(float(on_new.divergence(new + error, new)))
    divergence = float(on_learnt.divergence(learnt + error, learnt))
    assert on_new.drop(divergence) < 0.5 * expected
    assert on_learnt.drop(divergence) == pytest.approx(expected, rel=0.15)


def test_a_walk_ends_with_half_a_step_where_a_whole_one_is_too_much(checkpoints, monkeypatch, tmp_path):
    def measure(walker, cut):
        return walker.whole.operations * 0.8**cut.pruning, cut.pruning + 99 * (cut.size + cut.patches + cut.merging)

    checkpoint = load_checkpoint(checkpoints())
    model, journal, ample = checkpoint.model(), Journal(tmp_path), clock.Clock(45)
    material = prepare(checkpoint, model, find_images_for(checkpoint, None, None), journal, ample)
    monkeypatch.setattr(screening.Screening, "_measure", measure)
    monkeypatch.setattr(screening.Screening, "_jumps", lambda *_: [])
    walker = screening.Screening(model, material, journal, ample)
    ends = [walker.walk(most).cut for most in (1.4, 1.6, 2.1)]
    assert [cut.pruning for cut in ends] == [1, 1.5, 2]
    assert ends[1].channel_share == pytest.approx((ends[0].channel_share + ends[2].channel_share) / 2)
    assert cuts.operations(walker.build(ends[1]).model) < walker.whole.operations
    assert [walker.walk(50, share * walker.whole.operations).cut.pruning for share in (0.78, 0.7)] == [1.5, 2]
    shallower = cuts.Cut(dropped_blocks=1, pruning=1)
    assert dict(walker.space.half_steps(shallower))["pruning"].studied_without == 0


def test_tipped_merges_excuse_a_tenth_of_the_images_in_fp32():
    def error(wrong, value=1.0, merges=True, precision="fp32"):
        logits = np.zeros((20, 3), np.float32)
        logits[:wrong, 0] = value
        return Reference([], np.zeros((20, 3), np.float32), None, merges_tokens=merges).error(logits, precision)

    assert (error(2), error(3), error(1, merges=False), error(1, precision="int8")) == (0, 1, 1, 1)
    assert np.isnan(error(1, np.nan))


@pytest.mark.gpu
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_on_a_gpu(family, checkpoints, data, tmp_path):
    result = optimize(checkpoints(family), "tensorrt", tmp_path / "fast.tensorrt", max_drop=2, device="cuda")
    assert result.chosen.less_work > 1.5
    assert Classifier(result.bundle.path, "cuda").evaluate(data).accuracy >= 0.95
