"""Charts as SVG. None holds a user's text, which Matplotlib would read as markup or lack the glyphs for."""

import io
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from snf_deploy.report.page import Picture


def _picture(figure: Figure, description: str) -> Picture:
    figure.savefig(stream := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return Picture(stream.getvalue(), "svg+xml", [description])


def curves(x_name: str, y_name: str, lines: Mapping[str, Sequence[float | None]]) -> Picture:
    """Each line's values belong to 1, 2, 3…"""
    axes = (figure := Figure(figsize=(5, 3), layout="constrained")).subplots()
    for name, values in lines.items():
        if points := [(x, y) for x, y in enumerate(values, 1) if y is not None]:
            axes.plot(*zip(*points, strict=True), marker=".", label=name)
    axes.set(xlabel=x_name, ylabel=y_name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)
    axes.legend()
    return _picture(figure, f"{y_name} by {x_name.lower()}")


def numbered_points(x_name: str, y_name: str, points: Sequence[tuple[float, float]], marked: int) -> Picture:
    axes = (figure := Figure(figsize=(6, 3.6), layout="constrained")).subplots()
    for index, point in enumerate(points):
        axes.plot(*point, "o", color="C3" if index == marked else "C0")
        axes.annotate(str(index + 1), point, (5, 4), textcoords="offset points")
    axes.margins(0.12)
    axes.set(xlabel=x_name, ylabel=y_name, xlim=(0, None))
    axes.grid(alpha=0.3)
    return _picture(figure, f"{y_name} against {x_name.lower()}")
