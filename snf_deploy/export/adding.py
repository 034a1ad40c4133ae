"""Adding a checkpoint to a shared engine as one more task."""

import shlex
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.export.candidate import check_half_range, draft_task, judge_task
from snf_deploy.export.compatibility import Named, check_shareable, name_checkpoints, name_data
from snf_deploy.export.job import Order
from snf_deploy.export.pipeline import check_budget, make_jobs, plan_for
from snf_deploy.model.checkpoint import load_checkpoint
from snf_deploy.model.device import explain_memory_errors
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.engines.tensorrt import ENGINE
from snf_deploy.runtime.manifest import Task
from snf_deploy.runtime.trust import ensure_intact
from snf_deploy.runtime.updates import Update, check_name_is_free, install, open_shared, read_update
from snf_deploy.staging import PathLike, staged


@explain_memory_errors("Use --device cpu.")
def add_task(
    bundle: PathLike,
    checkpoint: Named,
    *,
    data: PathLike | None = None,
    max_drop: float | None = None,
    save_update: PathLike | None = None,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
) -> Task:
    """Add the task if it passes the parity gate on its own images. `overwrite` replaces a task of its name.

    `save_update` is a file to write too, with which `apply_update` adds the task to copies of the bundle.
    """
    check_budget(max_drop)
    opened, ((name, path), *others) = open_shared(bundle), name_checkpoints(checkpoint).items()
    if others:
        raise InputError(f"Tasks are added one at a time. Add {name} first.")
    manifest, loaded = opened.manifest, {name: load_checkpoint(path)}
    check_name_is_free(opened, name, overwrite)
    check_shareable(loaded, manifest.flow_layers, manifest)
    if save_update and opened.path.resolve() in Path(save_update).resolve().parents:
        raise InputError(f"{save_update} is inside the bundle. Save the update somewhere else.")
    on_device = manifest.target == "tensorrt" and ENGINE not in manifest.files and not device.startswith("cuda")
    plan = plan_for(manifest.target, device, manifest.precision, on_device)
    with (
        staged(Path(save_update), overwrite, read_update, option="--save-update")
        if save_update
        else nullcontext() as file
    ):
        settings = manifest.target, plan, manifest.max_batch, max_drop, weights, device, threads
        job = make_jobs(loaded, name_data(data, [name]), manifest.precision, *settings)[name]
        task, values = draft_task(name, job, manifest.tasks[0].self_test.images, shared=True)
        update = Update(manifest.engine_digest(), task, values)
        engine = Classifier.untested(update.alone_in(ensure_intact(opened)), plan.device, threads)
        try:
            if manifest.precision == "fp16":
                order = Order({name: job}, manifest.flow_layers)
                check_half_range(order, order.fold())
            update = replace(update, task=judge_task(name, job, engine))
        except CheckFailedError as error:
            advice = "Its calibration does not serve this task. " if manifest.precision == "int8" else ""
            given = {"data": data and f"{name}={data}", "weights": weights, "max-drop": max_drop}
            options = [f"--{key}={value}" for key, value in given.items() if value is not None]
            command = _rebuilding(opened, name, path, options + ["--build-on-device"] * on_device)
            raise CheckFailedError(
                f"{error} {advice}Build it again from every task's checkpoint:\n{command}"
            ) from error
        if file:
            update.write(file)
        install(bundle, update, overwrite)
    return update.task


def _rebuilding(bundle: Bundle, name: str, checkpoint: Path, options: list[str]) -> str:
    """A bundle holds no paths, so the other checkpoints are taken to be named after their tasks."""
    manifest = bundle.manifest
    words = [f"--checkpoint={task.name}.pt" for task in manifest.tasks if task.name != name]
    words += [f"--checkpoint={name}={checkpoint}", f"--target={manifest.target}", *options]
    words += [f"--precision={'int8' if manifest.precision == 'int8' else 'auto'}", f"--max-batch={manifest.max_batch}"]
    words += [f"--max-flow-layers={manifest.flow_layers}", f"--out={bundle.path}", "--overwrite"]
    return shlex.join(["snf", "export", *(part for word in words for part in word.split("=", 1))])
