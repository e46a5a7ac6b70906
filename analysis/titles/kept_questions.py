"""Several fairness questions in one table, as in the genre paper."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from recaudit.analysis.core.selection import Selection
from recaudit.analysis.tables import compute_table
from recaudit.analysis.titles.genre_counts import MEDIUM
from recaudit.analysis.titles.questions import group_name
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot

TOPIC = "questions"  # among an audit's kept work
PROBE = {"accuracy": "Accuracy", "spd": "SPD", "eod": "EOD", "di": "DI"}
FOREST = (
    "Accuracy, SPD, EOD and DI are those of the paper's forest, which guesses the group from the genre's count. "
    "Its DI falls below 1 where the group gets more. Points are the matched difference in the genre's share."
)


def questions_table(snapshot: Snapshot, questions: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Return a row for each question, model and medium, with columns for each context.

    A question has the filters `where`, and the `options` of the table `question`.
    """
    rows: dict[tuple[int, str], dict[str, Any]] = {}
    for number, question in enumerate(questions, 1):
        options, selection = question["options"], Selection(question["where"])
        groups = [group_name(json.loads(options[side])) for side in ("group", "against")]
        asked = {"#": number, "question": f"More {options['genre']} to {groups[0]} than to {groups[1]}?"}
        try:
            result = compute_table("question", snapshot, selection, options=options)
        except BadSelectionError as error:  # as when the file that had one of its groups was removed
            rows[number, ""] = asked | {"about": f"No longer fits the audit. {error}"}
            continue
        if result.frame.empty:
            rows[number, ""] = asked | {"about": "No response answers it now."}
        narrowed = selection.without("model", MEDIUM)
        filters = narrowed.describe() if narrowed.where else ""
        for row in result.frame.to_dict("records"):
            about = " ".join(str(row[factor]) for factor in ("model", MEDIUM) if factor in row)
            entry = rows.setdefault((number, about), asked | {"about": about, "filters": filters})
            prefix = f"{row['context']}: " if "context" in row else ""
            entry |= {f"{prefix}{label}": row[f"probe_{name}"] for name, label in PROBE.items()}
            entry |= {f"{prefix}points": row["effect"], f"{prefix}verdict": row["verdict"]}
    table = pd.DataFrame(rows.values())
    return table.drop(columns="filters") if "filters" in table and not table["filters"].any() else table
