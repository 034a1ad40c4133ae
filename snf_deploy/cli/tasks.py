"""The commands that change the tasks of a shared engine."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from snf_deploy.cli.options import BundlePath, Device, GateData, Json, MaxDrop, Threads, Weights
from snf_deploy.errors import InputError, listed
from snf_deploy.extras import require_training


def add_task(
    bundle: BundlePath,
    checkpoint: Annotated[str | None, Option(metavar="[NAME=]FILE", help="The task's checkpoint.")] = None,
    update: Annotated[Path | None, Option(help="A file from --save-update, which needs no torch.")] = None,
    save_update: Annotated[Path | None, Option(help="Also write the task here, for copies of the bundle.")] = None,
    data: GateData = None,
    max_drop: MaxDrop = None,
    weights: Weights = None,
    device: Device = "auto",
    threads: Threads = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a task, or an update, of that name.")] = False,
    json: Json = False,
) -> None:
    """Add a task to a shared engine, without rebuilding it."""
    from snf_deploy.cli.output import print_json, print_verification

    if checkpoint is not None and update is None:
        require_training()
        from snf_deploy.export import adding

        task = adding.add_task(
            bundle,
            checkpoint,
            data=data,
            max_drop=max_drop,
            save_update=save_update,
            weights=weights,
            device=device,
            threads=threads,
            overwrite=overwrite,
        )
    elif update is not None and all(option is None for option in (checkpoint, save_update, data, max_drop, weights)):
        from snf_deploy.runtime.updates import apply_update

        task = apply_update(bundle, update, device=device, threads=threads, overwrite=overwrite)
    else:
        raise InputError("Pass either --checkpoint, or --update with none of the parity gate's options.")
    if json:
        print_json({"path": str(bundle), "task": task.name, "labels": task.labels, "verification": task.verification})
    else:
        print(f"Added the task {task.name} to {bundle}.")
        print_verification(task.verification)


def remove_task(
    bundle: BundlePath,
    names: Annotated[list[str] | None, Argument(metavar="NAME...", help="The tasks to remove.")] = None,
    task: Annotated[list[str] | None, Option(metavar="NAME", help="The same as NAME.")] = None,
) -> None:
    """Remove tasks from a shared engine, without rebuilding it."""
    from snf_deploy.runtime.updates import remove_tasks

    if not (gone := [*(names or ()), *(task or ())]):
        raise InputError(f"Name the task to remove. `snf inspect {bundle}` lists them.")
    remove_tasks(bundle, gone)
    print(f"Removed {listed(gone)} from {bundle}.")
