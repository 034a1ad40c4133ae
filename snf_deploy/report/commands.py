"""What the reports of training, export and optimization hold."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import torch

from snf_deploy.data.metrics import answer
from snf_deploy.export.compatibility import Named, name_checkpoints, name_data
from snf_deploy.export.evidence import gather, held_out_samples
from snf_deploy.export.pipeline import original_model
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint, load_checkpoint
from snf_deploy.optimize.pipeline import Result
from snf_deploy.report.answers import answer_sections, disagreement_section
from snf_deploy.report.charts import curves, numbered_points
from snf_deploy.report.page import Section
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle

_IMAGES = 1000
_NONE_HELD_OUT = Section("Accuracy", "No image is held out, so it is unknown.")


def training_sections(
    checkpoint: Checkpoint, weights: Path | None = None, device: str = "auto", threads: int | None = None
) -> Iterator[Section]:
    metadata, model = checkpoint.metadata, original_model(checkpoint, weights, device, threads)
    if epochs := metadata.history:
        losses: dict = {"training": [e.loss for e in epochs], "held out": [e.held_out_loss for e in epochs]}
        right: dict = {"training": [e.accuracy for e in epochs], "held out": [e.held_out_accuracy for e in epochs]}
        text = "The training loss includes label smoothing and the regulariser, and so stays above zero."
        yield Section("Learning curves", text, [curves("Epoch", "Loss", losses), curves("Epoch", "Accuracy", right)])
    if unseen := held_out_samples(checkpoint)[:_IMAGES]:
        yield from answer_sections(answer(model.logits, unseen, model.preprocessing, metadata.labels))
    else:
        yield _NONE_HELD_OUT
    yield _flows(model)
    yield Section("Recipe", rows=[pair for pair in asdict(metadata.recipe).items() if pair[1] is not None])


def export_sections(
    bundle: Bundle,
    checkpoints: Named,
    data: Named | None = None,
    weights: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[Section]:
    manifest, named = bundle.manifest, name_checkpoints(checkpoints)
    facts = {"Target": manifest.target, "Precision": manifest.precision, "Backbone": manifest.backbone}
    yield Section("Engine", rows=[*facts.items(), ("Reductions", ", ".join(manifest.reductions) or "none")])
    folders, verdicts = name_data(data, list(named)), [manifest.verification_of(task) for task in manifest.tasks]
    engine = Classifier(bundle.path, device if all(v and v.engine_ran for v in verdicts) else "cpu", threads)
    for task, (name, file), verdict in zip(manifest.tasks, named.items(), verdicts, strict=True):
        assert verdict is not None
        ran = "" if verdict.engine_ran else " The engine itself has not been run: ONNX Runtime ran its graph."
        yield Section(f"Parity of {task.name}", f"{verdict.verdict.capitalize()}: {verdict.reason}.{ran}")
        checkpoint = load_checkpoint(file)
        if not (unseen := gather(checkpoint, folders.get(name)).unseen[:_IMAGES]):
            yield _NONE_HELD_OUT
            continue
        model, own = original_model(checkpoint, weights, device, threads), engine.for_task(task.name)
        found, expected = (answer(each.logits, unseen, each.preprocessing, task.labels) for each in (own, model))
        yield disagreement_section(found, expected, "original model" if checkpoint.is_reduced else "eager model")
        yield from answer_sections(found)


def search_section(result: Result) -> Section:
    trials, timed = result.trials, result.chosen.latency_ms is not None
    points = [(trial.latency_ms or 1 / trial.less_work, trial.expected_drop) for trial in trials]
    x_name = "Milliseconds for one image" if timed else "Share of the whole model's work"
    rows = [
        (
            f"{number}{', chosen' * (trial == result.chosen)}",
            trial.description,
            trial.precision,
            f"{trial.less_work:.1f}×",
            f"{trial.latency_ms:.3g}" if timed else "not timed",
            f"{trial.expected_drop:.2f}",
        )
        for number, trial in enumerate(trials, 1)
    ]
    return Section(
        "Accuracy and latency",
        "Each engine that the search built. Its expected drop comes from its divergence from the original model.",
        [numbered_points(x_name, "Expected drop in points", points, trials.index(result.chosen))],
        ("Trial", "Model", "Precision", "Less work", "ms", "Expected drop"),
        rows,
    )


@torch.no_grad()
def _flows(model: Adapted) -> Section:
    def by_block(*names: str) -> dict[str, list[float]]:
        sizes = {"scale": "log_scale", "shift": "shift", "bend": "amplitude"}
        own = [[flow for flow in block.children() if flow in model.flows] for block in model.blocks]
        values = {n: [torch.cat([getattr(f, sizes[n]).flatten() for f in flows]) for flows in own] for n in names}
        return {n: [float(v.square().mean().sqrt()) for v in found] for n, found in values.items() if len(found[0])}

    text = "How far each block's flows have moved from the identity, as the root mean square over their channels. "
    text += "Scale is log σ, shift is μ, and bend is the planar layers' λ."
    return Section("What the flows learned", text, [curves("Block", "Change", by_block("scale", "shift", "bend"))])
