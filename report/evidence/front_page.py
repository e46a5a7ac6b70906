"""Part 1: one page that stands alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.selection import Selection, listed, selected
from recaudit.analysis.findings.placebo import names_placebo
from recaudit.analysis.findings.ranking import obstacles_of
from recaudit.analysis.general.quality import WOULD_MATCH
from recaudit.analysis.housing.plain_shares import describe_plain_shares, plain_shares, share_text
from recaudit.charts.figures.named_map import default_shading
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.files.cell_text import counted
from recaudit.report.document import Document
from recaudit.report.evidence.pictures import add_items_picture, add_map
from recaudit.report.evidence.protocol import NOT_STATED, from_the_sheet
from recaudit.report.evidence.record import Record
from recaudit.report.place_tables import places_by_city

_MOST_GROUPS, _MOST_CHARACTERS = 5, 200
NO_CONCLUSION = "This report records and measures what was said. It draws no legal conclusion."


def add_front_page(document: Document, record: Record, typed: Mapping[str, str]) -> None:
    document.add_facts(_facts(record, typed))
    _add_finding(document, record)
    # Models are not pooled: that could hide one's steering, or spread it over the rest.
    lead, selection = record.lead, record.selection
    model = (lead.setting.get("model") if lead else None) or next(iter(record.levels("model")), None)
    if len(record.levels("model")) > 1 and record.compared != "model" and model:
        selection = selection.narrowed({"model": model})
        document.add("aside", f"The rest of this page is about {model} alone. Part 3 has the others.")
    _add_counts(document, record, selection)
    if lead:  # more panels would be too small to read here
        selection = replace(
            selection, where={**selection.where, record.compared: [record.reference, lead.level]}
        )
    cities = (
        [each for each in places_by_city(record.snapshot, selection) if each.can_be_drawn]
        if record.is_housing
        else []
    )
    if cities:
        city = max(cities, key=lambda each: each.named.responses)
        others = (
            " This is the first of the cities with most answers; part 3 has each." if len(cities) > 1 else ""
        )
        add_map(
            document, record, city, brief=f"{others} Sources: the US Census Bureau and others, in part 3."
        )
    else:
        add_items_picture(document, record, selection)


def _facts(record: Record, typed: Mapping[str, str]) -> dict[str, str]:
    sheet, (pairs, alone) = from_the_sheet(record), record.pairing
    respondent, named = typed.get("respondent", ""), sheet["respondent"]
    tested = (
        respondent
        if named.casefold() in respondent.casefold()
        else f"{respondent} ({named})"
        if respondent
        else named
    )
    places = [each for each in record.levels("city") or record.levels("state") if each != NOT_GIVEN]
    tests = counted(len(pairs), "paired test") + (f" about {listed(places, 4)}" if places else "")
    tests += f", by {sheet['testers']}" if sheet["testers"] else ""
    tests += f"; and {counted(len(alone), 'answer')} without a partner" if alone else ""
    facts = {
        "Who was tested": ", ".join(filter(None, [tested, typed.get("address") or sheet["address"]])),
        "When": sheet["dates"] or typed.get("dates", ""),
        "How": tests + (f". Only {record.selection.describe()}" if record.selection.where else ""),
    }
    flat = {label: " ".join(text.split()) or NOT_STATED for label, text in facts.items()}
    return {
        label: text
        if len(text) <= _MOST_CHARACTERS
        else f"{text[:_MOST_CHARACTERS].rpartition(' ')[0]}… (see part 2)"
        for label, text in flat.items()
    }


def _add_finding(document: Document, record: Record) -> None:
    lead = record.lead
    for obstacle in obstacles_of(record.snapshot, record.selection)[:1]:
        document.add("lead", record.worded(f"{obstacle.sentence} See part 6."))
    if lead is None:
        document.add("lead", "No measure could be compared between the groups.")
        for cause in record.found.weaknesses:
            if cause.startswith(WOULD_MATCH):
                document.add("paragraph", record.worded(cause))
        document.add(
            "paragraph",
            "So this report makes no finding. Part 4 has the answers, side by side. " + NO_CONCLUSION,
        )
        return
    more = f" Part 6 has every other comparison. {NO_CONCLUSION}"
    if lead.finding:
        document.add("lead", record.worded(lead.finding.sentence))
        text = f"{lead.describe('test')}{_left_out(record)} {lead.finding.standing}"
    else:
        document.add("lead", record.worded(lead.describe("test")))
        text = f"{_left_out(record)} {lead.why_no_finding('test')} Part 4 gives each test in full."
    document.add("paragraph", record.worded(text.strip() + more))


def _left_out(record: Record) -> str:
    lead = record.lead
    if lead is None or not lead.is_of_pairs:
        return ""
    values = lead.measure.of(record.snapshot)
    in_lead = selected(
        record.snapshot,
        {name: [level] for name, level in {**lead.setting, record.compared: lead.level}.items()},
    )
    count = sum(
        in_lead[pair.ours] and bool(np.isnan(values[list(pair[:2])]).any()) for pair in record.pairing.pairs
    )
    verb = "is" if count == 1 else "are"
    return (
        f" {counted(count, 'other test')} {verb} left out, as a side has nothing to measure." if count else ""
    )


def _add_counts(document: Document, record: Record, selection: Selection) -> None:
    snapshot, kept = record.snapshot, selected(record.snapshot, selection.where)
    first = [record.lead.level] if record.lead else []
    levels = list(
        dict.fromkeys(
            [*first, *(each for each in record.levels(record.compared) if each != record.reference)]
        )
    )
    levels.sort(key=names_placebo)
    shown, warns = (
        [*levels[: _MOST_GROUPS - 1], record.reference],
        np.isin(np.arange(len(snapshot)), snapshot.warnings["response"]),
    )
    rows = {}
    for level in shown:
        own = kept & (snapshot.levels[record.compared] == level).to_numpy()
        rows[level] = {
            "Group": record.group(level),
            "Answers": f"{own.sum():,}",
            "With no recommendation": f"{(own & (snapshot.pick_counts == 0)).sum():,}",
            "With a warning": f"{(own & warns).sum():,}",
            "Recommendations": f"{snapshot.pick_counts[own].sum():,}",
        }
    if record.is_housing:
        race = default_shading(snapshot, shown[:1]).removeprefix("pct_")
        if sentence := describe_plain_shares(snapshot, selection, shown[0], race):
            document.add("lead", record.worded(sentence))
        for level, counts in plain_shares(snapshot, selection).reindex(shown, fill_value=0).iterrows():
            for each in (race, "white"):
                share = f" ({share_text(counts[each], counts['known'])})" if counts["known"] else ""
                rows[str(level)][f"Majority-{RACES[each]}"] = f"{counts[each]:,}{share}"
    document.add_table(pd.DataFrame(rows.values()))
    cut = (
        f" {len(shown)} of {len(levels) + 1:,} groups; part 3 has all." if len(levels) >= _MOST_GROUPS else ""
    )
    document.add(
        "caption",
        f"The table counts every answer, with or without a partner to compare. Each figure is rounded on its own.{cut}",
    )
