"""The commands that use a checkpoint or a bundle. On a bundle they work without torch."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from snf_deploy.cli.options import (
    BundlePath,
    Device,
    GateData,
    Json,
    LabelledData,
    ModelPath,
    Overwrite,
    Report,
    Task,
    Threads,
    Weights,
    report_page,
)
from snf_deploy.errors import InputError
from snf_deploy.extras import require_training

if TYPE_CHECKING:
    from snf_deploy.model.checkpoint import Checkpoint


def _checkpoint(path: Path) -> "Checkpoint":
    if not path.exists():
        raise InputError(f"{path} does not exist. Pass a checkpoint or a bundle.")
    require_training()
    from snf_deploy.model.checkpoint import load_checkpoint

    return load_checkpoint(path)


def evaluate(
    model: ModelPath,
    data: LabelledData,
    task: Task = None,
    weights: Weights = None,
    device: Device = "auto",
    threads: Threads = None,
    report: Report = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Measure accuracy on labelled images."""
    from snf_deploy.cli.output import print_json
    from snf_deploy.runtime import Classifier

    if task is not None and model.is_file():
        raise InputError(f"--task is for bundles, and {model} is none. Leave it out.")
    with report_page(report, overwrite) as page:
        if model.is_dir():
            answers = Classifier(model, device, threads).answers(data, task)
        else:
            answers = _checkpoint(model).answers(data, weights, device, threads)
        score = answers.score()
        if page:
            from snf_deploy.report.answers import answer_sections

            page.title, page.sections = f"{model.name} on {data.name}", list(answer_sections(answers))
    if json:
        print_json(score)
    else:
        print(f"Accuracy is {score.accuracy:.2%} on {score.images} images.")
        for label, accuracy in score.per_class.items():
            print(f"{accuracy:8.1%}  {label}")


def verify(
    bundle: BundlePath,
    task: Annotated[str | None, Option(metavar="NAME", help="Which task.", show_default="every self-test")] = None,
    checkpoint: Annotated[Path | None, Option(help="Also run the parity gate against this checkpoint.")] = None,
    data: GateData = None,
    max_drop: Annotated[
        float | None, Option(help="Points of accuracy that may be lost.", show_default="as at export")
    ] = None,
    weights: Weights = None,
    device: Device = "auto",
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Check a bundle's files and run its self-test on this machine."""
    from snf_deploy.cli.output import print_json, print_verification
    from snf_deploy.runtime import Classifier

    if checkpoint is None:
        if any(option is not None for option in (data, max_drop, weights)):
            raise InputError("--data, --max-drop and --weights are for the parity gate. Add --checkpoint to run it.")
        classifier = Classifier(bundle, device, threads, recheck=True)
        classifier.self_test(task)
        runtime, ran = classifier.engine.runtime, not classifier.is_stand_in
        if json:
            print_json({"self_test": "passed", "runtime": runtime, "device": classifier.device, "engine_ran": ran})
        else:
            stand_in = "" if ran else " The engine itself has not been run."
            print(f"The files are intact, and the self-test passed with {runtime} on {classifier.device}.{stand_in}")
        return
    require_training()
    from snf_deploy.export import pipeline

    verification = pipeline.verify(
        bundle, checkpoint, task=task, data=data, max_drop=max_drop, weights=weights, device=device, threads=threads
    )
    if json:
        error = (
            verification.max_logit_error if math.isfinite(verification.max_logit_error) else None
        )  # JSON has no NaN.
        print_json({"self_test": "passed", **asdict(verification), "max_logit_error": error})
    else:
        print_verification(verification)
    if verification.verdict == "failed":
        raise Exit(1)


def bench(
    bundle: BundlePath,
    task: Task = None,
    batch: Annotated[
        list[int] | None,
        Option(min=1, help="A batch size. Repeat it for several.", show_default="1 and the maximum"),
    ] = None,
    seconds: Annotated[float, Option(min=0, help="How long to time each batch size.")] = 3.0,
    device: Device = "auto",
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Time a bundle on this machine, from arrays to labels."""
    from snf_deploy.cli.output import print_json
    from snf_deploy.runtime import Classifier, timing

    classifier = Classifier(bundle, device, threads).for_task(task)
    sizes = batch or sorted({1, classifier.bundle.manifest.max_batch})
    timings = [timing.bench(classifier, size, seconds) for size in sizes]
    runtime, precision = classifier.engine.runtime, classifier.precision
    if json:
        print_json({"runtime": runtime, "device": classifier.device, "precision": precision, "timings": timings})
        return
    print(f"{runtime} on {classifier.device}, {precision}")
    for t in timings:
        print(
            f"batch {t.batch}: median {t.median_ms:.2f} ms, p90 {t.p90_ms:.2f} ms, {t.images_per_second:.1f} images/s"
        )


def inspect(model: ModelPath, json: Json = False) -> None:
    """Describe a checkpoint or a bundle."""
    from snf_deploy.cli.output import print_facts, print_json
    from snf_deploy.runtime.bundle import open_bundle

    facts = (open_bundle(model) if model.is_dir() else _checkpoint(model)).describe()
    (print_json if json else print_facts)(facts)


def doctor(json: Json = False) -> None:
    """Say which targets and devices work here, and how to get the others."""
    from snf_deploy.cli.output import print_json
    from snf_deploy.doctor import examine

    for finding in examine():
        if json:
            print_json(finding)
        else:
            print(f"{'yes' if finding.works else 'no':<5}{finding.ability:<25}{finding.detail}")
