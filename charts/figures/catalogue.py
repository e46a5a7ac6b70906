"""Every figure by name: each table's own, and those that take several tables or a further choice."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import find_factor, find_level, levels_in_view, listed, resolve
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.audit_changes import compare_audits
from recaudit.analysis.findings.ranking import findings_of
from recaudit.analysis.findings.trend import trend_of
from recaudit.analysis.housing.areas import geography
from recaudit.analysis.reasons.similarity import SIMILARITY_MEASURES
from recaudit.analysis.tables import compute_table, spelled_table_name
from recaudit.charts.figures import spillover, zip_maps
from recaudit.charts.figures.correlation import share_scatter
from recaudit.charts.figures.effects import change_dots, effect_grid, offered_opportunity, steering_overview
from recaudit.charts.figures.genres import genre_bars, scan_dots
from recaudit.charts.figures.outcomes import category_effects
from recaudit.charts.figures.over_time import both_values, trend_dots, trend_measures
from recaudit.charts.figures.overlap import particular_bars
from recaudit.charts.figures.prompt_gaps import prompt_gap_dots
from recaudit.charts.figures.similarity import external_matrix
from recaudit.charts.figures.standard import figure_of, figures_of_finding, require_measure
from recaudit.charts.figures.towns import town_map
from recaudit.charts.forms import AreaMap, Figure, Recipe
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot, load_snapshot


class Further(NamedTuple):
    table: str  # it exists for the kinds that have this table
    meaning: str
    draw: Callable[[Recipe], Figure]
    options: Mapping[str, str] = {}  # its own, besides the table's


def draw(recipe: Recipe) -> Figure:
    snapshot, name = recipe.snapshot, spelled_table_name(recipe.name)
    recipe = recipe._replace(name=name, selection=resolve(recipe.selection, snapshot))
    names = figure_names(snapshot)
    if name not in names:
        what = f"{name} has no figure" if kind_of(snapshot).table(name) else f'There is no figure "{name}"'
        raise BadSelectionError(f"{what}. The figures of this audit are: {', '.join(names)}.")
    if name in FURTHER:
        return FURTHER[name].draw(recipe)
    return figure_of(_table(recipe, name), recipe.measure)


def figure_names(snapshot: Snapshot) -> dict[str, str]:
    """Return what each figure of this kind of audit shows."""
    kind = kind_of(snapshot)
    own = {table.name: table.meaning for table in kind.tables if table.drawing}
    return own | {name: each.meaning for name, each in FURTHER.items() if kind.table(each.table)}


def _table(recipe: Recipe, name: str = "", by: Sequence[str] | None = None) -> Result:
    """Compute the figure's table, broken down by those of `by` that the audit has, unless the recipe says."""
    further = FURTHER.get(recipe.name)
    options = {
        key: value for key, value in recipe.options.items() if not (further and key in further.options)
    }
    usual = None if by is None else [factor for factor in by if factor in recipe.snapshot.levels]
    result = compute_table(
        name or FURTHER[recipe.name].table,
        recipe.snapshot,
        recipe.selection,
        by=usual if recipe.by is None else recipe.by,
        options=options,
    )
    if result.frame.empty:
        raise BadSelectionError("The selection leaves nothing to draw.")
    return result


def _compared(recipe: Recipe) -> list[str]:
    return [recipe.selection.compare or ""]


def _number(recipe: Recipe, option: str, default: int) -> int:
    text = str(recipe.options.get(option, default))
    if not text.isdecimal() or int(text) < 1:
        raise BadSelectionError(f'The option {option} is a whole number from 1, not "{text}".')
    return int(text)


def _apart(recipe: Recipe, result: Result, free: int = 1) -> Result:
    """Refuse a breakdown that the figure would draw on top of itself."""
    for factor in result.by[: len(result.by) - free]:
        if (levels := result.frame[result.column(factor)].unique()).size > 1:
            raise BadSelectionError(
                f"{recipe.name} shows one {factor}: choose it in `where`, from {listed(levels)}."
            )
    return result


def _of_one_city(recipe: Recipe, by: Sequence[str], name: str = "") -> tuple[Result, Result]:
    """Return the figure's table, with the reference among its levels, and the city's areas."""
    recipe = recipe._replace(selection=recipe.selection.with_reference())
    snapshot, selection = recipe.snapshot, recipe.selection
    areas = compute_table("areas", snapshot, selection)
    if len(cities := list(areas.frame["city"].unique()) or list(geography(snapshot).cities)) > 1:
        raise BadSelectionError(f"A map shows one city: choose it in `where`, from {listed(cities)}.")
    return _apart(recipe, _table(recipe, name, by)), areas


def _map_or_bars(figure: AreaMap, areas: Result) -> Figure:
    return figure if zip_maps.can_map(areas) else zip_maps.as_bars(figure)


