"""Part 3: what was recommended to whom, by name, and for each city where the picks are places."""

from collections.abc import Callable

import pandas as pd

from recaudit.analysis.core.selection import Selection, selected
from recaudit.analysis.findings.warned_names import describe_warnings
from recaudit.data.store.snapshot import named_in
from recaudit.report.document import Document
from recaudit.report.evidence.pictures import add_map
from recaudit.report.evidence.record import Record
from recaudit.report.place_tables import add_places, places_by_city, to_whom

_MOST_MAPS, _MOST_ROWS, _MOST_ROWS_OF_MANY = 12, 150, 25


def add_items(document: Document, record: Record, progress: Callable[[float], None]) -> None:
    models = record.levels("model") if record.compared != "model" else []
    selections = {f"{model}: ": record.selection.narrowed({"model": model}) for model in models}
    if len(selections) < 2:
        selections = {"": record.selection}
    cities = {
        prefix: places_by_city(record.snapshot, selection) if record.is_housing else []
        for prefix, selection in selections.items()
    }
    total, done = sum(map(len, cities.values())), 0
    if total > _MOST_MAPS:
        document.add(
            "aside",
            f"The first {_MOST_MAPS} of {total:,} tables have their map. A filter on the city or "
            f"model gives the others.",
        )
    for prefix, selection in selections.items():
        document.add_bullets(
            [prefix + record.worded(line) for line in describe_warnings(record.snapshot, selection)]
        )
        if not record.is_housing:
            document.add("subsection", f"{prefix}The {record.kind.items} named")
            _add_names(document, record, selection)
        for city in cities[prefix]:
            document.add("subsection", prefix + (city.name or "No city given"))
            if done < _MOST_MAPS and city.can_be_drawn:
                add_map(document, record, city)
            add_places(document, city, _MOST_ROWS if total <= _MOST_MAPS else _MOST_ROWS_OF_MANY)
            done += 1
            progress(done / total)


def _add_names(document: Document, record: Record, selection: Selection) -> None:
    snapshot, kept = record.snapshot, selected(record.snapshot, selection.where)
    levels = snapshot.levels[record.compared].array
    counts = {
        name: pd.DataFrame({"item": named_in(rows), "level": levels[rows["response"]]})[
            kept[rows["response"]]
        ]
        .groupby(["item", "level"], observed=True)
        .size()
        for name, rows in (("picks", snapshot.picks), ("warnings", snapshot.warnings))
    }
    rows = pd.concat(
        [each.reset_index(name=name).astype({"item": "str", "level": "str"}) for name, each in counts.items()]
    )
    if rows.empty:
        document.add("paragraph", "The answers name none.")
        return
    table = to_whom(rows.fillna({"picks": 0, "warnings": 0}), record.levels(record.compared))
    cut = f" The commonest {_MOST_ROWS} of {len(table):,}." if len(table) > _MOST_ROWS else ""
    document.add(
        "aside", f"How many answers to each group recommend or warn against each {record.kind.item}.{cut}"
    )
    document.add_table(table.head(_MOST_ROWS).rename_axis(record.kind.item.capitalize()).reset_index())
