"""The commands that make a checkpoint or a bundle. They need the `train` extra."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snf_deploy.cli.options import (
    BuildOnDevice,
    CheckpointPath,
    Device,
    Json,
    LabelledData,
    MaxBatch,
    MaxDrop,
    Overwrite,
    ProfilePath,
    Report,
    Target,
    Threads,
    Weights,
    report_page,
)
from snf_deploy.errors import InputError
from snf_deploy.extras import require_training
from snf_deploy.model.recipe import Recipe, read_recipe


def backbones(
    pattern: Annotated[
        str | None, Argument(help="Part of a name, or a pattern such as 'vit_*'.", show_default="a few of each family")
    ] = None,
    json: Json = False,
) -> None:
    """List the pretrained backbones that can be trained."""
    require_training()
    from snf_deploy.cli.output import print_json
    from snf_deploy.model.catalogue import list_backbones

    if not (entries := list(list_backbones(pattern))):
        raise InputError(f"No supported backbone matches {pattern}. `snf backbones` lists some of each family.")
    if not json:
        print(f"{'family':<10}{'pixels':>7}{'weights':>10}{'adapters':>10}  name")
    for entry in entries:
        size = f"{entry.image_size:>7}{entry.backbone_parameters / 1e6:>9.1f}M{entry.adapter_parameters:>10,}"
        print_json(entry) if json else print(f"{entry.family:<10}{size}  {entry.name}")


def train(
    data: LabelledData,
    val: Annotated[
        Path | None, Option(help="Validation images.", show_default="its val split, or a fifth of --data")
    ] = None,
    backbone: Annotated[
        str | None, Option(help="One that `snf backbones` lists.", show_default=Recipe.backbone)
    ] = None,
    weights: Weights = None,
    flow_layers: Annotated[
        int | None, Option(min=1, help="Layers per flow.", show_default=str(Recipe.flow_layers))
    ] = None,
    epochs: Annotated[
        int | None, Option(min=0, help="Passes over the images.", show_default=str(Recipe.epochs))
    ] = None,
    shots: Annotated[int | None, Option(min=1, help="Train on so many images of each class.")] = None,
    seed: Annotated[int | None, Option(min=0, help="For all that is random.", show_default=str(Recipe.seed))] = None,
    config: Annotated[Path | None, Option(help="A TOML recipe. Flags override it.")] = None,
    out: Annotated[Path, Option(help="The checkpoint to write.")] = Path("run.pt"),
    logs: Annotated[Path | None, Option(help="A folder for TensorBoard.", show_default="run.logs for run.pt")] = None,
    device: Device = "auto",
    threads: Threads = None,
    report: Report = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Fine-tune a frozen backbone on labelled images. If interrupted, run it again to carry on."""
    require_training()
    flags: dict = {"backbone": backbone, "flow_layers": flow_layers, "epochs": epochs, "shots": shots, "seed": seed}
    recipe = replace(read_recipe(config) if config else Recipe(), **{k: v for k, v in flags.items() if v is not None})

    from snf_deploy.cli.output import print_json
    from snf_deploy.train import pipeline

    first = not int(os.environ.get("RANK", 0))  # Of several processes, only the first reports.
    with report_page(report if first else None, overwrite) as page:
        checkpoint = pipeline.train(
            data, out, recipe, val=val, weights=weights, logs=logs, device=device, threads=threads, overwrite=overwrite
        )
        if page:
            from snf_deploy.report import commands

            page.title = f"Training of {out.name}"
            page.sections += commands.training_sections(checkpoint, weights, device, threads)
    if not first:
        return
    if json:
        print_json({"path": str(out), **checkpoint.describe()})
    elif score := checkpoint.metadata.validation:
        print(f"Wrote {out}. Accuracy is {score.accuracy:.1%} on {score.images} held-out images.")
    else:
        print(f"Wrote {out}. No image was held out, so its accuracy is unknown.")


