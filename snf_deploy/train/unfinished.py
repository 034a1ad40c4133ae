"""The last good state of a run that has not ended: a checkpoint that also holds the optimizer."""

import hashlib
from dataclasses import replace
from pathlib import Path

import msgspec
from torch import Tensor

from snf_deploy.model.checkpoint import Checkpoint, Metadata, load_checkpoint, save_checkpoint
from snf_deploy.progress import log
from snf_deploy.staging import staged
from snf_deploy.train.lessons import Lessons
from snf_deploy.train.loop import Progress


class Unfinished:
    """Its name stands for all that decides the result, so only the same run ever resumes or replaces it."""

    def __init__(self, out: Path, metadata: Metadata, lessons: Lessons) -> None:
        recipe = replace(metadata.recipe, micro_batch_size=None, compile=False)
        hashes, targets = lessons.images.pixel_hashes, lessons.targets.tolist()
        images = [[(hashes[i], targets[i]) for i in part.tolist()] for part in (lessons.chosen, lessons.held_out)]
        identity = msgspec.json.encode([recipe, metadata.backbone_sha256, metadata.labels, images])
        self.path = out.with_name(f"{out.stem}.unfinished-{hashlib.sha256(identity).hexdigest()[:12]}.pt")
        self._metadata = metadata

    def load(self) -> tuple[dict[str, Tensor], Progress] | None:
        if not self.path.exists():
            return None
        checkpoint = load_checkpoint(self.path)
        progress = Progress(**checkpoint.progress, history=list(checkpoint.metadata.history))
        log.info("Resuming from %s, after %d steps", self.path, progress.step)
        return checkpoint.state, progress

    def save(self, state: dict[str, Tensor], progress: Progress) -> None:
        metadata = replace(self._metadata, history=tuple(progress.history))
        rest = {"step": progress.step, "optimizer": progress.optimizer, "sums": progress.sums}
        with staged(self.path, overwrite=True, check_ours=bool) as file:
            save_checkpoint(Checkpoint(self.path, metadata, state, progress=rest), file)
