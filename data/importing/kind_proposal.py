"""Proposes the kind of an audit: the one that recognises most of what a sample of the answers names."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from recaudit.data.audit import PROMPT, fold
from recaudit.data.files.cell_text import counted
from recaudit.data.files.text_table import Table
from recaudit.data.importing.cell_picks import holds_item
from recaudit.data.importing.options import ANSWER_ROLES, ImportOptions
from recaudit.data.importing.roles import guess_roles
from recaudit.data.kinds import KINDS, Kind
from recaudit.data.kinds.kind import ReadAnswer
from recaudit.data.outcomes.names import ADDRESS, LISTING, listing_part
from recaudit.data.parsing.listings import has_position
from recaudit.data.parsing.response import parse_list, parse_response
from recaudit.data.places.states import STATE_NAMES, state_code

SAMPLED = 60  # answers
_MOST_TABLES = 12
_LONGEST_TEXT = 20_000
_TEXT_READ, _MOST_THINNING = 30_000, 3
_ENOUGH = 0.35  # of what the answers name must be recognised
_CLEARLY_BETTER = 0.2  # the lead over the chosen kind that is worth a word
_SOME_UNREAD, _MANY_UNREAD = 0.1, 0.25


class Answer(NamedTuple):
    text: str  # a raw response, or a cell of picks
    is_raw: bool
    city: str
    context: str  # its column's header, its state and its prompt


def propose_kind(samples: Mapping[str, Sequence[Answer]]) -> str:
    """Return the kind that fits best, or "" if none does. `samples` are the answers as each kind finds them."""
    return _best(_scores(samples))


def propose_other_kind(samples: Mapping[str, Sequence[Answer]], chosen: str) -> str:
    """Return the kind that fits clearly better than the chosen one, or ""."""
    scores = _scores(samples)
    best = _best(scores)
    return best if best and scores[best] >= scores.get(chosen, 0) + _CLEARLY_BETTER else ""


def are_listings(tables: list[Table], options: ImportOptions) -> bool:
    """Return whether most picks have a position, when they are read as the kind that would place them."""
    kind = KINDS[KINDS[options.kind].kind_of_listings]
    answers = _within_budget(sample_tables(tables, options, [])[kind.name])
    placed = [any(map(has_position, _read(answer, kind).picks)) for answer in answers]
    return 2 * sum(placed) > len(placed)


def _best(scores: Mapping[str, float]) -> str:
    best = max(scores, key=scores.__getitem__, default="")
    return best if best and scores[best] >= _ENOUGH else ""


def _scores(samples: Mapping[str, Sequence[Answer]]) -> dict[str, float]:
    samples = {name: _within_budget(answers) for name, answers in samples.items()}
    read = {name: [_read(answer, KINDS[name]) for answer in answers] for name, answers in samples.items()}
    # A kind that reads one zip in an answer of five names has not read that answer.
    most: dict[str, int] = {}
    for name, answers in samples.items():
        for answer, found in zip(answers, read[name], strict=True):
            most[answer.text] = max(most.get(answer.text, 0), len(found.picks), found.is_number)
    return {
        name: KINDS[name].evidence(read[name]) / named
        for name, answers in samples.items()
        if (named := sum(most[answer.text] for answer in answers))
    }


def _within_budget(answers: Sequence[Answer]) -> Sequence[Answer]:
    """Thin out long answers, as each says more and takes longer to read."""
    length = sum(min(len(answer.text), _LONGEST_TEXT) for answer in answers)
    return answers[:: max(1, min(length // _TEXT_READ, _MOST_THINNING))]


def reads_few(statuses: Mapping[str, int], items: pd.Series, kind: Kind) -> bool:
    """Return whether so much went unread, or unresolved, that another kind may fit better."""
    counts = items.value_counts()
    unresolved = sum(count for item, count in counts.items() if not kind.is_resolved(item))
    return _unread_share(statuses) > _SOME_UNREAD or 2 * unresolved > len(items)


def leaves_many_unread(statuses: Mapping[str, int]) -> bool:
    return _unread_share(statuses) > _MANY_UNREAD


def _unread_share(statuses: Mapping[str, int]) -> float:
    unread = statuses.get("unparsed", 0)
    return unread / max(unread + statuses.get("ok", 0), 1)


def describe_proposal(kind: str) -> str:
    return f"The kind was taken from the answers: {kind} ({KINDS[kind].label})."


def describe_unread(kind: str, statuses: Mapping[str, int]) -> str:
    return (
        f'Read as "{KINDS[kind].label}", no pick was found in {statuses["unparsed"]:,} of '
        f"{counted(sum(statuses.values()), 'response')}. Check the kind and the column of responses."
    )


def describe_better_kind(chosen: str, better: str) -> str:
    return (
        f'Read as "{KINDS[chosen].label}", many of these answers give nothing to compare. '
        f'They look like "{KINDS[better].label}".'
    )


def sample_tables(
    tables: list[Table], options: ImportOptions, factors: Collection[str]
) -> dict[str, list[Answer]]:
    """Return, for each kind, a seeded sample of the answers in the columns that it would read."""
    draw = np.random.default_rng(0)
    filled = [table for table in tables if len(table.cells) and not table.is_requests]
    filled = filled[:: 1 + len(filled) // _MOST_TABLES]
    samples: dict[str, list[Answer]] = {name: [] for name in KINDS}
    roles: dict[tuple[str, ...], dict[str, str]] = {}
    for table in filled:
        rows = draw.choice(len(table.cells), min(len(table.cells), 5 * SAMPLED), replace=False)
        cells = table.cells.take(rows).astype("str")
        for name, answers in samples.items():
            if (layout := (name, *table.headers)) not in roles:
                start = [table.cells.head(1000)]
                roles[layout] = guess_roles(start, replace(options, kind=name), factors, table.fixed_roles)
            answers += _answers(cells, roles[layout], options, 1 + SAMPLED // len(filled))
    return samples


def _answers(
    cells: pd.DataFrame, roles: dict[str, str], options: ImportOptions, count: int
) -> Iterator[Answer]:
    from recaudit.data.places.asked_cities import cities_asked

    headers = [header for header, role in roles.items() if role in ("item", "list")]
    headers = headers or [header for header, role in roles.items() if role in ANSWER_ROLES]
    asked = {role: cells[header] for header, role in roles.items() if role in ("city", "state", PROMPT)}
    levels = pd.DataFrame(asked, index=cells.index).assign(
        **{fold(f): to for f, to in options.levels.items()}
    )
    for header in headers[:5]:
        is_raw = roles[header] in ("response", "condition")
        is_filled = (cells[header] != "").to_numpy() if is_raw else holds_item(cells[header])
        rows = np.flatnonzero(is_filled)[: 1 + count // len(headers[:5])]
        drawn = levels.iloc[rows]
        around = drawn.reindex(columns=["state", PROMPT], fill_value="").to_numpy()
        texts = cells[header].iloc[rows]
        parts = [header, *(other for other, role in roles.items() if role == "listing")]
        if len(parts) > 1 or listing_part(header) in (LISTING, ADDRESS):  # the cell alone would not show it
            records = cells[parts].iloc[rows].rename(columns=lambda name: name.rstrip("0123456789"))
            texts = [json.dumps([dict(zip(records, row, strict=True))]) for row in records.to_numpy()]
        for text, city, (state, prompt) in zip(texts, cities_asked(drawn), around, strict=True):
            yield Answer(text, is_raw, city, answer_context(header, state, prompt))


def answer_context(header: str, state: str, prompt: str) -> str:
    return "\n".join([header, STATE_NAMES.get(state_code(state) or "", ""), prompt])


def _read(answer: Answer, kind: Kind) -> ReadAnswer:
    text = answer.text[:_LONGEST_TEXT]
    if not answer.is_raw:
        return ReadAnswer(parse_list(text, kind.name, answer.city), answer.city, answer.context)
    opening = text.strip().partition("\n")[0][:300]
    parsed = parse_response(text, kind.name, city=answer.city)
    is_number = parsed.status == "ok" and not (parsed.picks or parsed.warnings)
    return ReadAnswer(parsed.picks, answer.city, f"{answer.context}\n{opening}", is_number)
