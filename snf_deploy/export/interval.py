"""The 95% interval of a paired drop in accuracy, by Tango's score method.

It depends only on the images that exactly one of the two classifiers gets right. Unlike the usual normal
interval, it does not shrink to a point when there are none.
"""

import math

from scipy.optimize import brentq

_Z = 1.959964
_MOST_IMAGES = 10**7


def drop_interval(lost: float, gained: float, images: float) -> tuple[float, float]:
    """Bounds on (lost − gained)/images, as fractions."""

    def excess(drop: float, sign: int) -> float:
        # The likeliest rate of gained images, given this drop, is the root of a quadratic.
        linear = (2 * images - lost + gained) * drop - lost - gained
        rate = (math.sqrt(max(linear**2 + 8 * images * gained * drop * (1 - drop), 0)) - linear) / (4 * images)
        spread = math.sqrt(max(images * (2 * rate + drop * (1 - drop)), 0))
        return sign * (images * drop - lost + gained) - _Z * spread

    def bound(sign: int) -> float:
        seen = (lost - gained) / images
        return sign if seen == sign else brentq(excess, seen + sign * 1e-12, sign, args=(sign,))

    return bound(-1), bound(1)


def images_to_settle(lost: int, gained: int, images: int, budget: float) -> int | None:
    """About how many images, at the same rates, would prove or fail the budget. None if no number would."""
    count = images
    while count < _MOST_IMAGES:
        low, high = drop_interval(lost * count / images, gained * count / images, count)
        if high <= budget or (lost - gained > budget * images and low > 0):
            return count
        count = math.ceil(count * 1.02)
    return None
