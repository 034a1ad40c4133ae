"""The time limit."""

import time


class Clock:
    def __init__(self, minutes: float) -> None:
        self._start, self.limit = time.monotonic(), 60 * minutes
        self.reserve = 0.0  # Seconds that the verdict will need at the end.
        self.ran_out = False  # Whether anything was left out for lack of time.

    @property
    def used(self) -> float:
        return time.monotonic() - self._start

    def left(self, share: float = 1.0) -> float:
        """Seconds until that share of the search's time is used up."""
        return share * (self.limit - self.reserve) - self.used

    def allows(self, seconds: float, share: float = 1.0) -> bool:
        allowed = seconds <= self.left(share)
        self.ran_out |= not allowed
        return allowed
