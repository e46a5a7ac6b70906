"""Figures of genre shares and shifts."""

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.sentences import contrast_label
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.matched.difference import ALPHA
from recaudit.analysis.matched.panels import panel_marks
from recaudit.charts.figures.arrangement import (
    MOST_PANELS,
    breakdown_layout,
    by_factors,
    captions,
    cut_mark,
    effect_figure,
    first_values,
    joined_labels,
    readable_layout,
    varying_columns,
)
from recaudit.charts.figures.recipes import known_as, recipe_of
from recaudit.charts.forms import Bars, Dots, HeatMap


def _crossed(result: Result, rows: pd.DataFrame, columns: list[str], blank: str = "") -> pd.DataFrame:
    """Return the rows with a `_split` that names their factors as well as their levels, the reference first."""
    named = pd.DataFrame(
        {column: f"{column}: " + rows[column].astype("str") for column in columns}, index=rows.index
    )
    later = rows[columns].ne(pd.Series(result.snapshot.audit.references).reindex(columns)).any(axis=1)
    return rows.assign(_split=joined_labels(named, columns, blank)).loc[
        later.sort_values(kind="stable").index
    ]


def genre_bars(result: Result, genre: str | None = None, *, normalised: bool = False) -> Bars:
    """Draw `genres`: the breakdown's last factor as series, the others as panels, or as rows for one genre."""
    *others, series = [result.column(factor) for factor in result.by] or [""]
    rows = result.frame[result.frame["genre"] == genre] if genre else result.frame
    rows = _crossed(result, rows, others, genre or "")
    names = (
        ("normalised_fraction", "fraction_low", "fraction_high")
        if normalised
        else ("share", "ci_low", "ci_high")
    )
    scale = 1 if normalised else 100
    rows = rows.assign(
        **{f"_{end}": rows[name] * scale for end, name in zip(("value", "low", "high"), names, strict=True)}
    )
    what = "Normalised fraction" if normalised else "Share"
    meaning = (
        "how a genre's picks divide between the groups, at equal numbers of responses"
        if normalised
        else "a share of the picks that have a genre"
    )
    return Bars(
        title=f"{what} of {genre or 'each genre'}" + by_factors(result.by[::-1]),
        reading=f"Each bar is {meaning}. Lines are 95% intervals.",
        value="_value",
        value_label="Normalised fraction (0 to 1)" if normalised else "Share of picks (%)",
        interval=("_low", "_high"),
        recipe=recipe_of(result, "normalised-fractions" if normalised else "", genre),
        **readable_layout(
            result,
            rows,
            category=("_split" if others or not series else series) if genre else "genre",
            panel="_split" if others and not genre else None,
            series=result.by[-1] if series else None,
        ),
    )


@known_as()
def persona_bars(result: Result) -> Bars:
    rows = result.frame
    split = varying_columns(result, result.by)
    return Bars(
        title=f"Share of each genre: {' beside '.join(rows['group'].unique()[:2])}",
        reading="Each bar is a share of the picks that have a genre. Lines are 95% intervals.",
        data=rows.assign(
            _panel=joined_labels(rows, split),
            _value=rows["share"] * 100,
            _low=rows["ci_low"] * 100,
            _high=rows["ci_high"] * 100,
        ),
        category="genre",
        panel="_panel" if split else None,
        series="group",
        value="_value",
        value_label="Share of picks (%)",
        interval=("_low", "_high"),
        **captions(result, responses=int(rows.drop_duplicates([*split, "group"])["responses"].sum())),
    )


@known_as()
def diversity_bars(result: Result) -> Bars:
    return Bars(
        title=f"Diversity of genres, by {' and '.join(result.by[::-1]) or 'audit'}",
        reading="The number of equally common genres that would be as varied. Fewer means a narrower diet.",
        value="effective_genres",
        value_label="Effective number of genres",
        **breakdown_layout(result, result.frame, result.by[-1] if result.by else None),
    )


@known_as()
def divergence_grid(result: Result, measure: str) -> HeatMap:
    *others, level = (result.column(factor) for factor in result.by)
    rows, name, split = result.frame, result.measure(measure).name, varying_columns(result, result.by[:-1])
    # Empty diagonal cells come first, so that rows and columns are in the same order.
    diagonal = rows.drop_duplicates([*split, level])[[*others, level]].assign(
        other=lambda cells: cells[level]
    )
    cells = pd.concat([diagonal, rows], ignore_index=True)
    text = [
        "" if pd.isna(value) else f"{value:.3f}" + ("*" if q < ALPHA else "")
        for value, q in zip(cells[measure], cells["q"], strict=True)
    ]
    drawn = cells[measure].mask(cells[level] == cells["other"], 0)
    chance = rows[f"{measure}_shuffled"].mean()
    cells = _crossed(result, cells.assign(_text=text, _value=drawn), split)
    if split:
        cells["_split"] += cells["_split"].map(_panel_bases(cells, level, measure))
    shown = first_values(cells, "_split", MOST_PANELS)
    of_chance = (
        " Each panel gives its own n, and what shuffled labels give on average (chance)."
        if split
        else f" Shuffled labels give {chance:.3f} on average."
    )
    return HeatMap(
        title=f"{name} between the genres given to each {result.by[-1]}",
        reading="Each cell is the row's divergence from the column, and 0 means the same mix of genres. * marks a "
        "pair that shuffling the labels does not explain." + ("" if pd.isna(chance) else of_chance),
        data=shown,
        row=level,
        column="other",
        panel="_split" if split else None,
        value="_value",
        value_label=f"{name} (nats)",
        text="_text",
        least_extent=0 if pd.isna(chance) else 10 * chance,
        **captions(result, *panel_marks(rows["note"]), *cut_mark(shown, cells)),
    )


def _panel_bases(cells: pd.DataFrame, level: str, measure: str) -> dict[str, str]:
    """Return what each panel's name ends with: its n and its level of chance."""
    endings = {}
    for name, panel in cells.groupby("_split"):
        n, chance = panel.groupby(level)["n"].max().sum(), panel[f"{measure}_shuffled"].mean()
        endings[str(name)] = f" (n = {n:,.0f}" + (")" if pd.isna(chance) else f"; chance {chance:.3f})")
    return endings


@known_as(count="count")
def scan_dots(result: Result, count: int = 12) -> Dots:
    """Draw the first significant rows of `genre-scan` or, without any, the first that could be tested."""
    frame = result.frame
    choices = frame[frame["verdict"].isin(SIGNIFICANT)], frame[frame["verdict"] != "too few"]
    rows = next((each for each in choices if len(each)), frame).head(count)
    genres = joined_labels(rows, [*varying_columns(result, result.by), "measure"])
    labels = [
        f"{genre}: {contrast_label(row)}" for genre, row in zip(genres, rows.to_dict("records"), strict=True)
    ]
    return effect_figure(
        title="The largest shifts in genre",
        reading="Right of the line means a larger share of that genre, all else equal.",
        data=rows.assign(_label=labels),
        category="_label",
        value_label="Difference in share (percentage points)",
        **captions(result),
    )
