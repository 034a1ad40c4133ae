"""How results are printed."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from snf_deploy.runtime.manifest import Verification

if TYPE_CHECKING:
    from snf_deploy.optimize.pipeline import Result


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


def print_verification(verification: Verification | None) -> None:
    assert verification is not None
    kind = "real" if verification.real_images else "generated"
    print(f"Parity {verification.verdict} on {verification.images} {kind} images: {verification.reason}.")
    if verification.engine_ran:
        print(f"Checked with {verification.runtime} on {verification.device}.")
    else:
        print(
            f"The engine itself has not been run: {verification.runtime} ran its graph on the CPU instead. "
            "It tests itself when it is first loaded on a GPU."
        )


def print_optimized(result: "Result", for_latency: bool) -> None:
    chosen, plain, manifest = result.chosen, result.plain, result.bundle.manifest
    print(f"Wrote {result.bundle.path} in {manifest.precision}, and {result.checkpoint.path}.")
    if result.is_plain:
        reason = "The whole model is fast enough" if for_latency else "Nothing faster was found within the budget"
        print(f"{reason}, so this is the plain export.")
    else:
        print(f"Model: {chosen.description}. It does {chosen.less_work:.1f}× less work.")
        print(f"Its expected drop is {result.expected_drop:.1f} points, from its divergence on the held-out images.")
    if moved := result.checkpoint.moved_weights:
        print(f"Beside the flows and the head, {moved:,} of the backbone's weights were changed.")
    if chosen.latency_ms is None or plain.latency_ms is None:
        print("No device here runs these engines, so they were ranked by counted operations, and none was timed.")
    elif result.is_plain:
        print(f"One image takes {chosen.latency_ms:.3g} ms.")
    else:
        print(
            f"One image takes {chosen.latency_ms:.3g} ms, against {plain.latency_ms:.3g} ms for the plain "
            f"{plain.precision} export: {plain.latency_ms / chosen.latency_ms:.1f}× as fast."
        )
    if result.ran_out_of_time:
        print("The time limit cut the search short. A higher --time-limit may find more.")
    for refusal in result.refused:
        print(f"Turned down, so the verdict below is not the first on its images: {refusal}")
    print_verification(manifest.verification)
