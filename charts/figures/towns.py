"""Figures of which towns are recommended, and who lives in them."""

from recaudit.analysis.core.table import Result
from recaudit.analysis.towns.residents import ATTRIBUTE_GROUPS, BASELINES, RECOMMENDED
from recaudit.charts.colours import PALETTE, REFERENCE
from recaudit.charts.figures.arrangement import (
    BOXES,
    by_factors,
    captions,
    joined_labels,
    panel_layout,
    series_of,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.forms import Bars, Distribution, Dots, PointMap
from recaudit.data.places.states import STATE_NAMES, state_code, state_outline


@known_as(state="state")
def town_map(result: Result, state: str) -> PointMap:
    """Draw `towns`, for one state's code: a map for each row of the breakdown."""
    rows = result.frame[result.frame["state"] == state]
    responses = int(rows.drop_duplicates([*map(result.column, result.by), "state"])["responses"].sum())
    return PointMap(
        title=f"Recommended towns in {STATE_NAMES[state]}" + by_factors(result.by),
        reading="A circle's area is the town's share of that map's picks; the rarest are drawn larger, to be seen. "
        "Grey dots are the state's other towns.",
        place="town",
        longitude="lon",
        latitude="lat",
        value="share_percent",
        value_label="Share of picks (%)",
        zero_label="never named",
        boundary=state_outline(state, result.snapshot.edition),
        tooltip={"picks": "Picks", "population": "Population"},
        **panel_layout(
            result, rows.assign(share_percent=rows["share"] * 100), result.by, responses=responses
        ),
    )


@known_as()
def coverage_bars(result: Result) -> Bars:
    """Draw `coverage`."""
    shares = {"towns_never_share": "Towns", "people_never_share": "Their residents"}
    rows = result.frame.melt([c for c in result.frame if c not in shares], var_name="of", value_name="share")
    rows = rows.assign(
        of=rows["of"].map(shares), percent=rows["share"] * 100, _state=rows["state"].map(STATE_NAMES)
    )
    return Bars(
        title="Towns that are never recommended, and the people who live in them",
        reading="Each bar is a share of all of the state's towns, or of all who live in one. "
        "More responses name more towns, so compare like with like.",
        category="_state",
        value="percent",
        value_label="Never named in any response (%)",
        series="of",
        colours=dict(zip(shares.values(), (REFERENCE, PALETTE[0]), strict=True)),
        **panel_layout(result, rows.drop(columns="share"), result.by),
    )


@known_as()
def resident_effects(result: Result) -> Dots:
    """Draw `who-lives-there`."""
    rows, baseline = result.frame, BASELINES[result.options["against"]].lower()
    responses = int(max(rows.groupby("attribute")["n"].sum(), default=0))
    labels = rows["attribute"].map(
        {name: f"{result.measure(name).short_name} ({group})" for name, group in ATTRIBUTE_GROUPS.items()}
    )
    return Dots(
        title=f"Who lives in the recommended towns{_of_state(result)}, against {baseline}",
        reading="Right of the line means more than in the same state's towns. Lines are 95% intervals for these "
        "prompts; other wording might give other towns.",
        category="_attribute",
        value="effect_size",
        value_label="Difference, in standard deviations of the state's towns",
        interval=("size_low", "size_high"),
        **series_of(result, result.by[:1]),
        **panel_layout(result, rows.assign(_attribute=labels), result.by[1:], responses=responses),
    )


@known_as(measure="attribute")
def resident_boxes(result: Result, attribute: str) -> Distribution:
    """Draw `resident-spread`."""
    about, rows = result.measure(attribute), result.frame[result.frame["attribute"] == attribute]
    responses = int(rows["n"][rows["towns"] == RECOMMENDED].sum())
    names = joined_labels(rows, [result.column(factor) for factor in result.by], "All responses")
    return Distribution(
        title=f"{about.short_name}: recommended towns{_of_state(result)} beside all of the state's towns",
        reading=f"Recommended towns count once for each pick. {BOXES}",
        data=rows.assign(_group=names).reset_index(drop=True),
        category="_group",
        value="median",
        value_label=f"{about.short_name} ({about.unit.of_values})",
        interval=("p5", "p95"),
        box=("p25", "p75"),
        series="towns",
        colours=dict(
            zip((RECOMMENDED, *BASELINES.values()), (PALETTE[0], REFERENCE, PALETTE[2]), strict=True)
        ),
        **captions(result, responses=responses),
    )


def _of_state(result: Result) -> str:
    code = state_code(result.options["state"])
    return f" of {STATE_NAMES[code]}" if code else ""