def export(
    checkpoint: Annotated[
        list[str], Option(metavar="[NAME=]FILE", help="From snf train or snf optimize. Several share one engine.")
    ],
    target: Target,
    profile: ProfilePath = None,
    precision: Annotated[
        str,
        Option(help="fp32, fp16, bf16, int8, or auto: the fastest float precision that passes the parity gate."),
    ] = "auto",
    data: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]DIR", help="Labelled images for the parity gate.", show_default="the training images"),
    ] = None,
    out: Annotated[Path | None, Option(help="The bundle to write.", show_default="run.TARGET beside run.pt")] = None,
    max_drop: MaxDrop = None,
    max_batch: MaxBatch = 16,
    max_flow_layers: Annotated[
        int | None, Option(min=1, help="Make a shared engine, to which tasks with flows this long can be added.")
    ] = None,
    build_on_device: BuildOnDevice = False,
    weights: Weights = None,
    device: Device = "auto",
    threads: Threads = None,
    report: Report = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Fold a checkpoint into an engine, and check the engine against the eager model."""
    require_training()
    from snf_deploy.cli.output import print_json, print_verification
    from snf_deploy.export import pipeline

    with report_page(report, overwrite) as page:
        bundle = pipeline.export(
            checkpoint,
            target,
            out,
            precision=precision,
            data=data,
            max_drop=max_drop,
            max_batch=max_batch,
            max_flow_layers=max_flow_layers,
            build_on_device=build_on_device,
            weights=weights,
            device=device,
            threads=threads,
            overwrite=overwrite,
        )
        if page:
            from snf_deploy.report import commands

            page.title = f"Export of {bundle.path.name}"
            page.sections += commands.export_sections(bundle, checkpoint, data, weights, device, threads)
    if json:
        print_json({"path": str(bundle.path), **bundle.describe()})
    else:
        print(f"Wrote {bundle.path} in {bundle.manifest.precision}, with {bundle.manifest.built_with}.")
        for task in bundle.manifest.tasks:
            print(f"{task.name}: " if bundle.manifest.sharing else "", end="")
            print_verification(bundle.manifest.verification_of(task))


def optimize(
    checkpoint: CheckpointPath,
    target: Target,
    profile: ProfilePath = None,
    max_drop: Annotated[
        float | None, Option(help="Points of accuracy that may be lost.", show_default="1, or any with --max-latency")
    ] = None,
    max_latency: Annotated[
        float | None, Option(metavar="MS", help="Find the most accurate engine that takes no longer for one image.")
    ] = None,
    time_limit: Annotated[float, Option(metavar="MINUTES", help="Return the best found by then.")] = 45,
    data: Annotated[Path | None, Option(help="Labelled images.", show_default="the training folder")] = None,
    unlabelled: Annotated[Path | None, Option(help="A folder of further images to learn from.")] = None,
    out: Annotated[
        Path | None,
        Option(help="The bundle to write. Its checkpoint goes beside it.", show_default="run-fast.TARGET"),
    ] = None,
    work: Annotated[
        Path | None, Option(help="Keep the trials here, for other budgets and targets.", show_default="not kept")
    ] = None,
    max_batch: MaxBatch = 16,
    build_on_device: BuildOnDevice = False,
    weights: Weights = None,
    device: Device = "auto",
    threads: Threads = None,
    report: Report = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Search for the fastest engine within an accuracy budget. If interrupted, run it again to carry on."""
    require_training()
    from snf_deploy.cli.output import print_json, print_optimized
    from snf_deploy.optimize import pipeline

    with report_page(report, overwrite) as page:
        result = pipeline.optimize(
            checkpoint,
            target,
            out,
            max_drop=max_drop,
            max_latency=max_latency,
            time_limit=time_limit,
            data=data,
            unlabelled=unlabelled,
            work=work,
            max_batch=max_batch,
            build_on_device=build_on_device,
            weights=weights,
            device=device,
            threads=threads,
            overwrite=overwrite,
        )
        if page:
            from snf_deploy.report import commands

            page.title, page.sections = f"Search for {result.bundle.path.name}", [commands.search_section(result)]
            page.sections += commands.export_sections(
                result.bundle, result.checkpoint.path, None, weights, device, threads
            )
    if json:
        print_json(result.describe())
    else:
        print_optimized(result, for_latency=max_latency is not None)


def demo(
    out: Annotated[Path | None, Option(help="A new folder to keep the results in.", show_default="none kept")] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Train ViT-Tiny on handwritten digits, export it to each installed target, and compare them."""
    require_training()
    from snf_deploy.demo import run_demo

    rows = run_demo(out, device, threads)
    print(f"{'target':<10}{'precision':<11}{'accuracy':>9}{'latency':>11}  note")
    for row in rows:
        accuracy = "" if row.accuracy is None else f"{row.accuracy:.1%}"
        latency = "" if row.latency_ms is None else f"{row.latency_ms:.1f} ms"
        print(f"{row.target:<10}{row.precision:<11}{accuracy:>9}{latency:>11}  {row.note}")