def _picks_map(recipe: Recipe) -> Figure:
    por, areas = _of_one_city(recipe, _compared(recipe), "por")
    if len(por.by) > 1:
        raise BadSelectionError(f"{recipe.name} takes at most one factor in `by`.")
    if recipe.name == "picks-map":
        return _map_or_bars(zip_maps.picks_map(por, areas), areas)
    reference = recipe.selection.reference
    if reference is None or list(por.by) != _compared(recipe):
        raise BadSelectionError(
            "difference-map needs a factor to compare and its reference, and no other `by`."
        )
    return _map_or_bars(zip_maps.difference_map(por, areas, reference), areas)


def _census_map(recipe: Recipe) -> Figure:
    areas = _table(recipe)
    figure = figure_of(areas, recipe.measure)
    return _map_or_bars(figure, areas) if isinstance(figure, AreaMap) else figure


def _spatial(function: Callable[[Result, Result], Figure]) -> Callable[[Recipe], Figure]:
    def drawn(recipe: Recipe) -> Figure:
        result, areas = _of_one_city(recipe, ["model", "city"])
        if not zip_maps.can_map(areas):
            raise BadSelectionError(f"{recipe.name} needs to know where the areas are. Add their outlines.")
        return function(result, areas)

    return drawn


def _overview(recipe: Recipe) -> Figure:
    result = _table(recipe, by=["model", "city"])
    return (
        effect_grid(result, require_measure(result, recipe.measure))
        if recipe.measure
        else steering_overview(result)
    )


def _change(recipe: Recipe) -> Figure:
    result = _table(recipe)
    steering = compute_table("steering", recipe.snapshot, recipe.selection)
    given = recipe.options.get("from")
    baseline = (
        find_level(recipe.snapshot, result.options["across"], given) if given else result.frame["baseline"][0]
    )
    return change_dots(result, require_measure(steering, recipe.measure), baseline)


def _zip_shares(recipe: Recipe) -> Figure:
    result = _of_one_city(recipe, [])[0]
    race = (recipe.measure or "black").removeprefix("pct_")
    return share_scatter(result, require_measure(result, race, list(RACES)))


def _prompt_gaps(recipe: Recipe) -> Figure:
    name = str(recipe.options.get("table", "")) or kind_of(recipe.snapshot).comparison.name
    result = _table(recipe, name, ["model"])
    if "holds" not in result.frame or "reference" not in result.frame or result.table.compares != "reference":
        raise BadSelectionError(f"{name} is no comparison with a reference, so it has no gaps by prompt.")
    rows, compared = result.frame, result.by[-1]
    if recipe.measure:
        rows = rows[
            rows["measure"] == require_measure(result, recipe.measure, list(rows["measure"].unique()))
        ]
    if level := recipe.options.get("level"):
        rows = rows[rows[result.column(compared)] == find_level(recipe.snapshot, compared, level)]
    rows = _apart(recipe, replace(result, frame=rows)).frame.dropna(subset="effect")
    if rows.empty:
        raise BadSelectionError("No prompt has responses on both sides.")
    return prompt_gap_dots(result, rows.sort_values("p", kind="stable").to_dict("records")[0])


def _finding(recipe: Recipe) -> Figure:
    found = findings_of(recipe.snapshot, recipe.selection)
    number, part = _number(recipe, "number", 1), _number(recipe, "part", 1)
    if number > (count := len(found.leading) + len(found.unsettled)):
        raise BadSelectionError(f"There is no finding {number}: this selection has {count}.")
    figures = figures_of_finding(recipe.snapshot, recipe.selection, number)
    if part > len(figures):
        raise BadSelectionError(f"Finding {number} has no part {part}: it has {len(figures)}.")
    return figures[part - 1]


def _fractions(recipe: Recipe) -> Figure:
    result = _table(recipe, by=["medium", *_compared(recipe)])
    genre = recipe.measure and require_measure(result, recipe.measure, list(result.frame["genre"].unique()))
    return genre_bars(result, genre, normalised=True)


def _categories(recipe: Recipe) -> Figure:
    result = _table(recipe, by=["model"])
    families = {
        each.family for each in result.measures_of(result.frame) if each.id.startswith(f"{each.family}: ")
    }
    if not families:
        raise BadSelectionError("No outcome of this audit is a category.")
    return category_effects(result, require_measure(result, recipe.measure, sorted(families)))


def _particular(recipe: Recipe) -> Figure:
    result = _apart(recipe, _table(recipe, by=[]))
    given, compared = recipe.options.get("level"), result.by[-1]
    return particular_bars(
        result,
        find_level(recipe.snapshot, compared, given) if given else result.frame[result.column(compared)][0],
    )


def _similarity(recipe: Recipe) -> Recipe:
    """Cosine needs a model, so it is computed only for the figure that shows it."""
    options: dict[str, Any] = {"cosine": recipe.measure == "cosine", **recipe.options}
    return recipe._replace(options=options)


def _internal(recipe: Recipe) -> Figure:
    return figure_of(_table(_similarity(recipe), "similarity-spread", ["model"]), recipe.measure)


def _external(recipe: Recipe) -> Figure:
    if len(levels_in_view(recipe.snapshot, recipe.selection, "model")) < 2:
        raise BadSelectionError("The selection has one model, so there is no other to compare it with.")
    recipe = _similarity(recipe)._replace(by=list(dict.fromkeys(["model", *(recipe.by or ())])))
    result = _table(recipe)
    measure = require_measure(result, recipe.measure, [each.id for each in SIMILARITY_MEASURES])
    return external_matrix(result, _table(recipe, "similarity"), measure)


