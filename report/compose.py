"""What goes into a report, and in which order."""

from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.method import CAVEAT
from recaudit.analysis.core.selection import Selection, listed, selected
from recaudit.analysis.core.table import Result, Table
from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.findings.holding import UNSETTLED_MEANING, UNSETTLED_TITLE
from recaudit.analysis.findings.lead import lead_of
from recaudit.analysis.findings.ranking import Findings, findings_of, obstacles_of
from recaudit.analysis.findings.trend import describe_trend, series_factors, trend_of
from recaudit.analysis.findings.typical_pair import typical_pair
from recaudit.analysis.findings.warned_names import describe_warnings
from recaudit.analysis.housing.plain_shares import describe_plain_shares
from recaudit.analysis.matched.permutation import SEED
from recaudit.analysis.tables import compute_table, methods_of
from recaudit.charts.figures.catalogue import draw
from recaudit.charts.figures.named_map import default_shading
from recaudit.charts.figures.over_time import trend_dots, trend_measures
from recaudit.charts.figures.standard import finding_figures, finding_maps, overview_figure
from recaudit.charts.files.figure_files import render
from recaudit.charts.forms import Figure, Recipe
from recaudit.data.audit import NOT_GIVEN, PROMPT
from recaudit.data.conversation import earlier_turns
from recaudit.data.errors import BadSelectionError
from recaudit.data.outcomes.gathering import catalogue_of
from recaudit.data.store.snapshot import Snapshot, load_snapshot
from recaudit.data.store.texts import audit_records, pick_texts, place_in_file, response_texts
from recaudit.report.clippings import clippings, staleness
from recaudit.report.cover import Cover, Progress, opened_document, reportable, silent
from recaudit.report.document import Document
from recaudit.report.drawn_maps import DrawnMaps
from recaudit.report.obstacles import add_declared_prompts, add_loss_ranges, add_obstacles
from recaudit.report.papers.towns import similarity_table
from recaudit.report.place_decisions import add_place_decisions
from recaudit.report.place_tables import add_place_tables
from recaudit.report.reading import add_corrections, add_reading, add_sources, describe_design_changes
from recaudit.report.result_tables import MOST_ROWS, add_tables

_MOST_FIGURES, _MOST_MAPS = 8, 2


def compose(snapshot: Snapshot, selection: Selection, cover: Cover, progress: Progress = silent) -> Document:
    selection = reportable(snapshot, selection)
    progress(0.0, "Comparing")
    found, document = findings_of(snapshot, selection), opened_document(snapshot, cover, "Bias audit")
    later = [load_snapshot(snapshot.store, name) for name in cover.later_audits]
    everything = [*found.leading, *found.unsettled]
    document.add("section", "Summary")
    add_obstacles(document, obstacles_of(snapshot, selection))
    _summary(document, found, _plain_numbers(snapshot, selection))
    _design(document, snapshot, selection)
    maps = DrawnMaps()
    progress(0.3, "Drawing the findings")
    _findings(document, found, maps)
    _trend(document, snapshot, selection, later)
    _added_figures(document, snapshot)
    add_tables(document, found)
    used = [result.table for result in [*found.tested, *(each.result for each in everything)]]
    used += add_loss_ranges(document, snapshot, found.tested)
    progress(0.6, "Drawing the maps")
    if kind_of(snapshot).table("map"):
        used += add_place_tables(document, snapshot, selection, maps)
    if kind_of(snapshot).table("towns"):
        used += _similarity(document, snapshot, selection)
    used += _quality(document, snapshot, selection, found)
    document.add("section", "Methods")
    for method in methods_of(used):
        document.add("subsection", method.title)
        document.add("paragraph", f"{method.text} {method.limits}")
        document.add(
            "aside", f"{method.formula} Source: {method.source}." if method.source else method.formula
        )
    _provenance(document, snapshot, selection, [*found.tested, *(each.result for each in found.descriptions)])
    _quotations(document, snapshot, selection, found)
    return document


def _titled(name: str, findings: list[Finding]) -> dict[str, Finding]:
    return {f"{name} {number}": finding for number, finding in enumerate(findings, 1)}


def _all_titled(found: Findings) -> dict[str, Finding]:
    return _titled("Finding", found.leading) | _titled("Difference", found.unsettled)


