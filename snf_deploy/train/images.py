"""The images of a training run: checked and hashed up front, and decoded once if they fit in memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from snf_deploy.data.folder import Sample
from snf_deploy.data.images import Pixels, Preprocessing, load_image, read_ahead
from snf_deploy.data.split import file_hash, pixel_hash
from snf_deploy.errors import InputError
from snf_deploy.progress import track

_CACHE_BYTES = 1 << 30


class ImageSet:
    def __init__(self, samples: Sequence[Sample], preprocessing: Preprocessing) -> None:
        self.samples = samples
        self.file_hashes: list[str] = []
        self.pixel_hashes: list[str] = []
        self._preprocessing = preprocessing
        self._cache: list[Pixels] = []
        problems = []
        for result in track(read_ahead(self._inspect, samples), "Reading images", len(samples)):
            if isinstance(result, InputError):
                problems.append(str(result))
                continue
            pixels, of_file, of_pixels = result
            self.file_hashes.append(of_file)
            self.pixel_hashes.append(of_pixels)
            if len(self._cache) < _CACHE_BYTES // pixels.nbytes:
                self._cache.append(pixels)
        if problems:
            heading = f"{len(problems)} of {len(samples)} images are unreadable. Replace or remove them."
            raise InputError("\n  ".join([heading, *problems]))

    def _inspect(self, sample: Sample) -> tuple[Pixels, str, str] | InputError:
        try:
            pixels = load_image(sample.path, self._preprocessing)
        except InputError as error:
            return error
        return pixels, file_hash(sample.path), pixel_hash(pixels)

    def _image(self, index: int) -> Pixels:
        if index < len(self._cache):
            return self._cache[index]
        return load_image(self.samples[index].path, self._preprocessing)

    def batches(self, indices: Iterable[Tensor], device: torch.device) -> Iterator[Tensor]:
        """For each vector of indices, those images as uint8 NHWC."""
        for batch in read_ahead(lambda chosen: np.stack([self._image(i) for i in chosen.tolist()]), indices, 8):
            yield torch.from_numpy(batch).to(device, non_blocking=True)
