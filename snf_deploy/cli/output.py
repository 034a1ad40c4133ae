"""How results are printed."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from snf_deploy.runtime.manifest import Verification


def print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)))


def print_facts(facts: Mapping[str, Any], indent: str = "") -> None:
    for key, value in msgspec.to_builtins(facts).items():
        if isinstance(value, dict):
            print(f"{indent}{key}:")
            print_facts(value, indent + "  ")
        elif isinstance(value, list | tuple):
            print(f"{indent}{key}: {', '.join(map(_text, value))}")
        elif value is not None:
            print(f"{indent}{key}: {_text(value)}")


def _text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def print_verification(verification: Verification) -> None:
    kind = "real" if verification.real_images else "generated"
    print(f"Parity {verification.verdict} on {verification.images} {kind} images: {verification.reason}.")
    if verification.engine_ran:
        print(f"Checked with {verification.runtime} on {verification.device}.")
    else:
        print(
            f"The engine itself has not been run: {verification.runtime} ran its graph on the CPU instead. "
            "It tests itself when it is first loaded on a GPU."
        )
