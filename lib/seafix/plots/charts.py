"""The kinds of chart that chapters share."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from seafix.base import Array

WIDTH_IN = 7.5


def panels(columns: int = 1, rows: int = 1, *, height: float = 3.0, **options: Any) -> Any:
    """A figure as wide as the page and its axes, as from `plt.subplots`. `height` is a row's."""
    return plt.subplots(rows, columns, figsize=(WIDTH_IN, height * rows), **options)


def curves(
    axes: Axes,
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    *,
    xlabel: str,
    ylabel: str,
    log: bool = False,
    **style: Any,
) -> None:
    """Labelled lines over one x axis, with a legend if there are several."""
    for label, y in lines.items():
        axes.plot(x, y, label=label, **style)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid(alpha=0.25)
    if log:
        axes.set_yscale("log")
        decades = np.ptp(np.log10(axes.get_ylim()))
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 3 else (1,)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    if len(lines) > 1:
        axes.legend()


def heatmap(
    axes: Axes,
    x: ArrayLike,
    y: ArrayLike,
    values: Array,
    *,
    xlabel: str,
    ylabel: str,
    label: str | None,
    **style: Any,
) -> Any:
    """`values[y, x]` in colour, with a colour bar if it has a `label`. Depth runs downward."""
    mesh = axes.pcolormesh(x, y, values, shading="nearest", rasterized=True, **style)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.yaxis.set_inverted("depth" in ylabel.lower())
    if label:
        axes.figure.colorbar(mesh, ax=axes, label=label)
    return mesh


def frames(
    images: Mapping[str, Array],
    offset_m: ArrayLike,
    frequency_hz: ArrayLike,
    *,
    columns: int = 4,
    label: str = "Intensity (dB re frame mean)",
    limits: tuple[float, float] = (-25, 7),
) -> Figure:
    """Titled images [frequency, element] side by side, on one colour scale."""
    columns = min(columns, len(images))
    rows = -(-len(images) // columns)
    height = 2.6 if rows == 1 else 2.1
    figure, grid = panels(columns, rows, height=height, sharex=True, sharey=True, squeeze=False)
    names = {"xlabel": "Offset (m)", "ylabel": "Frequency (Hz)", "label": None}
    for axes, (title, image) in zip(grid.flat, images.items(), strict=False):
        mesh = heatmap(axes, offset_m, frequency_hz, image, clim=limits, **names)  # type: ignore
        axes.set_title(title, parse_math=False)
        axes.label_outer()
    figure.colorbar(mesh, ax=grid, label=label)
    return figure


def profile(axes: Axes, depth_m: ArrayLike, speed_m_s: ArrayLike, **style: Any) -> None:
    """Sound speed against depth."""
    axes.plot(speed_m_s, depth_m, **style)
    axes.set(xlabel="Sound speed (m/s)", ylabel="Depth (m)")
    axes.margins(y=0)
    axes.yaxis.set_inverted(True)
