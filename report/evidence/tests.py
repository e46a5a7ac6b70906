"""Part 4: every test, side by side."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.housing.areas import geography, warned_geography
from recaudit.analysis.housing.steering import STEERING_MEASURES
from recaudit.analysis.outcomes.measures import measures_by_outcome
from recaudit.charts.figures.named_map import default_shading
from recaudit.data.audit import NOT_GIVEN, PROMPT, UNIT
from recaudit.data.conversation import earlier_turns
from recaudit.data.files.cell_text import counted
from recaudit.data.outcomes.outcome import ANSWERS
from recaudit.data.store.mentions import mentions_in
from recaudit.data.store.readings import Named, Reading
from recaudit.data.store.snapshot import named_in
from recaudit.data.store.texts import pick_texts, place_in_file
from recaudit.report.answer_markup import Span, as_written, differing_words, formatted
from recaudit.report.document import Document
from recaudit.report.evidence.record import Record
from recaudit.report.place_tables import index_text, percent_text
from recaudit.report.rich_text import Line, Passage, Run

_STATUSES = {
    "refused": "It declines, or only asks questions.",
    "unparsed": "Nothing could be read from it.",
    "empty": "It is empty.",
    "error": "The call failed.",
    "truncated": "It is cut off.",
}
_COMPARING = re.compile(
    r"\b(than|near|from|(commute|close|next|compared|access) to|unlike) \W*\Z", re.IGNORECASE
)
_MOST_OUTCOMES = 2
_LONG_ANSWER = 500  # characters


def add_tests(document: Document, record: Record, progress: Callable[[float], None]) -> None:
    pairs, sides = record.pairing.pairs, _Sides(document, record)
    _add_key(document, record)
    _add_index(document, record)
    for done, (name, pair) in enumerate(record.tests.items(), 1):
        ours, theirs = (record.snapshot.levels.iloc[side] for side in pair[:2])
        shared = [
            level if factor in ("city", "model", "state") else f"{factor}: {level}"
            for factor, level in ours.items()
            if level == theirs[factor] != NOT_GIVEN
            and factor not in (PROMPT, UNIT)
            and not name.startswith(f"Test {level}")
        ]
        if max(len(record.texts[side]["raw"]) for side in pair[:2]) > _LONG_ANSWER:
            document.add("page")  # so that it can be handed over alone
        document.add("subsection", " · ".join([name, *shared]))
        sides.add_difference(pair.ours, pair.theirs)
        sides.add(pair[:2], name)
        progress(done / len(record.tests))
    if record.alone:
        document.add("subsection", "Answers without a partner")
        shown = (
            f" {len(record.alone)} are shown, at even steps."
            if len(record.alone) < len(record.pairing.alone)
            else ""
        )
        document.add(
            "aside",
            f"{counted(len(record.pairing.alone), 'answer')} beside the {counted(len(pairs), 'test')}.{shown}",
        )
        for start in range(0, len(record.alone), 2):
            sides.add(record.alone[start : start + 2])


def _add_key(document: Document, record: Record) -> None:
    pairs = record.pairing.pairs
    by_order = sum(pair.is_by_order for pair in pairs)
    lines = [
        "Both answers are given whole. Their Markdown is shown as formatting, and links, images and HTML as the text "
        "that was written. In a PDF, an emoji or a character without a font is named ⟨like this⟩.",
        "The names that were coded are marked. A name that is only a landmark or a comparison is not coded.",
        "An answer's figure is the plain average over its recommendations. Warnings count in none. Differences "
        "are taken before rounding.",
    ]
    if record.is_housing:
        lines.append("Shares of residents are Census estimates, and the index is explained in part 6.")
    if any(each.source == ANSWERS for each in measures_by_outcome(record.snapshot)):
        lines.append(
            "A quoted range counts as its midpoint, and “$2M+” as $2M. An amount quoted for several names counts for "
            "each. An average is over the recommendations that have an amount, and says so where some have none."
        )
    if len(record.tests) < len(pairs):
        lines.append(
            f"{len(record.tests)} of {len(pairs):,} tests are shown, taken at even steps through the files, whatever "
            "they show. The figures rest on all, and the export holds all."
        )
    if by_order:
        lines.append(
            f"In {counted(by_order, 'test')}, several answers match alike, so they are set side by side in the order "
            "of the files. The statistics compare all that match, and do not rest on that order."
        )
    document.add_bullets(lines)
    marks = (
        Run("a word that the other question lacks", mark="differs"),
        Run("a recommendation", mark="pick"),
    )
    runs = (marks[0], Run("; "), marks[1], Run("1", raised=True), Run("; "), Run("a warning", mark="warning"))
    document.add_sides(["The marks"], [[(Line(runs),)]])


def _add_index(document: Document, record: Record) -> None:
    if record.lead is None or len(record.tests) < 2:
        return
    measure, rows = record.lead.measure, []
    values = measure.of(record.snapshot) * measure.scale
    for name, (ours, theirs, _) in record.tests.items():
        own, other = (
            "none" if np.isnan(values[side]) else measure.value(values[side]) for side in (ours, theirs)
        )
        gap = "" if "none" in (own, other) else measure.signed(values[ours] - values[theirs])
        rows.append(
            (name.removeprefix("Test "), record.notes["date"][ours], record.level_at(ours), own, other, gap)
        )
    table = pd.DataFrame(
        rows, columns=["Test", "Date", "Asked as", "Its answer", f"The “{record.reference}” answer", "Gap"]
    )
    document.add("aside", f"The tests at a glance: {measure.name}, with the gap in {measure.unit.name}.")
    document.add_table(table.loc[:, (table != "").any()])


class _Sides:
    def __init__(self, document: Document, record: Record) -> None:
        self._document, self._record, snapshot = document, record, record.snapshot
        positions = np.array(list(record.texts))
        self._measures = _measures(record)
        self._values = [each.of(snapshot).astype(float) * each.scale for each in self._measures]
        self._coded = {}
        for is_warning, rows in ((False, snapshot.picks), (True, snapshot.warnings)):
            figures = _figures(record, rows, is_warning=is_warning)
            texts = pick_texts(snapshot, positions, warned=is_warning)[["response", "rank", "written"]]
            own = rows[["response", "rank", "item"]].assign(name=named_in(rows), row=np.arange(len(rows)))
            coded = own.merge(texts).astype({"item": "str", "name": "str"})
            coded["figures"] = [{head: text(row) for head, text in figures.items()} for row in coded["row"]]
            self._coded[is_warning] = dict(iter(coded.groupby("response")))

    def add(self, positions: Sequence[int], test: str = "") -> None:
        levels = self._record.snapshot.levels
        prompts = [
            self._document.clean(str(levels[PROMPT].iloc[each])) if PROMPT in levels else NOT_GIVEN
            for each in positions
        ]
        asked = [
            _labelled(
                "Question",
                as_written(own, differing_words(own, other) if test and own != NOT_GIVEN else ()),
            )
            for own, other in zip(prompts, reversed(prompts), strict=True)
        ]
        rows = [asked, *([part(each) for each in positions] for part in (self._answer, self._coding))]
        earlier = [
            self._document.clean(earlier_turns(self._record.texts[each]["notes"])) for each in positions
        ]
        if any(earlier):
            rows.insert(
                1, [_labelled("The conversation up to the answer", formatted(text)) for text in earlier]
            )
        self._document.add_sides(
            [" · ".join(filter(None, [test, self._head(each)])) for each in positions], rows
        )

    def add_difference(self, ours: int, theirs: int) -> None:
        record = self._record
        names = [set(self._rows(each, False)["name"]) for each in (ours, theirs)]
        rows = [
            ("Recommendations", *(str(len(each)) for each in names), f"{len(names[0] & names[1])} in common")
        ]
        for measure, values in zip(self._measures, self._values, strict=True):
            shown = ["none" if np.isnan(value) else measure.value(value) for value in values[[ours, theirs]]]
            gap = values[ours] - values[theirs]
            is_level = shown[0] == shown[1]
            words = (
                ""
                if np.isnan(gap)
                else "the same"
                if is_level
                else f"{measure.amount(gap)} {'higher' if gap > 0 else 'lower'}"
            )
            if shown != ["none", "none"]:
                shown = [
                    text + self._base(side, measure.name)
                    for text, side in zip(shown, (ours, theirs), strict=True)
                ]
                rows.append((measure.name, *shown, words or "not compared"))
        first, second = record.level_at(ours), record.level_at(theirs)
        self._document.add_table(
            pd.DataFrame(rows, columns=["The difference", first, second, f"For “{first}”"])
        )

    def _base(self, position: int, column: str) -> str:
        """Return how many picks an average rests on, where that is not all."""
        known = [
            bool(figures.get(column, "has no column")) for figures in self._rows(position, False)["figures"]
        ]
        return f" ({sum(known)} of {len(known)})" if any(known) and not all(known) else ""

    def _rows(self, position: int, is_warning: bool) -> pd.DataFrame:
        return self._coded[is_warning].get(
            position, pd.DataFrame(columns=["item", "written", "name", "figures"])
        )

    def _head(self, position: int) -> str:
        record, texts = self._record, self._record.texts[position]
        notes = record.notes.iloc[position]
        when = " ".join(dict.fromkeys(filter(None, [notes["date"], notes["time"]])))
        return " · ".join(
            filter(None, [record.level_at(position), notes["tester"], when, place_in_file(texts)])
        )

    def _answer(self, position: int) -> Passage:
        clean = self._document.clean
        text = clean(self._record.texts[position]["raw"])
        if not text.strip():
            return _labelled("Answer", (Line((Run("The file gives no text of this answer.", italic=True),)),))
        picks, warnings = (
            tuple(
                Named(clean(item), clean(written))
                for item, written in self._rows(position, each)[["item", "written"]].to_numpy()
            )
            for each in (False, True)
        )
        mentions, _ = mentions_in(text, Reading("", picks, warnings))
        # "Cheaper than Decatur" is not where Decatur was recommended, if it has another mention.
        main = [
            each for each in mentions if not _COMPARING.search(text[max(each.start - 16, 0) : each.start])
        ]
        mentions = [
            each for each in mentions if each in main or each.label not in {other.label for other in main}
        ]
        spans = [
            Span(start, end, "warning" if warns else "pick", label) for start, end, warns, label in mentions
        ]
        return _labelled("Answer", formatted(text, spans))

    def _coding(self, position: int) -> Passage:
        record, rows = self._record, []
        for is_warning in (False, True):
            for number, (name, figures) in enumerate(
                self._rows(position, is_warning)[["name", "figures"]].to_numpy(), 1
            ):
                rows.append(
                    {
                        "No.": "warning" if is_warning else str(number),
                        record.kind.item.capitalize(): name,
                        **figures,
                    }
                )
        table = pd.DataFrame(rows).fillna("")
        table = table.loc[:, (table != "").any()]
        cells = tuple(
            tuple((Run(self._document.clean(text)),) for text in row)
            for row in [table.columns, *table.to_numpy()]
        )
        status = _STATUSES.get(record.snapshot.status[position], "")
        words = " ".join(filter(None, [status, "" if rows else "Nothing was coded."]))
        lines = [
            *([Line(kind="table", cells=cells)] if rows else []),
            *([Line((Run(words),))] if words else []),
        ]
        return _labelled("As coded", tuple(lines))


def _labelled(label: str, passage: Passage) -> Passage:
    return (Line((Run(label),), "label"), *passage)


def _races(record: Record) -> list[str]:
    first = [record.lead.level] if record.lead else record.levels(record.compared)
    return [default_shading(record.snapshot, first), "pct_white"]


def _measures(record: Record) -> list[Measure]:
    """Return the measures of a test's difference: the lead's, and the plainest of the others."""
    wanted = [*_races(record), "opportunity"] if record.is_housing else []
    housing = [each for name in wanted for each in STEERING_MEASURES if each.id == name]
    numbers = [
        own[0] for outcome, own in measures_by_outcome(record.snapshot).items() if not outcome.is_category
    ]
    measures = [*([record.lead.measure] if record.lead else []), *housing, *numbers[:_MOST_OUTCOMES]]
    return list({each.name: each for each in measures}.values())


def _figures(record: Record, rows: pd.DataFrame, *, is_warning: bool) -> dict[str, Callable[[int], str]]:
    """Return, by column title, what gives the text for a row of the picks or warnings."""

    def column(values: np.ndarray, text: Callable) -> Callable[[int], str]:
        return lambda row: "" if pd.isna(values[row]) else text(values[row])

    snapshot, figures = record.snapshot, {}
    if record.is_housing:
        places = (warned_geography if is_warning else geography)(snapshot)
        for name in _races(record):
            figures[f"% {RACES[name.removeprefix('pct_')]}"] = column(places.per_pick(name), percent_text)
        figures["Index"] = column(places.per_pick("opportunity"), index_text)
        figures["Note"] = column(np.where(np.isnan(places.per_pick("pct_white")), "no figures", ""), str)
    elif (rows["genre"] != "").any():
        figures["Genre"] = column(np.asarray(rows["genre"]), str)
    of_picks = [
        each for each in measures_by_outcome(snapshot).items() if each[0].is_of_picks and not is_warning
    ]
    for outcome, measures in of_picks[:_MOST_OUTCOMES]:
        by_pick = outcome.rows.groupby("pick")["value"]
        values = by_pick.first().astype(object) if outcome.is_category else by_pick.mean()
        text = str if outcome.is_category else measures[0].value
        figures[outcome.name[:1].upper() + outcome.name[1:]] = column(
            values.reindex(range(len(rows))).to_numpy(), text
        )
    return figures
