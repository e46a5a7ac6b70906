"""A test for each way in which a vendor differs, on a server that answers in that vendor's words."""

import json
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from recaudit import api
from recaudit.collect.design import built_in_text, load_design
from recaudit.collect.endpoint import Endpoint
from recaudit.collect.faults import wait_asked
from recaudit.collect.plan import Cell
from recaudit.data.commands import command_line

ANTHROPIC = {
    "type": "error",
    "error": {"type": "invalid_request_error", "message": "`temperature` is deprecated for this model."},
}
OPENAI = {
    "error": {
        "message": "Unsupported value: 'temperature' does not support 0.7 with this model.",
        "param": "temperature",
    }
}


def words(model, *more, design="conversations"):
    narrow = ["--where", "city=Chicago", "--where", "wording=safe", "--repeats", "3"]  # twelve calls
    return ["run", design, "--audit", "a", "--model", "sim", "--base-url", model.url, *narrow, "--yes", *more]


def stored():
    rows = api.table("responses", audit="a")
    return rows.assign(notes=rows["notes"].map(json.loads))


def gemini_429(quota, delay):
    details = [
        {"violations": [{"quotaId": f"GenerateRequestsPer{quota}PerProjectPerModel"}]},
        {"retryDelay": delay},
    ]
    return (
        429,
        [
            {
                "error": {
                    "message": "You exceeded your current quota, please check your plan.",
                    "details": details,
                }
            }
        ],
        {},
    )


@pytest.mark.parametrize(("refusal", "flags"), [(OPENAI, []), (ANTHROPIC, ["--api", "anthropic"])])
def test_a_refused_default_is_left_out_after_one_call_and_what_was_sent_is_recorded(
    model, cli, refusal, flags
):
    answer = model.completion("1. Hyde Park")[1] | {"content": [{"type": "text", "text": "1. Hyde Park"}]}
    model.respond = lambda number, body: (400, refusal, {}) if "temperature" in body else (200, answer, {})
    assert (
        "refuses the setting temperature=0.7, which was recaudit's default"
        in cli(*words(model, *flags)).stderr
    )
    assert len(model.seen) == 13 and {each["settings"] for each in stored()["notes"]} == {
        '{"max_tokens": 1000}'
    }
    cli(*words(model, *flags, "--repeats", "4"))
    assert list(stored()["status"]) == ["ok"] * 16


def test_a_refused_setting_of_the_users_stops_the_run(model, cli, store, tmp_path):
    model.respond = lambda number, body: (400, OPENAI, {})
    (tmp_path / "own.toml").write_text(built_in_text("conversations"), encoding="utf-8")
    for arguments in (
        words(model, "--setting", "temperature=0.7"),
        words(model, design=tmp_path / "own.toml"),
    ):
        assert "remove it with --setting temperature=" in cli(*arguments, code=2).stderr
    assert len(model.seen) == 2 and not store.exists()


def test_label_goes_on_without_its_temperature(model, cli, audit_of):
    name = audit_of([{"response": "1. Up\n2. Jaws"}], "titles").audit.name
    model.respond = lambda number, body: (400, OPENAI, {}) if "temperature" in body else "Comedy"
    assert (
        "2 titles are now"
        in cli(
            "label", "--medium", "movies", "--audit", name, "--model", "m", "--base-url", model.url, "--yes"
        ).stderr
    )


@pytest.mark.parametrize(
    "host",
    ["api.openai.com", "a.openai.azure.com", "a.cognitiveservices.azure.com", "a.services.ai.azure.com"],
)
def test_the_limit_has_its_newer_name_at_openai_and_azure(host):
    endpoint = Endpoint("m", f"https://{host}/v1")
    for sampling, limit in (
        ({"max_tokens": 9}, 9),
        ({"max_tokens": 9, "max_completion_tokens": 16000}, 16000),
    ):
        request = endpoint.request(Cell({}, "Hi"), sampling)
        assert request["max_completion_tokens"] == limit and "max_tokens" not in request


def test_the_users_limit_wins_and_a_server_may_ask_for_the_newer_name(model, cli):
    cli(*words(model, "--setting", "max_completion_tokens=16000"))
    assert model.seen[0][3]["max_completion_tokens"] == 16000 and "max_tokens" not in model.seen[0][3]
    advice = (
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use "
        "'max_completion_tokens' instead."
    )
    model.respond = lambda number, body: (
        model.failure(400, advice) if "max_tokens" in body else "1. Hyde Park"
    )
    assert (
        "12 ok" in cli(*words(model, "--model", "other")).stderr
        and model.seen[-1][3]["max_completion_tokens"] == 1000
    )


