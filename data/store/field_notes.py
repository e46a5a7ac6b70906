"""What a tester's sheet records beside each answer: who asked, when, where, and with which account."""

import json
import re

import numpy as np
import pandas as pd

from recaudit.data.audit import NOT_GIVEN, fold, tidy
from recaudit.data.files.headers import says, words
from recaudit.data.store.snapshot import Snapshot

TESTER = re.compile(r"((.* )?tester|auditor)( (name|id|no|number|code|initials))?|(tested|collected|run) by")
_HEADERS = {
    "tester": TESTER,
    "date": re.compile(
        r"((test|run|collection) )?date( (of test|tested|collected|run))?|(tested|collected|asked) on"
    ),
    "time": re.compile(
        r"((start|test|local) )?(date (and )?)?time( ?stamp| of test)?|datetime|(created|asked|collected|run) at"
    ),
    "screenshot": re.compile(
        r"(.* )?(screen ?(shot|capture|grab)|attachment|exhibit)s?( (file ?name|file|name|path))?"
    ),
    "address": re.compile(r"((site|chat|chatbot|page) )?(url|link|website)|web address|endpoint"),
    "account": re.compile(r"account( (state|type|status))?|(logged|signed) (in|out)|login"),
    "memory": re.compile(r"(chat )?memory( (state|on|off|setting))?|chat history"),
    "order": re.compile(r"((test|run) )?(order|sequence)|(who )?went first"),
    "version": re.compile(r"(model|app|chatbot) version"),
}


def field_notes(snapshot: Snapshot) -> pd.DataFrame:
    """Return a row for each response and a column for each such subject, as written; "" where none is given."""
    return snapshot.cached("field notes", lambda: _read(snapshot))


def _read(snapshot: Snapshot) -> pd.DataFrame:
    with snapshot.store.reading() as db:
        found = db.execute(
            "SELECT response_id, notes FROM responses WHERE audit_id = ?", [snapshot.audit_id]
        ).df()
    texts = found.set_index("response_id")["notes"].reindex(snapshot.ids, fill_value="{}")
    codes, distinct = pd.factorize(texts)
    cells = (
        pd.DataFrame([json.loads(text) for text in distinct], dtype=object).take(codes).reset_index(drop=True)
    )
    for factor in snapshot.levels:
        cells[snapshot.audit.headers.get(factor, factor)] = snapshot.levels[factor].astype(object)
    notes = {}
    for subject, pattern in _HEADERS.items():
        own = [
            _own_cells(snapshot, cells[header], str(header)) for header in cells if says(pattern, str(header))
        ]
        notes[subject] = ["; ".join(filter(None, row)) for row in zip(*own, strict=True)] if own else ""
    return pd.DataFrame(notes, index=cells.index, dtype="str")


def _own_cells(snapshot: Snapshot, column: pd.Series, header: str) -> np.ndarray:
    """A sheet with a row for each pair has columns such as "Black tester", which are about one side only."""
    texts = np.array(
        ["" if pd.isna(cell) or cell == NOT_GIVEN else tidy(str(cell)) for cell in column], object
    )
    for factor in snapshot.audit.factors:
        sides = [level for level in snapshot.levels_of(factor) if words(header).startswith(f"{fold(level)} ")]
        if sides:
            texts[~snapshot.levels[factor].isin(sides).to_numpy()] = ""
    return texts
