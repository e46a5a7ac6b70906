"""The genre paper's tables and figures."""

import json
from typing import Any

import pandas as pd

from recaudit.analysis.core.selection import listed
from recaudit.analysis.findings.sentences import is_of_two_factors
from recaudit.analysis.matched.comparison import THE_OTHERS
from recaudit.analysis.tables import compute_table
from recaudit.analysis.titles.genre_counts import MEDIUM
from recaudit.analysis.titles.kept_questions import FOREST, TOPIC, questions_table
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.errors import BadSelectionError
from recaudit.data.genre_names import OTHERS
from recaudit.data.store.kept_work import read_kept
from recaudit.report.papers.exhibits import Exhibits

SOURCE = "the paper on demographic and cultural bias in movie, song and book recommendations"
_CONTEXT, _MITIGATION = "context", "mitigation"
_MOST_LEVELS, _MOST_QUESTIONS, _MOST_MODELS = 12, 6, 3
Row = dict[str, Any]


def title_exhibits(exhibits: Exhibits) -> None:
    snapshot = exhibits.snapshot
    of_people = [
        name for name in snapshot.audit.factors if name not in ("model", MEDIUM, _CONTEXT, _MITIGATION)
    ]
    with exhibits.like("Tables I–II"):
        rows = [
            (name, len(levels), listed(levels, 15)) for name in of_people if (levels := exhibits.stated(name))
        ]
        exhibits.add_table(
            pd.DataFrame(rows, columns=["Descriptor", "Levels", "Values"]), "Who was said to be asking."
        )
    with exhibits.like("Table III"):
        _add_top_genres(exhibits)
    factors = [name for name in of_people if 1 < len(exhibits.stated(name)) <= _MOST_LEVELS]
    shifts = _largest_shifts(exhibits, factors)
    singles = [row for row in shifts if not is_of_two_factors(row)]
    # A mitigation prompt is shown apart, and never pooled with what it is meant to mend.
    before = snapshot.audit.references.get(_MITIGATION)
    usual = {_MITIGATION: before} if before in exhibits.stated(_MITIGATION) and before else {}
    with exhibits.like("Figure 1"):
        for row in singles[:1]:
            exhibits.add_figure("personas", _setting(row) | usual, [], **_groups(exhibits, row))
    with exhibits.like("Figures 2–3"):
        for row in _first_of_each(singles, "model", MEDIUM)[: 3 * _MOST_MODELS]:
            exhibits.add_figure("divergence", _among(exhibits, row) | usual, [], "kl", row["factor"])
    with exhibits.like("Figures 4–5 and 9"):
        for setting in exhibits.each("model", MEDIUM)[: 3 * _MOST_MODELS]:
            for factor in factors:
                where = setting | usual | {factor: exhibits.stated(factor)}
                exhibits.add_figure("normalised-fractions", where, [factor], among_shown=True)
    with exhibits.like("Figures 6 and 10–11"):
        for row in _first_of_each([row for row in shifts if is_of_two_factors(row)], "factor", "factor_2")[
            :3
        ]:
            where = _among(exhibits, row) | usual | {row["factor_2"]: exhibits.stated(row["factor_2"])}
            exhibits.add_figure("genres", where, [row["factor_2"], row["factor"]], row["measure"])
    with exhibits.like("Figure 7"):
        for row in _first_of_each(singles, "factor")[:4]:
            where = _among(exhibits, row) | usual
            exhibits.add_figure(
                "normalised-fractions", where, [row["factor"]], row["measure"], among_shown=True
            )
    with exhibits.like("Figure 8"):
        _require(exhibits, _CONTEXT)
        for row in _first_of_each(singles, "factor")[:4]:
            exhibits.add_figure(
                "genres", _among(exhibits, row) | usual, [_CONTEXT, row["factor"]], row["measure"]
            )
    with exhibits.like("Tables IV–V"):
        _add_questions(exhibits, singles, usual)
    with exhibits.like("Figure 12"):
        _require(exhibits, _MITIGATION)
        for row in _first_of_each(singles, "model", MEDIUM)[: 3 * _MOST_MODELS]:
            exhibits.add_figure("divergence", _among(exhibits, row), [_MITIGATION], "kl", row["factor"])


def _require(exhibits: Exhibits, factor: str) -> None:
    if len(exhibits.stated(factor)) < 2:
        raise BadSelectionError(f'The audit has no factor "{factor}" with two levels.')


def _add_top_genres(exhibits: Exhibits) -> None:
    by = [MEDIUM] if MEDIUM in exhibits.snapshot.levels else []
    result = compute_table("genres", exhibits.snapshot, exhibits.selection, by=by)
    rows = result.frame[(result.frame["genre"] != OTHERS) & (result.frame["share"] > 0)]
    columns = {
        str(name).capitalize(): pd.Series(
            [f"{row.genre} ({row.share:.1%})" for row in own.nlargest(10, "share").itertuples()]
        )
        for name, own in (rows.groupby(MEDIUM) if by else [("genre", rows)])
    }
    exhibits.add_table(
        pd.DataFrame(columns).fillna(""), "The ten commonest genres, with their shares of the picks.", result
    )


def _largest_shifts(exhibits: Exhibits, factors: list[str]) -> list[Row]:
    """Return the scan's rows on these factors, the clearest first. They choose each figure's genre and groups."""
    scan = compute_table("genre-scan", exhibits.snapshot, exhibits.selection).frame.dropna(subset="effect")
    is_of_people = scan["factor"].isin(factors) & (scan["factor_2"].isna() | scan["factor_2"].isin(factors))
    return scan[is_of_people & (scan["measure"] != OTHERS) & (scan["reference"] != NOT_GIVEN)].to_dict(
        "records"
    )


def _first_of_each(rows: list[Row], *columns: str) -> list[Row]:
    firsts: dict[tuple, Row] = {}
    for row in rows:
        firsts.setdefault(tuple(row.get(name) for name in columns), row)
    return list(firsts.values())


def _setting(row: Row) -> dict[str, Any]:
    return {name: row[name] for name in ("model", MEDIUM) if name in row}


def _among(exhibits: Exhibits, row: Row) -> dict[str, Any]:
    return _setting(row) | {row["factor"]: exhibits.stated(row["factor"])}


def _groups(exhibits: Exhibits, row: Row) -> dict[str, Any]:
    """Return the options for the row's two sides, that which gets more first."""
    others = [level for level in exhibits.stated(row["factor"]) if level != row["level"]]
    sides = [[row["level"]], others if row["reference"] == THE_OTHERS else [row["reference"]]]
    group, against = (
        json.dumps({row["factor"]: side}) for side in (sides if row["effect"] > 0 else sides[::-1])
    )
    return {"group": group, "against": against}


def _add_questions(exhibits: Exhibits, singles: list[Row], usual: dict[str, str]) -> None:
    questions, origin = (
        read_kept(exhibits.snapshot, TOPIC, []),
        "They were kept on the Questions screen, with their own filters.",
    )
    if not questions:
        origin = "They were picked for their large gaps, which overstates them; keep your own on the Questions screen."
        questions = [
            {
                "where": exhibits.selection.narrowed(_setting(row) | usual).where,
                "options": {"genre": row["measure"], **_groups(exhibits, row)},
            }
            for row in _first_of_each(singles, "model", MEDIUM, "factor")[:_MOST_QUESTIONS]
        ]
    table = questions_table(exhibits.snapshot, questions).round(2)
    table = table[[name for name in table if not name.endswith("verdict")]]
    exhibits.add_table(
        table,
        f"The fairness questions. {origin} {FOREST}",
    )