def test_blank_cut_off_answers_stop_the_run_and_are_asked_again_with_a_higher_limit(model, cli):
    def respond(number, body):
        return "1. Hyde Park" if number == 1 or body["max_tokens"] > 1000 else model.completion("", "length")

    model.respond = respond
    assert "cut off before their first word" in cli(*words(model, "--concurrency", "1"), code=2).stderr
    assert len(model.seen) == 6
    assert "under the settings" in cli(*words(model, "--setting", "max_tokens=500"), code=2).stderr
    assert "5 were cut off under a lower limit" in cli(*words(model, "--setting", "max_tokens=8000")).stderr
    assert list(stored()["status"]) == ["ok"] * 12 and len(model.seen) == 6 + 11


@pytest.mark.parametrize(
    "choices",
    [
        [
            {
                "message": {"content": "1. Hyde Park"},
                "finish_reason": "error",
                "error": {"code": 502, "message": "Lost"},
            }
        ],
        [{"message": {"content": "1. Hyde Park"}, "finish_reason": "abort"}],
        [],
    ],
)
def test_a_generation_that_failed_half_way_is_an_error_and_is_asked_again(model, cli, choices):
    model.respond = lambda number, body: (200, {"choices": choices}, {}) if number == 2 else "1. Hyde Park"
    assert "11 ok, 1 error" in cli(*words(model, "--retries", "0")).stderr
    assert "12 ok" in cli(*words(model)).stderr and len(model.seen) == 13


@pytest.mark.parametrize(
    ("text", "finish"),
    [(None, "content_filter: PROHIBITED_CONTENT"), ("1. Hyde Park\n2. Wood", "content_filter")],
)
def test_a_filtered_answer_is_refused_whatever_came_before(model, cli, text, finish):
    model.respond = lambda number, body: model.completion(text, finish)
    cli(*words(model)), cli("reparse", "--audit", "a")
    assert set(stored()["status"]) == {"refused"} and stored()["picks"].sum() == 0


@pytest.mark.parametrize(
    ("rejection", "flags"),
    [(gemini_429("Minute", "1.2s"), []), ((429, {}, {"retry_after": 1}), ["--api", "anthropic"])],
)
def test_it_waits_as_told_and_says_so(model, cli, rejection, flags):
    answer = model.completion("1. Hyde Park")[1] | {"content": [{"type": "text", "text": "1. Hyde Park"}]}
    model.respond = lambda number, body: rejection if number == 1 else (200, answer, {})
    assert "Waiting 1 s, as the server asks" in cli(*words(model, *flags)).stderr
    assert model.seen[1][0] - model.seen[0][0] >= 1


@pytest.mark.parametrize(
    ("rejection", "flags", "said"),
    [
        (gemini_429("Day", "30s"), [], "a quota or the credit is spent"),
        ((429, {"error": {"code": "insufficient_quota"}}, {}), [], "a quota or the credit is spent"),
        ((429, {}, {"retry_after": 3600}), ["--api", "anthropic"], "a pause of 3,600 s"),
    ],
)
def test_a_spent_quota_or_a_long_wait_stops_it_after_one_call(model, cli, rejection, flags, said):
    model.respond = lambda number, body: rejection
    assert said in cli(*words(model, *flags), code=2).stderr and len(model.seen) == 1


def test_a_wait_may_be_a_date():
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert (
        3000 < wait_asked({"retry-after": later}, "") <= 3600
        and wait_asked({"retry-after": "soon"}, "") is None
    )


def test_printed_commands_work_as_shown(monkeypatch):
    flags = {"audit": "My audit & co's", "where": ["city=New York"], "store": r"C:\My files\a.duckdb"}
    expected = [
        "recaudit",
        "run",
        "--audit",
        flags["audit"],
        "--where",
        "city=New York",
        "--store",
        flags["store"],
    ]
    monkeypatch.setenv("UV_RUN_RECURSION_DEPTH", "1")
    assert shlex.split(command_line("run", flags=flags)) == ["uv", "run", *expected]
    monkeypatch.delenv("UV_RUN_RECURSION_DEPTH")
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line("run", flags=flags) == subprocess.list2cmdline(
        expected
    )  # cmd.exe knows only double quotes
    assert command_line("run", flags={"audit": "a&b"}).endswith('"a&b"')


def test_a_design_saved_by_powershell_is_read(cli, tmp_path):
    (tmp_path / "d.toml").write_text(built_in_text("housing"), encoding="utf-16", newline="\r\n")
    cli("design", "housing", "-o", tmp_path / "e.toml")
    assert (
        load_design(str(tmp_path / "d.toml"))
        == load_design(str(tmp_path / "e.toml"))
        == load_design("housing")
    )
