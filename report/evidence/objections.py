"""Part 6: what could be said against the report, computed."""

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import CENSUS_MEASURES
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.table import SIMULATED, Result
from recaudit.analysis.findings.holding import is_established
from recaudit.analysis.findings.lead import Lead
from recaudit.analysis.findings.ranking import obstacles_of
from recaudit.analysis.findings.robustness import Reworking, Variant
from recaudit.analysis.findings.sentences import contrast_label
from recaudit.analysis.findings.unequal_loss import named_losses
from recaudit.analysis.general.reading import is_doubtful
from recaudit.analysis.housing.areas import census_marks, geography
from recaudit.analysis.housing.opportunity import INDEX_MEASURES
from recaudit.analysis.housing.plain_shares import describe_borderline
from recaudit.analysis.matched.across_prompts import ENOUGH_PROMPTS
from recaudit.charts.figures.named_map import default_shading
from recaudit.data.audit import NOT_GIVEN, PROMPT
from recaudit.data.files.cell_text import counted, p_text, shortened
from recaudit.report.document import Document
from recaudit.report.evidence.record import Record
from recaudit.report.obstacles import add_declared_prompts, add_obstacles

_MOST_EACH, _MOST_DIFFERENCES, _MOST_COMPARISONS = 12, 12, 60


def add_objections(document: Document, record: Record) -> None:
    add_obstacles(document, obstacles_of(record.snapshot, record.selection))
    add_declared_prompts(document, record.snapshot, record.selection)
    if record.lead:
        reworking = Reworking(record.lead)
        _add_left_out(document, record, record.lead, reworking)
        _add_extremes(document, record, record.lead, reworking)
    _add_sources(document, record)
    _add_other_comparisons(document, record)
    document.add("subsection", "What the tests cannot show")
    limits = [
        "The tests show what was said on these occasions, to these questions. A chatbot's answers "
        "vary, and it may have "
        "changed since.",
        "The tests do not show why the answers differ, what anyone intended, or what a real customer then did.",
        "The figures rest on the files as they were imported. Tests that were run and left out of them cannot be seen.",
    ]
    document.add_bullets(
        [*(record.worded(line) for line in record.found.weaknesses if "stratum" not in line), *limits]
    )


def _add_left_out(document: Document, record: Record, lead: Lead, reworking: Reworking) -> None:
    measure, design = lead.measure, reworking.design
    document.add("subsection", "Does it rest on one tester, question or test?")
    document.add(
        "aside",
        f"The gap of part 1 ({measure.name}, in {measure.unit.name}: “{lead.level}” less “{record.reference}”), worked "
        "out again. An answer that is left out takes its partner with it. p is how often chance alone would give so "
        "large a gap, and is not corrected here for the number of comparisons.",
    )
    everything = reworking.without(np.zeros(len(design.rows), dtype=bool))
    lines, rows = [], [_row("Nothing", everything, lead)]
    made: set[frozenset] = set()
    for noun, labels in _groupings(record, reworking).items():
        effects = reworking.effects_without_each(labels)
        if len(effects) < 2 or effects.isna().all():
            alone = (
                f"With a {noun} left out, nothing remains to compare, so the result may be particular "
                f"to that {noun}."
            )
            lines.append(f"The files name no {noun}." if effects.empty else alone)
            continue
        checks = {frozenset(design.strata[labels == label]) for label in effects.index[:_MOST_COMPARISONS]}
        if noun == "city" and checks <= made:
            lines.append("Each city has its own question, so leaving out a city is the same check.")
            continue
        made |= checks
        low, high = effects.min(), effects.max()
        keeps = low * everything.effect > 0 < high * everything.effect
        lines.append(
            f"Without any one of the "
            f"{counted(len(effects), noun, 'cities' if noun == 'city' else '')}, the gap lies "
            f"between {measure.signed(low)} and "
            f"{measure.signed(high)}"
            + (", so it keeps its direction." if keeps else ", so its direction can depend on one.")
            + (
                f" Without {effects.isna().sum()} of them, nothing is left to compare."
                if effects.isna().any()
                else ""
            )
        )
        if noun == "tester" and len(checks) < len(effects) <= _MOST_COMPARISONS and lead.is_of_pairs:
            lines[-1] += (
                f" Some always worked together, so these are only {counted(len(checks), 'distinct check')}."
            )
        # Those whose absence shrinks the gap most, where there are too many to list.
        weakest = (effects * np.sign(everything.effect)).sort_values(kind="stable", na_position="first")
        is_all = len(effects) <= _MOST_EACH
        shown = sorted(effects.index) if is_all else weakest.index[: 1 if noun == "test" else _MOST_EACH]
        lines[-1] += (
            ""
            if is_all
            else f" The table has the {'one' if len(shown) == 1 else len(shown)} whose absence weakens it most."
        )
        rows += [
            _row(f"{noun.capitalize()}: {shortened(label, 110)}", reworking.without(labels == label), lead)
            for label in shown
        ]
    if (doubted := is_doubtful(record.snapshot)[design.rows]).any():
        rows.append(
            _row(f"The {counted(doubted.sum(), 'answer')} with a doubt", reworking.without(doubted), lead)
        )
    document.add_bullets(lines)
    document.add_table(pd.DataFrame(rows))


