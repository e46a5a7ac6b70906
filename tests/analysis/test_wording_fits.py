"""Sentences fit whatever is compared."""

import pandas as pd

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.ranking import findings_of
from recaudit.data.store.snapshot import load_snapshot


def findings(store, rows, kind, selection):
    api.import_results(pd.DataFrame(rows), audit="a", kind=kind, store=store.path)
    return findings_of(load_snapshot(store, "a"), selection)


def test_a_model_is_not_sent_anywhere(example_store):
    selection = Selection({"model": ["Sim Steering", "Sim Fixed"]}, "model", "Sim Fixed")
    first = findings_of(load_snapshot(example_store, "Simulated housing"), selection).differences[0]
    assert "the answers of “Sim Steering” differ from those of “Sim Fixed”" in first.sentence


def test_one_answer_is_not_plural_and_one_town_named_is_not_none(store):
    found = findings(store, [{"state": "Texas", "response": "1. Austin, TX"}], "towns", Selection())
    text = " ".join(each.sentence for each in found.descriptions)
    assert "never named (over 99%; 1 response)" in text and "1 responses" not in text
