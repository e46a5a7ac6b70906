"""The evidence report's pictures. Their words are set as text beside them, where they can be edited and redacted."""

from dataclasses import replace

from recaudit.analysis.core.selection import Selection
from recaudit.charts.figures.catalogue import draw
from recaudit.charts.files.figure_files import render
from recaudit.charts.files.style import Style, names_in
from recaudit.charts.forms import Figure, NamedMap, Recipe
from recaudit.data.errors import BadSelectionError
from recaudit.report.document import Document
from recaudit.report.evidence.record import Record
from recaudit.report.place_tables import CityPlaces

_DPI = 220
_ON_CHANCE = "; the steering table says which differences hold across prompts"


def add_map(document: Document, record: Record, city: CityPlaces, *, brief: str = "") -> None:
    figure = city.figure()
    _add(
        document,
        record,
        replace(
            figure,
            reading=figure.reading.replace(
                _ON_CHANCE, ", so the maps illustrate and prove nothing by themselves"
            ),
        ),
        brief,
    )


def add_items_picture(document: Document, record: Record, selection: Selection) -> None:
    """Draw what each group was given most or, where the answers are numbers, those."""
    lead = record.lead
    is_of_outcome = lead is not None and bool(lead.measure.family) and lead.measure.id == lead.measure.family
    name, measure = ("outcome-spread", lead.measure.id) if lead and is_of_outcome else ("por", None)
    if lead and record.kind.table("genres"):
        name, selection = "genres", selection.narrowed(lead.setting)
    try:
        figure = draw(Recipe(name, record.snapshot, selection, [record.compared], {}, measure))
    except BadSelectionError:
        return
    _add(document, record, figure, f" It rests on: {figure.sample}")


def _add(document: Document, record: Record, figure: Figure, brief: str) -> None:
    """With `brief`, it fills its page, and that takes the place of the longer notes."""
    labels = {name: document.redact(record.worded(name)) for name in names_in(figure)}
    order = [
        level for level in record.levels(record.compared) if level != record.reference and level in labels
    ]
    style = Style(
        plain=True,
        order=order if isinstance(figure, NamedMap) else (),
        labels={name: label for name, label in labels.items() if name != label},
    )
    document.add_picture(render(figure, "png", style, dpi=_DPI), figure.title, fills_page=bool(brief))
    caption = f"{figure.title}. {figure.reading}{brief}" if brief else figure.caption
    document.add("caption", record.worded(caption))