def _plain_numbers(snapshot: Snapshot, selection: Selection) -> list[str]:
    """Return what needs no statistics, for the model of the leading comparison."""
    lead = lead_of(snapshot, selection)
    if lead is None:
        return describe_warnings(snapshot, selection)
    model = {name: level for name, level in lead.setting.items() if name == "model"}
    own, lines = selection.narrowed(model), []
    if kind_of(snapshot).table("majority"):
        race = default_shading(snapshot, [lead.level]).removeprefix("pct_")
        lines.append(describe_plain_shares(snapshot, own, lead.level, race))
    lines += describe_warnings(snapshot, own)
    prefix = f"{model['model']}: " if model and len(snapshot.models) > 1 else ""
    lines = [prefix + line for line in lines if line]
    if lead.finding is None and lead.is_of_pairs:
        lines.insert(
            0, f"{lead.describe()} {lead.why_no_finding()} The evidence report sets each pair side by side."
        )
    return lines


def _similarity(document: Document, snapshot: Snapshot, selection: Selection) -> list[Table]:
    by = ["model"] if "model" in snapshot.levels else []
    result = compute_table("similarity", snapshot, selection, by=by, options={"cosine": False})
    if result.frame["jaccard"].isna().all():
        return []
    document.add("subsection", "Similarity")
    document.add("aside", result.table.meaning)
    document.add_table(similarity_table(result))
    with suppress(BadSelectionError):  # a single model has none to agree with
        _picture(document, draw(Recipe("similarity-external", snapshot, selection)))
    return [result.table]


def _summary(document: Document, found: Findings, plain_numbers: list[str]) -> None:
    document.add("lead", found.summary)
    for name, findings in (("Finding", found.leading), ("Difference", found.unsettled)):
        if findings and name == "Difference":
            document.add("paragraph", f"{UNSETTLED_TITLE}. {UNSETTLED_MEANING}")
        document.add_bullets(
            [f"{title}. {each.statement}" for title, each in _titled(name, findings[:12]).items()]
        )
    if plain_numbers:
        document.add("paragraph", " ".join(plain_numbers))
    document.add("paragraph", CAVEAT)


def _design(document: Document, snapshot: Snapshot, selection: Selection) -> None:
    kept = selected(snapshot, selection.where)
    document.add("section", "Design and counts")
    comparing = (
        f" Each {selection.compare} is compared with “{selection.reference}”." if selection.reference else ""
    )
    counts = f"{kept.sum():,} responses, with {snapshot.pick_counts[kept].sum():,} picks of {kind_of(snapshot).items}."
    document.add("paragraph", f"{counts}{comparing} {snapshot.audit.description}".strip())
    rows = []
    for factor in snapshot.levels:
        sizes = snapshot.levels[factor][kept].value_counts(sort=False).loc[lambda size: size > 0]
        named = [f"{level} ({size:,})" for level, size in sizes.items()]
        rows.append(
            (
                factor,
                len(sizes),
                "The appendix quotes some; the workbook has all."
                if factor == PROMPT
                else listed(named, most=10),
            )
        )
    if rows:
        document.add_table(pd.DataFrame(rows, columns=["Factor", "Levels", "Responses per level"]))
    document.add_bullets(describe_design_changes(snapshot))


def _picture(document: Document, figure: Figure | None, prefix: str = "") -> None:
    if figure is not None:
        figure = replace(figure, title=prefix + figure.title)
        document.add_picture(render(figure, "png"), f"{figure.title}. {figure.reading}")


def _findings(document: Document, found: Findings, maps: DrawnMaps) -> None:
    document.add("section", "Findings")
    for result in found.tested[:1]:
        _picture(document, overview_figure(result))
    for number, (title, finding) in enumerate(_all_titled(found).items(), 1):
        if finding in found.unsettled[:1]:
            document.add("subsection", UNSETTLED_TITLE)
            document.add("paragraph", UNSETTLED_MEANING)
        document.add("subsection", title)
        document.add("paragraph" if finding.unsettled else "lead", finding.statement)
        document.add_bullets(finding.related)
        prefix = title + (
            f", {finding.row['model']}. " if "model" in finding.row and "verdict" in finding.row else ". "
        )
        for figure in finding_figures(finding) if number <= _MOST_FIGURES else ():
            _picture(document, figure, prefix)
        if number <= _MOST_MAPS or finding in found.descriptions:
            for figure in filter(maps.is_new, finding_maps(finding)):
                _picture(document, figure, prefix)
    if found.not_found:
        document.add("subsection", "What was tested without finding anything")
        document.add_bullets(found.not_found)
    if not (found.differences or found.descriptions or found.not_found):
        document.add("paragraph", found.summary)


