"""Block diagrams."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from seafix.plots.charts import panels


def diagram(
    boxes: Mapping[str, tuple[float, float]], arrows: Sequence[tuple[int, int]], height: float = 2.6
) -> Figure:
    """Labelled boxes centred at (x, y) in the unit square, and arrows between them by index."""
    figure, axes = panels(height=height)
    axes.set_axis_off()
    style = {"boxstyle": "round,pad=0.4", "facecolor": "#e3eff7", "edgecolor": "C0"}
    texts = [
        axes.text(x, y, label, ha="center", va="center", size=8, bbox=style)
        for label, (x, y) in boxes.items()
    ]
    for start, end in arrows:
        ends = {"patchA": texts[start].get_bbox_patch(), "patchB": texts[end].get_bbox_patch()}
        look = {"arrowstyle": "->", "color": "0.3", **ends}
        axes.annotate("", texts[end].get_position(), texts[start].get_position(), arrowprops=look)
    return figure
