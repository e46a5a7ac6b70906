"""Trend: each effect by release or date."""

from recaudit.analysis.findings.trend import describe_trend, series_factors, trend_of
from recaudit.charts.figures.over_time import trend_dots, trend_measures
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.parts.choices import choose, choose_many, control_row
from recaudit.pages.parts.comparisons import choose_measure, require_comparison
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers
from recaudit.pages.parts.sequels import other_audits, sequels_of
from recaudit.pages.parts.text import lead, say

_AUDITS = "several audits"


def show(context: Context) -> None:
    require_comparison(context)
    snapshot, usual = context.snapshot, series_factors(context.snapshot, context.selection)
    factors = [
        name for name in context.varying() if name in snapshot.audit.factors and name != context.compared
    ]
    with (row := control_row()):
        across = choose(
            "From one to the next of", list(dict.fromkeys([*usual, _AUDITS, *factors])), "trend.across"
        )
        later = (
            choose_many(
                "Later audits, in order", other_audits(snapshot), "trend.audits", default=sequels_of(context)
            )
            if across == _AUDITS
            else []
        )
    if across == _AUDITS and not later:
        say(
            f"“{snapshot.audit.name}” is the first step. Add the same design's audit of each later "
            f"release, or choose a "
            "factor that says which release or date an answer is of."
        )
        return
    result = trend_of(
        snapshot,
        context.selection,
        None if later else across,
        [load_snapshot(snapshot.store, name) for name in later],
    )
    with row:
        measure = choose_measure(map(result.measure, trend_measures(result)), "trend.measure")
    lead(describe_trend(result))
    show_figure(trend_dots(result, measure), "trend")
    show_numbers(result)