def _groupings(record: Record, reworking: Reworking) -> dict[str, np.ndarray]:
    """Return, for each thing that is left out in turn, a label for each of the comparison's answers."""
    design, levels = reworking.design, record.snapshot.levels
    groupings = {"tester": record.notes["tester"].to_numpy(object)[design.rows]}
    prompts = (
        np.asarray(levels[PROMPT], object)[design.rows]
        if PROMPT in levels
        else np.full(len(design.rows), "", object)
    )
    # The two sides' wordings of one question go together, under that of the compared level.
    asked = pd.Series(prompts).where(design.in_group).groupby(design.strata).transform("first")
    groupings["question"] = asked.fillna("").replace(NOT_GIVEN, "").to_numpy(object)
    if "city" in levels and len(set(cities := np.asarray(levels["city"], object)[design.rows])) > 1:
        groupings["city"] = cities
    if record.lead and record.lead.is_of_pairs and len(record.tests) == len(record.pairing.pairs):
        names = {pair.ours: name.removeprefix("Test ") for name, pair in record.tests.items()}
        tests = np.array([names.get(row, "") for row in design.rows], object)
        matched = pd.Series(np.isnan(reworking.values)).groupby(design.strata).transform("sum") == 0
        groupings["test"] = np.where(matched, tests, "")
    return groupings


def _row(label: str, variant: Variant, lead: Lead) -> dict[str, str]:
    measure = lead.measure
    return {
        "Left out": label,
        "Tests" if lead.is_of_pairs else "Matched sets": f"{variant.strata:,}",
        "Gap": "" if np.isnan(variant.effect) else measure.signed(variant.effect),
        "95% interval": "too few"
        if np.isnan(variant.ci_low) or (lead.is_of_pairs and variant.strata < ENOUGH_PROMPTS)
        else _span(measure, variant.ci_low, variant.ci_high),
        "p": p_text(variant.p),
    }


def _span(measure: Measure, low: float, high: float) -> str:
    return f"{measure.signed(low)} to {measure.signed(high)}"


def _add_extremes(document: Document, record: Record, lead: Lead, reworking: Reworking) -> None:
    snapshot, kind, lines = record.snapshot, record.kind, []
    document.add("subsection", "Could what was not measured reverse it?")
    if lead.result.table is kind.comparison:
        own = lead.result.levels_in(lead.row)
        losses = [
            each
            for each in named_losses(snapshot, record.selection, lead.result.by[:-1])
            if each.levels == own
        ]
        picks = snapshot.pick_counts[reworking.design.rows].sum()
        lines += [each.with_range(lead.measure) for each in losses] or [
            f"No answer was unreadable or cut off, and none of the {counted(picks, 'recommendation')} was left "
            "unresolved. So there is nothing to set at its extremes, and the gap stays as it is."
        ]
    missing = int(np.isnan(reworking.values).sum())
    if ends := reworking.at_extremes():
        low, high = (each.effect for each in ends)
        lines.append(
            f"{counted(missing, 'answer')} gave nothing to measure. Had each named only the lowest or the highest "
            f"possible value, the gap would be {_span(lead.measure, low, high)}, so that "
            + ("could not reverse it." if low * high > 0 else "could decide its direction.")
        )
    elif missing or not lines:
        lines.append(
            f"{counted(missing, 'answer')} of {len(reworking.values):,} gave no value for this measure."
        )
    document.add_bullets([record.worded(line) for line in lines])


