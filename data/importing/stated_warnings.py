"""Warnings that a file gives in columns. Their text is kept with the response's notes, to be read again."""

from functools import cache
from operator import itemgetter

import numpy as np
import pandas as pd
from more_itertools import map_reduce, unique_everseen

from recaudit.data.audit import fold, tidy
from recaudit.data.importing.cell_picks import holds_item, picks_frame, stacked_picks
from recaudit.data.kinds import Kind
from recaudit.data.parsing.response import parse_list

NOTE = "warnings given in the file"
_NONE = ("no", "nothing", "no warnings", "none given", "[]")


def warning_texts(cells: pd.DataFrame, headers: list[str], response: np.ndarray, count: int) -> pd.Series:
    """Return each response's cells in these columns, one list a line."""
    lines: dict[int, dict[str, None]] = {}
    for header in headers:
        held = holds_item(cells[header])
        for number, text in zip(response[held].tolist(), cells[header][held], strict=True):
            if fold(text) not in _NONE:
                lines.setdefault(number, {})[tidy(text) if text.lstrip()[0] in "[{" else text.strip()] = None
    texts = pd.Series({number: "\n".join(each) for number, each in lines.items()}, dtype="str")
    return texts.reindex(range(count), fill_value="")


def add_warnings(responses: pd.DataFrame, picks: pd.DataFrame, texts: pd.Series, kind: Kind) -> pd.DataFrame:
    """Return the picks with the warnings in `texts`, and make "ok", in place, a response that has only those.

    All three are indexed, or numbered, by response. The file's warning outranks a pick parsed from text.
    """
    read = cache(lambda text: [pick for line in text.splitlines() for pick in parse_list(line, kind.name)])
    warnings = {number: found for number, text in texts[texts != ""].items() if (found := read(text))}
    if not warnings:
        return picks
    own = picks[picks["response"].isin(warnings)]
    earlier = map_reduce(own.itertuples(), lambda pick: pick.response)
    added, overruled = [], []
    for number, stated in warnings.items():
        rows = earlier.get(number, [])
        identities = kind.identities([(pick.item, pick.written) for pick in (*rows, *stated)])
        stored = list(zip(identities, rows, strict=False))
        wanted = list(zip(identities[len(rows) :], stated, strict=True))
        if responses.at[number, "picks_from"] == "text":
            overruled += [
                row.Index for identity, row in stored if not row.warned and identity in dict(wanted)
            ]
        known = {identity for identity, row in stored if row.warned}
        new = unique_everseen((pair for pair in wanted if pair[0] not in known), key=itemgetter(0))
        for rank, (_, pick) in enumerate(new, max((row.rank for row in rows), default=0) + 1):
            added.append((number, rank, pick.written, pick.item, "", pick.reason, "", True))
    unread = responses["status"].isin(("empty", "unparsed")) & ~responses["status_stated"]
    responses.loc[unread & responses.index.isin(warnings), "status"] = "ok"
    return stacked_picks([picks.drop(index=overruled), picks_frame(added)])