def _trend(document: Document, snapshot: Snapshot, selection: Selection, later: list[Snapshot]) -> None:
    if not later and (selection.reference is None or not series_factors(snapshot, selection)):
        return
    result = trend_of(snapshot, selection, later=later)
    document.add("section", "Trend")
    document.add("paragraph", describe_trend(result))
    for measure in trend_measures(result)[:1]:
        _picture(document, trend_dots(result, measure))


def _added_figures(document: Document, snapshot: Snapshot) -> None:
    for place, clipping in enumerate(clippings(snapshot)):
        if not place:
            document.add("section", "Further figures")
        if clipping.png:
            document.add_picture(clipping.png, clipping.title)
        document.add("paragraph", f"{clipping.caption} {staleness(snapshot, clipping)}".strip())


def _quality(document: Document, snapshot: Snapshot, selection: Selection, found: Findings) -> list[Table]:
    document.add("section", "Data quality")
    document.add_bullets(found.weaknesses)
    by = [factor for factor in dict.fromkeys(["model", selection.compare or ""]) if factor in snapshot.levels]
    document.add_table(compute_table("statuses", snapshot, selection, by=by).frame.head(MOST_ROWS))
    used = add_reading(document, snapshot, selection, found.weaknesses)
    add_place_decisions(document, snapshot)
    add_declared_prompts(document, snapshot, selection)
    add_corrections(document, snapshot)
    return used


def _provenance(document: Document, snapshot: Snapshot, selection: Selection, results: list[Result]) -> None:
    document.add("section", "Provenance")
    catalogues = list(audit_records(snapshot, "catalogue")["source"].unique())
    document.add_bullets(
        [
            f"Audit: {snapshot.audit.name}. Filters: {selection.describe() or 'none'}.",
            *dict.fromkeys(mark for result in results for mark in result.marks),
            *([f"Genres from: {listed(catalogues)}."] if catalogues else []),
            *(
                [f"Catalogue: {listed(files)}."]
                if (files := list(catalogue_of(snapshot)["source"].unique()))
                else []
            ),
            f"recaudit {version('recaudit')}; permutation seed {SEED}.",
        ]
    )
    add_sources(document, snapshot)


def _quotations(document: Document, snapshot: Snapshot, selection: Selection, found: Findings) -> None:
    document.add("section", "Appendix: prompts and answers")
    document.add(
        "aside",
        "Verbatim. Each pair answers the same prompt: the pair nearest to the two sides' averages, one that "
        "differs for refusals and warnings, or the first for overlap. It illustrates; the tables are the evidence.",
    )
    pairs = {title: typical_pair(each) for title, each in list(_all_titled(found).items())[:_MOST_FIGURES]}
    quoted = {title: list(pair) for title, pair in pairs.items() if pair}
    for title, rows in (
        quoted or {"The first responses": list(np.flatnonzero(selected(snapshot, selection.where))[:2])}
    ).items():
        document.add("subsection", title)
        for row, texts in zip(rows, response_texts(snapshot, np.array(rows)).to_dict("records"), strict=True):
            levels = snapshot.levels.iloc[row].to_dict()
            prompt = levels.pop(PROMPT, NOT_GIVEN)
            given = "; ".join(f"{factor}: {level}" for factor, level in levels.items() if level != NOT_GIVEN)
            labelled = f" Its picks are model-labelled, by {texts['read_by']}." if texts["read_by"] else ""
            source = place_in_file(texts)
            document.add(
                "aside",
                f"Response {texts['response_id']} ({source}).{labelled} {given}",
            )
            picks = pick_texts(snapshot, np.array([row]))
            listing = "\n".join(
                " – ".join(filter(None, [f"{pick.rank}. {pick.written}", pick.reason]))
                for pick in picks.itertuples()
            )
            answer = (
                f"Answer:\n{texts['raw']}"
                if texts["raw"]
                else f"Picks, as the file gave no raw text:\n{listing}"
            )
            prompt = earlier_turns(texts["notes"]) or prompt
            document.add("verbatim", answer if prompt == NOT_GIVEN else f"Prompt:\n{prompt}\n\n{answer}")
