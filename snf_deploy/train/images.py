"""The images of a training run, checked and hashed up front.

As many as fit are decoded once, into a file with no name. The system keeps that in memory while it has room, so the
process needs no more for a large data set than for a small one. The rest are decoded each time.
"""

import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import torch
from torch import Tensor

from snf_deploy.data.images import Pixels, Preprocessing, load_image, read_ahead, try_loading, unreadable
from snf_deploy.data.labelled import Sample
from snf_deploy.data.split import file_hash, pixel_hash
from snf_deploy.errors import InputError
from snf_deploy.progress import track

_CACHE_BYTES = 8 << 30
_SHARE_OF_FREE_SPACE = 0.1


class ImageSet:
    def __init__(self, samples: Sequence[Sample], preprocessing: Preprocessing, scratch: Path | None = None) -> None:
        """The decoded images take space in the folder `scratch`, or else in the system's."""
        self.samples = samples
        self.file_hashes: list[str] = []
        self.pixel_hashes: list[str] = []
        self._preprocessing, self._lock = preprocessing, threading.Lock()
        self._shape = preprocessing.height, preprocessing.width, 3
        self._cache = tempfile.TemporaryFile(buffering=0, dir=scratch)  # noqa: SIM115
        weakref.finalize(self, self._cache.close)
        room = min(_CACHE_BYTES, _SHARE_OF_FREE_SPACE * shutil.disk_usage(scratch or tempfile.gettempdir()).free)
        self._cached, problems = 0, []
        for result in track(read_ahead(self._inspect, samples), "Reading images", len(samples)):
            if isinstance(result, InputError):
                problems.append(result)
                continue
            pixels, of_file, of_pixels = result
            self.file_hashes.append(of_file)
            self.pixel_hashes.append(of_pixels)
            if (self._cached + 1) * pixels.nbytes <= room:
                room = room if self._keep(pixels) else 0
        if problems:
            raise unreadable(problems, len(samples))

    def _keep(self, pixels: Pixels) -> bool:
        """If the disk fills up after all, its space goes back to the files that matter."""
        with suppress(OSError):
            if self._cache.write(pixels.tobytes()) == pixels.nbytes:
                self._cached += 1
                return True
        self._cached = self._cache.truncate(0)
        return False

    def _inspect(self, sample: Sample) -> tuple[Pixels, str, str] | InputError:
        if isinstance(pixels := try_loading(sample.path, self._preprocessing), InputError):
            return pixels
        return pixels, file_hash(sample.path), pixel_hash(pixels)

    def batches(self, indices: Iterable[Tensor], device: torch.device) -> Iterator[Tensor]:
        """For each vector of indices, those images as uint8 NHWC."""

        def read(chosen: Tensor) -> Tensor:
            batch = torch.empty(len(chosen), *self._shape, dtype=torch.uint8, pin_memory=device.type == "cuda")
            for index, pixels in zip(chosen.tolist(), batch.numpy(), strict=True):
                if index < self._cached:
                    with self._lock:
                        self._cache.seek(index * pixels.nbytes)
                        self._cache.readinto(pixels.data)
                else:
                    pixels[:] = load_image(self.samples[index].path, self._preprocessing)
            return batch

        for batch in read_ahead(read, indices, 16 if device.type == "cuda" else 4):
            yield batch.to(device, non_blocking=True)