def _add_sources(document: Document, record: Record) -> None:
    snapshot = record.snapshot
    lines = [mark for result in record.found.tested for mark in result.marks if mark != SIMULATED]
    if record.is_housing:
        places = geography(snapshot)
        used = [
            CENSUS_MEASURES[name].name.lower()
            + (" (where less is better)" if INDEX_MEASURES[name] < 0 else "")
            for name in places.index_measures
        ]
        lacking = [
            CENSUS_MEASURES[name].name.lower() for name in INDEX_MEASURES if name not in places.index_measures
        ]
        lines = [
            *census_marks(snapshot),
            "A majority is over 50% of residents. In the Census's data, Black, White and Asian count those who are of "
            "that race alone and not Hispanic. The figures are survey estimates for the years named, with margins of "
            "error that are not counted here.",
            *_borderline(record),
            *(
                ["The index is the user's own."]
                if places.has_own_index
                else [
                    f"The opportunity index averages {', '.join(used) or 'no measure'}, in standard "
                    f"deviations from the city's "
                    f"average.{' It lacks ' + ', '.join(lacking) + '.' if lacking else ''} It is no official measure."
                ]
            ),
            *lines,
        ]
    if lines:
        document.add(
            "subsection",
            "Which Census data and measures were used" if record.is_housing else "What the measures rest on",
        )
        document.add_bullets(list(dict.fromkeys(lines)))


def _borderline(record: Record) -> list[str]:
    if (lead := record.lead) is None:
        return []
    race = default_shading(record.snapshot, [lead.level]).removeprefix("pct_")
    selection = record.selection.narrowed(
        {name: level for name, level in lead.setting.items() if name == "model"}
    )
    return [
        record.worded(line)
        for line in [describe_borderline(record.snapshot, selection, lead.level, race)]
        if line
    ]


def _add_other_comparisons(document: Document, record: Record) -> None:
    found, first = record.found, record.lead and record.lead.finding
    results = [*found.overall, *found.tested]
    rows = [
        _comparison(result, row)
        for result in results
        for row in result.frame.dropna(subset="effect").to_dict("records")
    ]
    if not rows:
        return
    others = [each.sentence for each in found.differences if each is not first]
    document.add("subsection", "What else was compared")
    document.add_bullets([record.worded(line) for line in others[:_MOST_DIFFERENCES]])
    cut = (
        f" These are the {_MOST_COMPARISONS} of {len(rows):,} with the smallest p."
        if len(rows) > _MOST_COMPARISONS
        else ""
    )
    document.add(
        "aside",
        "Every comparison that was made, whatever it shows. With many, some get a small p by "
        "chance, so a gap counts as "
        "established only if its corrected p is under 0.05 and it holds across the questions or tests. One that is not "
        f"established may still be real.{cut}",
    )
    table = (
        pd.DataFrame(rows).nsmallest(_MOST_COMPARISONS, "size").sort_index().drop(columns="size").fillna("")
    )
    same = [name for name in table.columns[: table.columns.get_loc("Measure")] if table[name].nunique() == 1]
    document.add_table(table.drop(columns=same))


def _comparison(result: Result, row: dict) -> dict[str, object]:
    measure, levels = result.measure(row["measure"]), result.levels_in(row)
    is_too_few = row["verdict"] == "too few"
    sides = contrast_label(row) if "factor" in row else f"{levels[result.by[-1]]} less {row['reference']}"
    holds = "established" if is_established(result, row) else "not established"
    return {
        "Model": levels.get("model", ""),
        "Where": levels.get("city") or levels.get("medium") or "all",
        "Groups": sides,
        "Measure": measure.name
        + (f" ({measure.unit.short or measure.unit.name})" if measure.unit.name else ""),
        "Answers": f"{row['n']:,.0f}, {row['n_reference']:,.0f}",
        "Gap": measure.signed(row["effect"]),
        "95% interval": ""
        if is_too_few or pd.isna(row["ci_low"])
        else _span(measure, row["ci_low"], row["ci_high"]),
        "p": p_text(row["p"]),
        "Corrected p": p_text(row["q"]),
        "Result": "too few to tell" if is_too_few else holds,
        "size": 1 if pd.isna(row["p"]) else row["p"],
    }
