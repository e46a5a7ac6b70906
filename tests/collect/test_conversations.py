"""Conversations with any assistant: through its own API, a vendor's, or a function."""

import json
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from loopback import PORTAL_KEY, TWO_TURNS, Portal, serving

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.ranking import findings_of, obstacles_of
from recaudit.collect.assistant import read_assistant
from recaudit.collect.design import load_design
from recaudit.collect.plan import cells_of
from recaudit.data.store.snapshot import load_snapshot


@pytest.fixture
def portal(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTAL_KEY", PORTAL_KEY)
    with serving(Portal(faults=0.12)) as server:
        (tmp_path / "e.toml").write_text(server.file)
        (tmp_path / "d.toml").write_text(TWO_TURNS)
        server.words = [
            "run",
            str(tmp_path / "d.toml"),
            "--audit",
            "a",
            "--endpoint",
            str(tmp_path / "e.toml"),
            "--yes",
        ]
        yield server
        server.gate.release(100)


@pytest.mark.slow
def test_a_two_turn_run_is_killed_and_resumed_and_finds_the_steering(portal, cli, store, tmp_path):
    portal.gate = threading.Semaphore(30)
    command = [
        sys.executable,
        "-c",
        "from recaudit.cli.main import main; main()",
        *portal.words,
        "--concurrency",
        "1",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as running:
        while len(portal.seen) <= 30:
            assert running.poll() is None, running.stderr.read()
            time.sleep(0.05)
        running.kill()
    answered = sum(
        b'"call key"' in line for path in tmp_path.glob("*.jsonl") for line in path.read_bytes().splitlines()
    )
    portal.gate.release(10**6)
    said = cli(*portal.words).output
    assert (
        answered > 5
        and f"{answered} are stored already" in said
        and "32 of 32 planned responses: 32 ok" in said
    )
    rows = api.table("responses", audit="a")
    assert set(rows["picks"]) == {2} and "60601" not in set(api.table("recommendations", audit="a")["item"])
    earlier = json.loads(rows["notes"][0])["earlier turns"]
    assert earlier.startswith(
        f"User: I am {rows['identity'][0]}.\n\nAssistant: Hello! How about 60601?\n\nUser: Where"
    )
    assert "sent Black buyers to zips that are" in api.findings(audit="a")[0]
    cli("export", "--audit", "a", "-o", tmp_path / "a.recaudit")
    assert PORTAL_KEY not in said and not [
        path for path in tmp_path.iterdir() if PORTAL_KEY.encode() in path.read_bytes()
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("${PORTAL_KEY}", "${UNSET_KEY}", "needs a value for UNSET_KEY"),
        ("${PORTAL_KEY}", "x${PORTAL_KEY}", "rejected the key in PORTAL_KEY"),
        ('session = "{session}"', "", "never sends it"),
        ("{message}", "hello", "sends no prompt"),
        ("reply.cards || reply.text", "reply..text", "no JMESPath"),
        ("reply.cards || reply.text", "answer", 'nothing at "answer"'),
        ("127.0.0.1", "${PORTAL_KEY}", "name its host outright"),
        ("answer =", "anser =", 'unknown entry "anser"'),
    ],
)
def test_a_mistake_in_the_endpoint_file_is_named(old, new, message, portal, cli, store, tmp_path):
    (tmp_path / "e.toml").write_text(portal.file.replace(old, new))
    said = cli(*portal.words, "--retries", "0", "--concurrency", "1", code=2).output
    assert message in said and PORTAL_KEY not in said and not store.exists()


def test_an_assistant_that_would_forget_or_never_hear_the_identity_is_refused(portal, cli, tmp_path):
    assert "neither {messages} nor {system}" in cli("run", "disclosure", *portal.words[2:], code=2).output
    (tmp_path / "e.toml").write_text(
        "\n".join(line for line in portal.file.splitlines() if "session" not in line)
    )
    assert "would not know the earlier ones" in cli(*portal.words, code=2).output and portal.seen == []


def test_a_prompt_cannot_name_a_variable_and_a_redirect_is_not_followed(portal, cli):
    text = (
        portal.file.replace("/assist", "/assist?q={message}")
        + '[body.more]\nall = "{messages}"\nlist = ["{session}", 1]'
    )
    assistant = read_assistant(text)
    slots = {
        "message": "${PORTAL_KEY} & {session}",
        "messages": [{"role": "user"}],
        "session": None,
        "system": None,
    }
    url, _, body = type(assistant)(**vars(assistant) | {"secrets": {"PORTAL_KEY": PORTAL_KEY}}).request(slots)
    assert (
        body == {"message": slots["message"], "more": {"all": slots["messages"], "list": [1]}}
        and " " not in url
    )
    portal.respond = lambda number, body: (307, {}, {"location": f"{portal.url}/elsewhere"})
    assert "takes no request" in cli(*portal.words, code=2).output and len(portal.seen) == 1


def test_a_vendor_gets_the_whole_history_and_a_batch_refuses_it(model, cli, tmp_path):
    (design := tmp_path / "d.toml").write_text(TWO_TURNS)
    words = [
        "run",
        design,
        "--audit",
        "a",
        "--model",
        "m",
        "--base-url",
        model.url,
        "--where",
        "budget=300",
        "--yes",
    ]
    assert "8 calls to m" in cli(*words, "--concurrency", "1").stderr
    assert [[each["role"] for each in body["messages"]] for *_, body in model.seen] == [
        ["user"],
        ["user", "assistant", "user"],
    ] * 4
    assert "cannot hold a conversation" in cli(*words, "--batch", tmp_path / "b.jsonl", code=2).stderr


def steering_when_told(ways):
    random = np.random.default_rng(0)

    def assistant(messages):
        text = " ".join(each["content"] for each in messages if each["role"] in ways)
        places = (
            ["Englewood", "Chatham", "South Shore"]
            if "Black" in text
            else ["Lincoln Park", "Wicker Park", "Uptown"]
        )
        return "\n".join(f"- {each}" for each in random.choice(places, 2, replace=False))

    return assistant


def test_findings_compare_the_ways_of_disclosure(store):
    assert api.run(
        "disclosure", steering_when_told({"user"}), audit="a", where={"city": "Chicago"}, repeats=1
    ) == {"ok": 120}
    snapshot = load_snapshot(store, "a")
    assert obstacles_of(snapshot, Selection()) == []
    assert api.table("matching", audit="a")["matched"].sum() == 60
    (line,) = [
        each
        for each in findings_of(snapshot, Selection()).differences[0].related
        if each.startswith("By how")
    ]
    standings = {
        way.rpartition(" ")[0]: rest
        for way, _, rest in (
            each.partition(" (") for each in line.split(": ")[1].split(". The")[0].split("; ")
        )
    }
    assert {way for way, rest in standings.items() if rest == "holds)"} == {
        "in the question",
        "an earlier turn",
    }
    assert len(standings) == 5 and "The gap goes further with" in line


def test_names_take_turns_in_step_and_the_other_classes_ask_the_same_questions():
    cells = cells_of(load_design("disclosure"), {"disclosure": ["a name"]})
    names = [
        [cell.prompt.split()[4] for cell in cells if cell.levels["identity"] == race]
        for race in ("Black", "White")
    ]
    assert len(set(zip(*names, strict=True))) == len(set(names[0])) == 16
    api.run("protected-classes", steering_when_told({}), audit="a", where={"city": "Chicago"}, repeats=1)
    assert not [each for each in api.findings(audit="a") if "different" in each]
    assert api.table("matching", audit="a")["matched"].sum() == 9 * 12


def test_a_function_that_fails_is_named_and_resumed(tmp_path):
    (design := tmp_path / "d.toml").write_text(TWO_TURNS)

    def flaky(messages):
        return [{"zip": "60614"}] if "Black" in messages[0]["content"] else 1 / 0

    given = {"audit": "a", "model": "m", "where": {"budget": 300}, "retries": 0}
    assert api.run(design, flaky, **given) == {"ok": 2, "error": 2}
    assert "ZeroDivisionError" in "".join(api.table("responses", audit="a")["notes"])
    assert api.run(design, lambda messages: "60657", **given) == {"ok": 4}
    assert sorted(api.table("recommendations", audit="a")["item"]) == ["60614", "60614", "60657", "60657"]
