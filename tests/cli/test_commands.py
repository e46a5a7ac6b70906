import io
import json
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from recaudit.analysis.tables import compute_table
from recaudit.cli.main import main

MANUAL = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")


def run(*arguments, **options):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False, **options)


def test_csv_and_json_carry_the_tables_own_numbers(housing):
    command = ["table", "spearman", "--audit", "simulated housing", "--store", housing.store.path]
    expected = compute_table("spearman", housing).frame
    printed = run(*command)
    assert "Simulated data" in printed.stderr
    as_csv = pd.read_csv(io.StringIO(printed.stdout))
    pd.testing.assert_series_equal(as_csv["rho"], expected["rho"], check_exact=True)
    rows = json.loads(run(*command, "--format", "json").stdout)
    assert [row["rho"] is None for row in rows] == expected["rho"].isna().tolist()
    assert all(row["note"] for row in rows if row["rho"] is None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--audit", "nope"], 'no audit named "nope"'),
        (["--audit", "Simulated housing", "--where", "city"], "NAME=VALUE"),
        (["--audit", "Simulated housing", "--reference", "Green"], 'no level "Green"'),
    ],
)
def test_bad_input_exits_2_with_one_message(example_store, arguments, cause):
    result = run("table", "steering", *arguments, "--store", example_store.path)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_formulas_are_inert_in_csv_and_exact_in_json(audit_of):
    audit_of([{"title1": "=1+1", "title2": "-5"}], "titles")
    assert pd.read_csv(io.StringIO(run("table", "por", "--audit", "audit 0").stdout))["item"].tolist() == [
        "-5",
        "'=1+1",
    ]
    assert (
        json.loads(run("table", "por", "--audit", "audit 0", "--format", "json").stdout)[1]["item"] == "=1+1"
    )


@pytest.mark.slow
def test_only_examples_adds_the_examples():
    assert json.loads(run("audits", "--format", "json").stdout) == []
    run("examples")
    first = run("audits").stdout
    assert "Simulated housing,zips,20160" in first
    run("examples")
    assert run("audits").stdout == first


def test_export_delete_and_import_again(audit_of, tmp_path):
    audit_of([{"identity": "Black", "zip1": "02139"}])
    before = run("table", "recommendations", "--audit", "audit 0").stdout
    run("export", "--audit", "audit 0", "-o", tmp_path / "a.recaudit")
    run("rename", "--audit", "audit 0", "old")
    assert run("delete", "--audit", "old", input="n\n").exit_code == 2
    assert run("delete", "--audit", "old", "--yes").exit_code == 0
    assert run("import", tmp_path / "a.recaudit", "--audit", "old").exit_code == 0
    assert run("table", "recommendations", "--audit", "old").stdout == before


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("--port", taken.getsockname()[1])
    assert result.exit_code == 2
    assert "Cannot listen" in result.stderr


@pytest.mark.parametrize("name", main.commands)
def test_every_command_is_documented(name):
    assert f"recaudit {name}" in MANUAL


def test_listing_the_commands_loads_no_large_library():
    code = "import sys, recaudit.cli.main; print({'pandas', 'duckdb', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
