"""Images that a tiny model can learn. Nothing here needs torch."""

import numpy as np
from PIL import Image

SIZE = 32
# Sorted as numbers, as text and by code point, these come in different orders.
LABELS = "1", "2", "10", "猫"


def pixels(count, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, SIZE, SIZE, 3), np.uint8)


def write_folder(root, per_class=30, labels=LABELS, seed=0):
    """Each class is a noisy colour, so swapping the channels swaps classes."""
    random = np.random.default_rng(seed)
    colours = dict(zip(LABELS, [(190, 70, 70), (70, 190, 70), (70, 70, 190), (170, 170, 60)], strict=True))
    for label in labels:
        (root / label).mkdir(parents=True, exist_ok=True)
        for index in range(per_class):
            image = random.normal(colours[label], 15) + random.normal(0, 25, (40, 48, 3))
            Image.fromarray(image.clip(0, 255).astype(np.uint8)).save(root / label / f"{seed}-{index}.png")
    return root
