"""A matplotlib page of a given width, filled from the top down and cut to length at the end.

Positions are in points from the top left of the printed area. Every piece is measured before it is
placed, which is what keeps long text from being clipped or overlapping.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, ScaledTranslation

from recaudit.charts.colours import INK
from recaudit.charts.files.fonts import fonts_for
from recaudit.charts.plotting.labels import wrap
from recaudit.charts.plotting.scales import ColourScale
from recaudit.charts.plotting.sizing import Grid, Medium, legend_labels

MUTED = "#566070"
RULE = "#d3d8df"
MARGIN = 14
LABEL_SIZE = 7.5

_LEADING = 1.3
_MARK_COLOUR = "#ffdf5e"
_KEY_WIDTH = 15

Key = tuple[str, dict[str, Any]]  # a legend's text, and the style of its marker, line or swatch


@cache
def _character_width(character: str, bold: bool) -> float:
    """Return the width in ems. It is measured between two bars, so that its side bearings count."""
    font = FontProperties(family=fonts_for(character), size=100, weight="bold" if bold else "normal")
    between, bars = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return float(between - bars) / 100


def text_width(text: str, size: float = LABEL_SIZE, *, bold: bool = False) -> float:
    return size * sum(_character_width(character, bold) for character in text)


class Sheet:
    def __init__(self, inches: float, margin: float = MARGIN) -> None:
        self.paper = Medium(width=inches * 72 - 2 * margin, em=LABEL_SIZE, text_width=text_width)
        self._margin = margin
        self.y = 0.0  # how far down the page is filled
        self._canvas = Canvas(facecolor="white")
        self._boxes: list[tuple[Axes, float, float, float, float]] = []
        self._points = (
            Affine2D().translate(margin, margin).scale(1 / 72, -1 / 72)
            + self._canvas.dpi_scale_trans
            + ScaledTranslation(0, 1, cast("Affine2D", self._canvas.transFigure))
        )

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self._canvas.text(x, y, text, transform=self._points, **style)

    def line(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        self._canvas.add_artist(Line2D(xs, ys, transform=self._points, **style))

    def paragraph(self, text: str, *, size: float, bold: bool = False, colour: str = INK) -> None:
        if not text:
            return
        for line in wrap(text, self.paper.width, lambda line: text_width(line, size, bold=bold)):
            self.text(0, self.y + size, line, size=size, color=colour, weight="bold" if bold else "normal")
            self.y += size * _LEADING
        self.y += size * 0.45

    def marks(self, marks: Sequence[str]) -> list[str]:
        """Draw the caveats as yellow labels. Return those too long for a line, which would drown the figure."""
        size, padding = 8.0, 4.0

        def measure(line: str) -> float:
            return text_width(line, size, bold=True)

        wrapped = {mark: wrap(mark, self.paper.width - 2 * padding, measure) for mark in marks}
        lines = [parts[0] for parts in wrapped.values() if len(parts) == 1]
        widths = [measure(line) + 2 * padding for line in lines]
        for line, width, (x, y) in zip(lines, widths, self._flow(widths, gap=5, height=17), strict=True):
            self._rectangle(x, y, width, 14, facecolor=_MARK_COLOUR, linewidth=0)
            self.text(x + padding, y + 10, line, size=size, weight="bold")
        return [mark for mark, parts in wrapped.items() if len(parts) > 1]

    def legend(self, keys: Sequence[Key]) -> None:
        names = legend_labels([name for name, _ in keys], self.paper)
        indents = [max(_KEY_WIDTH, style.get("markersize", 0) / 2 + 10) for _, style in keys]
        widths = [indent + text_width(name) for indent, name in zip(indents, names, strict=True)]
        corners = self._flow(widths, gap=12, height=12)
        for name, (_, style), indent, (x, y) in zip(names, keys, indents, corners, strict=True):
            if "facecolor" in style:
                self._rectangle(x, y + 2.5, 11, 7, **style)
            else:
                xs = [x + 6] if "marker" in style else [x, x + 11]
                self.line(xs, [y + 6] * len(xs), **style)
            self.text(x + indent, y + 8.7, name)

    def colour_bar(self, scale: ColourScale, label: str) -> None:
        self.paragraph(label, size=LABEL_SIZE)
        axes = self.axes(0, self.y, min(230, self.paper.width - 10), 7)
        edges = np.linspace(scale.low, scale.high, 129)
        fills = [scale.colour(middle) for middle in (edges[:-1] + edges[1:]) / 2]
        # Each strip runs on under the next, so that viewers show no seams between them.
        strips = [(edge, scale.high - edge) for edge in edges[:-1]]
        axes.broken_barh(strips, (0, 1), facecolors=fills, linewidth=0)
        ticks = scale.ticks(7)
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(xlim=(scale.low, scale.high), ylim=(0, 1), yticks=[])
        axes.spines[:].set_visible(False)
        self.y += 23

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        axes = self._canvas.add_axes((0, 0, 1, 1))
        self._boxes.append((axes, x, y, width, height))
        return axes

    def width_of(self, axes: Axes) -> float:
        return next(width for each, _, _, width, _ in self._boxes if each is axes)

    def panels(self, grid: Grid) -> list[Axes]:
        """Add titled axes for each panel of the grid."""
        panels = []
        for panel, title in enumerate(grid.titles):
            x, y = grid.corner(panel)
            self.text(grid.left + x, self.y + y - 3, title, weight="bold", va="bottom")
            panels.append(self.axes(grid.left + x, self.y + y, grid.panel_width, grid.panel_height))
        self.y += grid.height
        return panels

    def rule(self) -> None:
        self.line([0, self.paper.width], [self.y + 5] * 2, color=RULE, linewidth=0.5)
        self.y += 10

    def finish(self) -> Canvas:
        """Cut the page to the length that is filled, and return it."""
        margin = self._margin
        length, page_width = self.y + 2 * margin, self.paper.width + 2 * margin
        self._canvas.set_size_inches(page_width / 72, length / 72)
        for axes, x, y, width, height in self._boxes:
            left, bottom = (margin + x) / page_width, 1 - (margin + y + height) / length
            axes.set_position((left, bottom, width / page_width, height / length))
        return self._canvas

    def _rectangle(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        self._canvas.add_artist(Rectangle((x, y), width, height, transform=self._points, zorder=1, **style))

    def _flow(self, widths: Sequence[float], *, gap: float, height: float) -> list[tuple[float, float]]:
        """Place items side by side, on as many lines as they need, and return their top left corners."""
        corners, x = [], 0.0
        for width in widths:
            if x and x + width > self.paper.width:
                x, self.y = 0.0, self.y + height
            corners.append((x, self.y))
            x += width + gap
        if corners:
            self.y += height + 3
        return corners
