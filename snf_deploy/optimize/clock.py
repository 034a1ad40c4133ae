"""The time limit."""

import time


class Clock:
    def __init__(self, minutes: float) -> None:
        self.minutes, self._start = minutes, time.monotonic()
        self._end = self._start + 60 * minutes
        self.reserve = 0.0  # Seconds that the verdict will need at the end.
        self.seconds_per_image = 0.0  # Of the original model.
        self.ran_out = False  # Whether anything was left out for lack of time.

    def begin(self) -> None:
        """Shares count from here, so that a slow start shortens every stage alike."""
        self._start = time.monotonic()

    def allows(self, seconds: float = 0.0, images: float = 0.0, share: float = 1.0) -> bool:
        """Whether those seconds, and the original model's time for those images, end within a share of the time."""
        done = time.monotonic() + seconds + images * self.seconds_per_image
        allowed = done <= self._start + share * (self._end - self.reserve - self._start)
        self.ran_out |= not allowed
        return allowed
