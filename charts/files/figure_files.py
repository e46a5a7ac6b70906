"""Renders a figure as PNG, SVG or PDF, with matplotlib."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Literal, cast

from recaudit.analysis.core.table import SIMULATED
from recaudit.charts.colours import INK
from recaudit.charts.files.figure_data import figure_data
from recaudit.charts.files.style import Style, names_in, restyled
from recaudit.charts.files.table_files import as_csv
from recaudit.charts.forms import AreaMap, Figure, NamedMap, PointMap
from recaudit.charts.plotting.circle_plot import circle_plot_of
from recaudit.charts.plotting.labels import NOTHING_TO_SHOW
from recaudit.charts.plotting.map_plot import map_plot_of
from recaudit.charts.plotting.plots import plot_of
from recaudit.data.errors import BadSelectionError

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FileFormat = Literal["png", "svg", "pdf"]

# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
# matplotlib's settings and fonts are shared by all threads.
_MATPLOTLIB = threading.Lock()
_USUAL, _PLAIN_MARGIN = Style(), 5


def figure_file(figure: Figure, name: str, style: Style) -> bytes:
    """Return the figure in the format that the file's name asks for."""
    suffix = PurePath(name).suffix.lower()[1:]
    if suffix == "csv":
        return as_csv(figure_data(figure)).encode("utf-8-sig")  # the mark makes Excel read it as UTF-8
    if suffix not in _METADATA:
        raise BadSelectionError(
            f"A figure is saved as .png, .svg or .pdf, or its numbers as .csv, not as {name}."
        )
    return render(figure, cast(FileFormat, suffix), style)


def render(figure: Figure, format: FileFormat, style: Style = _USUAL, *, dpi: int = 300) -> bytes:
    """Draw the figure with its legend and, unless the style is plain, its title, marks, reading and sample."""
    file = io.BytesIO()
    with _drawn(figure, style) as canvas:
        canvas.savefig(file, format=format, dpi=dpi, metadata=_METADATA[format])
    return file.getvalue()


def files_for_print(figure: Figure, stem: str) -> dict[str, bytes]:
    """Return, by name, the plain figure in both editable formats, its numbers and its caption."""
    names = (f"{stem}.{suffix}" for suffix in ("pdf", "svg", "csv"))
    files = {name: figure_file(figure, name, Style(plain=True)) for name in names}
    return files | {f"{stem}.caption.txt": f"{figure.caption}\n".encode()}


def canvas_of(figure: Figure, style: Style) -> "Canvas":
    with _drawn(figure, style) as canvas:
        canvas.draw_without_rendering()  # ticks are made when first drawn, and take their font then
        return canvas


@contextmanager
def _drawn(figure: Figure, style: Style) -> Iterator["Canvas"]:
    # Imported here so that pages load without matplotlib until someone asks for a file.
    import matplotlib.style

    figure = restyled(figure, style)
    words = [
        figure.caption,
        *names_in(figure),
        *style.labels.values(),
        *getattr(figure, "names", {}).values(),
    ]
    words += [text for text in vars(figure).values() if isinstance(text, str)]
    with _MATPLOTLIB, matplotlib.style.context(["default", _style("".join(words))]):
        yield _compose(figure, style)


def _style(text: str = "") -> dict[str, Any]:
    from recaudit.charts.files.fonts import fonts_for
    from recaudit.charts.files.sheet import LABEL_SIZE, MUTED

    return {
        "font.family": fonts_for(text),
        "font.size": LABEL_SIZE,
        "text.color": INK,
        "text.parse_math": False,  # "$5 to $9" is not a formula
        "axes.axisbelow": True,
        "axes.edgecolor": MUTED,
        "axes.linewidth": 0.5,
        "xtick.color": MUTED,
        "xtick.labelcolor": INK,
        "xtick.major.size": 2.5,
        "xtick.major.width": 0.5,
        "xtick.major.pad": 2.5,
        "ytick.labelcolor": INK,
        "hatch.linewidth": 0.35,
        # Text stays text, to be searched and copied.
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "recaudit",  # otherwise ids are random
    }


def _compose(figure: Figure, style: Style = _USUAL) -> "Canvas":
    from recaudit.charts.files.sheet import MARGIN, MUTED, Sheet
    from recaudit.charts.files.sheet_charts import draw_chart
    from recaudit.charts.files.sheet_maps import draw_circle_map, draw_map
    from recaudit.charts.files.sheet_named_map import draw_named_map

    sheet = Sheet(style.width, _PLAIN_MARGIN if style.plain else MARGIN)
    if style.plain:
        # The one mark that stays, however narrow the page.
        sheet.marks([SIMULATED.partition(":")[0]] if SIMULATED in figure.marks else [])
    else:
        sheet.paragraph(figure.title, size=11, bold=True)
        long_marks = sheet.marks(figure.marks)
    if isinstance(figure, NamedMap):
        draw_named_map(sheet, figure)
    elif isinstance(figure, AreaMap) and (area_map := map_plot_of(figure)):
        draw_map(sheet, area_map, figure.value_label)
    elif isinstance(figure, PointMap) and (circles := circle_plot_of(figure)):
        draw_circle_map(sheet, circles, figure)
    elif not isinstance(figure, AreaMap | PointMap) and (plot := plot_of(figure)):
        draw_chart(sheet, plot)
    else:
        sheet.text(sheet.paper.width / 2, sheet.y + 40, NOTHING_TO_SHOW, size=10, color=MUTED, ha="center")
        sheet.y += 70
    if style.plain:
        return sheet.finish()
    sheet.rule()
    sheet.paragraph(figure.reading, size=8)
    sheet.paragraph(" ".join(long_marks), size=7.5)
    sheet.paragraph(figure.sample, size=7.5, colour=MUTED)
    return sheet.finish()