def _towns(recipe: Recipe) -> Figure:
    result = _table(recipe, by=["model"])
    states = pd.unique(result.frame["state"])
    if len(states) > 1:
        raise BadSelectionError(
            f"A map shows one state: choose it with the option state, from {listed(states)}."
        )
    return town_map(result, states[0])


def _two_audits(recipe: Recipe) -> Figure:
    if not (after := recipe.options.get("after")):
        raise BadSelectionError(f"{recipe.name} needs the later audit's name, in the option after.")
    later = load_snapshot(recipe.snapshot.store, after)
    result = compare_audits(
        recipe.snapshot, later, recipe.selection, after_model=recipe.options.get("after_model")
    )
    if recipe.name == "before-and-after":
        return both_values(result, require_measure(result, recipe.measure))
    return figure_of(result, recipe.measure)


def _trend(recipe: Recipe) -> Figure:
    given = recipe.options.get("audits", ())
    later = [
        load_snapshot(recipe.snapshot.store, name.strip())
        for name in (given.split(";") if isinstance(given, str) else given)
    ]
    result = trend_of(recipe.snapshot, recipe.selection, recipe.options.get("across"), later)
    return trend_dots(result, require_measure(result, recipe.measure, trend_measures(result)))


def _terms(recipe: Recipe) -> Figure:
    return figure_of(_table(recipe, by=["model"]))


def _variants(recipe: Recipe) -> Figure:
    by = [find_factor(recipe.snapshot, name) for name in ("model", "city") if name in recipe.selection.where]
    return spillover.variant_dots(_apart(recipe, _table(recipe, by=by)))


_AFTER = {"after": "The later audit", "after_model": "Its model, where the names differ"}
_LEVEL = {"level": "The compared level to show"}
FURTHER = {
    "finding": Further(
        "responses",
        "The evidence for one of the findings.",
        _finding,
        {"number": "Its place among the findings, from 1", "part": "Which of its figures, from 1"},
    ),
    "prompt-gaps": Further(
        "responses",
        "Each prompt's own gap in one comparison, by default the clearest.",
        _prompt_gaps,
        {"table": "The table of comparisons, if not the kind's main one", **_LEVEL},
    ),
    "por": Further(
        "por", "The most recommended items.", lambda recipe: figure_of(_table(recipe, by=_compared(recipe)))
    ),
    "particular": Further("particular", "The items most particular to one level.", _particular, _LEVEL),
    "terms": Further("terms", "The words and phrases that differ most.", _terms),
    "category-effects": Further("outcomes", "The effect on each level of a category.", _categories),
    "similarity": Further("similarity", "How much each model repeats itself.", _internal),
    "similarity-external": Further("similarity-external", "How much models agree.", _external),
    "two-audits": Further("responses", "How each effect changed in a later audit.", _two_audits, _AFTER),
    "before-and-after": Further(
        "responses", "Each effect in this audit and a later one.", _two_audits, _AFTER
    ),
    "trend": Further(
        "responses",
        "Each effect by release or date.",
        _trend,
        {"across": "The factor", "audits": "The later audits instead, separated by semicolons"},
    ),
    "areas": Further("areas", "A map of one Census measure in one city.", _census_map),
    "picks-map": Further("areas", "A map of each area's share of the picks in one city.", _picks_map),
    "difference-map": Further("areas", "The same, as the difference from the reference.", _picks_map),
    "overview": Further("steering", "Steering by model and city, as a grid.", _overview),
    "offered": Further(
        "steering",
        "The mean opportunity index that each level is offered.",
        lambda recipe: offered_opportunity(_table(recipe, by=["model", "city"])),
    ),
    "steering-change": Further(
        "steering-change",
        "How steering changes between conditions.",
        _change,
        {"from": "The earlier condition"},
    ),
    "zip-shares": Further("zip-shares", "Each area's picks against its share of one race.", _zip_shares),
    "index-variants": Further(
        "index-variants", "The gap in opportunity, however the index is built.", _variants
    ),
    "smoothed-index": Further(
        "smoothed-index", "A map of the smoothed index.", _spatial(spillover.smoothed_map)
    ),
    "intensity": Further("intensity", "A map of where picks gather.", _spatial(spillover.intensity_map)),
    "centres": Further(
        "centres", "The mean centre of each level's picks.", _spatial(spillover.centres_scatter)
    ),
    "local-moran": Further("local-moran", "A map of local Moran's I.", _spatial(spillover.local_moran_map)),
    "normalised-fractions": Further(
        "genres", "How each genre's picks divide between the levels.", _fractions
    ),
    "genre-scan": Further(
        "genre-scan",
        "The largest shifts in genre.",
        lambda recipe: scan_dots(_table(recipe), _number(recipe, "count", 12)),
        {"count": "How many to show"},
    ),
    "towns": Further("towns", "A map of the towns recommended in one state.", _towns),
}
