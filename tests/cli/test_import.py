import pytest
from click.testing import CliRunner

from recaudit.cli.importing import import_command
from recaudit.data.errors import BadSelectionError


@pytest.fixture
def run(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("who,a,b,junk,comment\nx,60614,60657,1,hm\ny,10001,,2,\nbroken\n")
    (tmp_path / "b.csv").write_text("who,a,b,junk\nz,60615,60657,1\n")
    arguments = ["--audit", "Mine", "--store", str(store.path)]
    return lambda line: CliRunner().invoke(import_command, [*line.split(), *arguments])


FLAGS = (
    "a.csv --kind zips --column identity=who --column item=a --column item=b --ignore junk --skip-bad-rows"
)


def test_flags_reach_the_audit_and_the_account_goes_to_standard_error(store, run):
    result = run(f"{FLAGS} --set model=m --reference identity=X")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "a.csv, line 4" in result.stderr
    assert (
        'Read 3 rows. Skipped 1 unreadable row. Stored 2 responses with 3 picks in "Mine": 2 ok.'
        in result.stderr
    )
    (audit,) = store.audits()
    assert (audit.factors, audit.references) == (["identity", "model"], {"identity": "x"})


def test_a_dry_run_saves_a_mapping_for_the_next_file(store, run):
    assert "Would store 2 responses" in run(f"{FLAGS} --dry-run --save-mapping map.json").stderr
    assert not store.exists()
    assert "Stored 1 response with 2 picks" in run("b.csv --mapping map.json").stderr
    assert store.audits()[0].factors == ["identity"]


def test_flags_that_contradict_each_other_are_bad_input(run):
    assert isinstance(run(f"{FLAGS} --set model=m --set Model=n").exception, BadSelectionError)
