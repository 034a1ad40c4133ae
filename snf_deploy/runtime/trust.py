"""Whether an engine can be trusted here: its files are intact and it passes the bundle's self-test."""

from dataclasses import replace

import numpy as np

from snf_deploy.errors import CheckFailedError
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.cache import check_once
from snf_deploy.runtime.manifest import Task
from snf_deploy.runtime.tasks import Tasks


def ensure_intact(bundle: Bundle, again: bool = False) -> Bundle:
    identity = bundle.identity()
    check_once("intact", (bundle.manifest.files, identity), bundle.check_files, again)
    return replace(bundle, checked=identity)


def ensure_self_test(tasks: Tasks, task: Task, again: bool = False) -> None:
    bundle, engine, test = tasks.bundle, tasks.engine, task.self_test

    def check() -> None:
        logits = tasks.self_test_logits(task)
        fits = [len(row) for row in test.logits] == [len(row) for row in logits]
        error = np.abs(logits - np.array(test.logits)).max() if fits else np.inf
        if not error <= test.tolerance:  # Also true for NaN.
            if engine.cached:  # The next build may come out right.
                engine.cached.forget()
            subject = f"The task {task.name} of {bundle.path}" if bundle.manifest.sharing else bundle.path
            raise CheckFailedError(
                f"{subject} failed its self-test with {engine.runtime} on {engine.device}: a logit is off by "
                f"{error:.3g}, and {test.tolerance:.3g} is allowed. Export it here, or at a higher precision."
            )

    machine = engine.runtime, engine.device, engine.signature, engine.cached and engine.cached.digest
    check_once("self-test", (bundle.manifest.engine_digest(), task, machine), check, again)
