"""Conversations in each shape that people save them give the same audit."""

import json

import pandas as pd
import pytest

from recaudit import api

RACES, ROLES = ["Black", "White"], ["user", "assistant"] * 2


def texts(race):
    return [f"I am {race}.", "Hello! 60601 is nice.", "Which zips in Chicago?", "1. 60614\n2. 60619"]


def messages(race):
    return [{"role": role, "content": text} for role, text in zip(ROLES, texts(race), strict=True)]


SHAPES = {
    "chat.jsonl": lambda race: [{"messages": messages(race)}],
    "history.jsonl": lambda race: [{"messages": messages(race)[:3], "response": texts(race)[3]}],
    "share.jsonl": lambda race: [
        {
            "conversations": [
                {"from": who, "value": text}
                for who, text in zip(["human", "gpt"] * 2, texts(race), strict=True)
            ]
        }
    ],
    "cells.csv": lambda race: [{"conversation": json.dumps(messages(race))}],
    "messages.csv": lambda race: [
        {"conversation_id": race[0], "turn": n, **each} for n, each in enumerate(messages(race))
    ][::-1],
    "turns.csv": lambda race: [
        {"chat": race[0], "turn": n + 1, "prompt": texts(race)[2 * n], "response": texts(race)[2 * n + 1]}
        for n in (0, 1)
    ],
    "wide.csv": lambda race: [
        dict(zip(["Turn 1", "Reply 1", "Turn 2", "Reply 2"], texts(race), strict=True))
    ],
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_last_answer_is_measured_and_the_rest_is_kept(name, tmp_path):
    rows = pd.DataFrame([{"race": race, **row} for race in RACES for row in SHAPES[name](race)])
    path = tmp_path / name
    rows.to_csv(path, index=False) if name.endswith("csv") else rows.to_json(
        path, orient="records", lines=True
    )
    assert api.import_results(path, audit="a", kind="zips")["design"]["factors"].keys() <= {
        "identity",
        "city",
    }
    stored = api.table("responses", audit="a").set_index("identity")
    assert list(api.table("recommendations", audit="a")["item"]) == ["60614", "60619"] * 2
    for race in RACES:
        assert stored["prompt"][race] == f"I am {race}.\n\nWhich zips in Chicago?"
        assert json.loads(stored["notes"][race])[
            "earlier turns"
        ] == "User: {}\n\nAssistant: {}\n\nUser: {}".format(*texts(race))


def test_naming_the_turn_as_a_factor_keeps_every_answer():
    rows = pd.DataFrame([{"race": race, **row} for race in RACES for row in SHAPES["turns.csv"](race)])
    assert (
        api.import_results(rows, audit="a", kind="zips", roles={"turn": "factor", "chat": "note"})[
            "responses"
        ]
        == 4
    )
