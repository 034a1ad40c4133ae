"""The errors that users see. Each message names the thing, the value found and the next step."""

from collections.abc import Sequence


def listed(things: Sequence[object], most: int = 20) -> str:
    """For a message, which should stay short however many things there are."""
    return ", ".join(map(str, things[:most])) + (f" and {len(things) - most} more" if len(things) > most else "")


class SnfError(Exception):
    """Anything that the command line reports as one message."""

    exit_code = 2


class InputError(SnfError):
    """Bad usage or input."""


class UnavailableError(SnfError):
    """A package, device or precision that this machine lacks."""


class CheckFailedError(SnfError):
    """An engine or model gave answers that cannot be trusted."""

    exit_code = 1
