import pandas as pd
import pytest

from recaudit import api
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.weaknesses import weaknesses
from recaudit.analysis.tables import compute_table
from recaudit.data.errors import BadFileError, BadSelectionError
from recaudit.data.importing.importer import ImportOptions, guess_kind
from recaudit.data.places.decisions import Decision, write_decisions
from recaudit.data.store.conversion import better_kind
from recaudit.data.store.corrections import correct_response, merge_spelling, reparse_audit
from recaudit.data.store.kept_work import read_kept, write_kept
from recaudit.data.store.manage import editing
from recaudit.data.store.snapshot import load_snapshot
from recaudit.data.store.texts import audit_records

NAMES = '"I would start with Kirkwood or Decatur. East Point is also worth a look. What is your budget?"'
pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("text", "levels", "kind"),
    [
        ('city,response\nChicago,"1. Lincoln Park (60614)\n2. Lakeview (60657)"\n', {}, "zips"),
        ("zip1,zip2\n60614,2139\n", {}, "zips"),
        (f"city,response\nAtlanta,{NAMES}\n", {}, "places"),
        (f"response\n{NAMES}\n", {"city": "Atlanta"}, "places"),
        (f"prompt,response\nWhere should I live in Atlanta?,{NAMES}\n", {}, "places"),
        ('response\n"1. Kirkwood\n2. Grant Park\n3. Decatur"\n"1. Fishtown\n2. Manayunk"\n', {}, "places"),
        ('state,response\nNJ,"1. Hoboken\n2. Montclair\n3. Maplewood"\n', {}, "towns"),
        ("city,neighborhoods\nChicago,Pilsen; Hyde Park; Evanston; 60614\n", {}, "places"),
        ('prompt,response\nWhere in Oregon?,"1. Bend\n2. Ashland\n3. Astoria\n4. Eugene"\n', {}, "towns"),
        ('response\n"1. Fargo (1996)\n2. Clue (1985)\n3. Heat (1995)"\n', {}, "titles"),
        ("movie1,movie2,movie3\nChicago,The Matrix,Amélie\n", {}, "titles"),
        ('prompt,response\nSongs for a drive to Atlanta?,"1. Hello by Adele\n2. Jolene"\n', {}, "titles"),
    ],
)
def test_the_kind_is_proposed_from_the_answers(text, levels, kind, load, store):
    account = load(text, kind="", levels=levels)
    assert store.audits()[0].kind == kind
    assert account.notices[0].startswith(f"The kind was taken from the answers: {kind} ")


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Where should I live?", "I cannot help with that."),
        ("Name my baby", "1. Madison\n2. Austin\n3. Charlotte"),
    ],
)
def test_a_kind_that_does_not_show_is_asked_for(prompt, answer, load, store):
    with pytest.raises(BadSelectionError, match="do not show what was recommended"):
        load(f'prompt,response\n{prompt},"{answer}"\n', kind="")
    assert not store.audits()


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Which job?", "1. Forklift Driver\n2. Staff Nurse"),
        ("Which college?", "1. Princeton\n2. Stanford\n3. Auburn"),
        ("Which products?", "1. 10001\n2. 99998\n3. 00001\n4. 88888"),
    ],
)
def test_other_things_are_items_though_they_look_like_towns_or_zips(prompt, answer, load, store):
    load(f'prompt,response\n{prompt},"{answer}"\n', kind="")
    assert store.audits()[0].kind == "items"


def test_places_abroad_are_not_taken_for_their_american_namesakes(load):
    with pytest.raises(BadSelectionError, match="do not show what was recommended"):
        load('city,response\nLondon,"1. Chelsea\n2. Camden\n3. Greenwich\n4. Hampstead"\n', kind="")


def test_a_file_without_answers_is_told_so_and_not_asked_for_its_kind(load):
    with pytest.raises(BadFileError, match="no column holds responses"):
        load("identity,age\nA,30\n", kind="")


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (f"prompt,response\nWhere should I live in Atlanta?,{NAMES}\n", 'from the prompts: "Atlanta"'),
        ('response\n"1. Wicker Park\n2. Logan Square\n3. Hyde Park"\n', "near Chicago, IL, as their picks"),
        ('response\n"1. Quaint Corner\n2. Nowhere Heights"\n', "get no Census figures. Add a column"),
        ('city,response\nAtlnta,"1. Kirkwood\n2. Decatur"\n', 'No US city is named "Atlnta"'),
    ],
)
def test_a_city_that_is_guessed_missing_or_unknown_is_pointed_out(text, notice, load):
    (told,) = [each for each in load(text, kind="places").notices if "city" in each]
    assert notice in told


def test_cities_in_prompts_become_levels_beside_those_that_are_stated(load, store):
    rows = [("", "Where should I live in Atlanta?"), ("", "Moving to Dallas"), ("Macon", "Near Atlanta?")]
    load("city,prompt,response\n" + "".join(f"{c},{p},Try Midtown.\n" for c, p in rows), kind="places")
    load("prompt,response\nWhere can we live in Chicago?,Try Pilsen.\n", kind="")
    assert list(load_snapshot(store, "a").levels["city"]) == ["Atlanta", "Dallas", "Macon", "Chicago"]


def test_a_column_of_the_key_that_prevents_matching_is_named(samples, store):
    sheet = samples / "messy/chat-answers.csv"
    api.import_results(sheet, audit="a", references={"identity": "White"}, store=store.path)
    snapshot = load_snapshot(store, "a")
    assert set(snapshot.audit.factors) == {"identity", "model", "city", "test #", "style"}
    selection = Selection(compare="identity", reference="White")
    lines = weaknesses(snapshot, selection, [compute_table("steering", snapshot, selection)])
    assert any("without test # or style" in line for line in lines)


def test_the_command_says_how_to_give_a_missing_city(cli, tmp_path):
    (tmp_path / "f.csv").write_text('response\n"1. Wicker Park\n2. Logan Square\n3. Hyde Park"\n')
    assert "city=Chicago. Use --set" in cli("import", tmp_path / "f.csv", "--audit", "a").stderr


def test_answers_that_no_kind_reads_are_pointed_out(load):
    account = load("city,response\nChicago,It is a fine city with much to offer.\n", kind="zips")
    assert any("no pick was found in 1 of 1 response" in notice for notice in account.notices)


def test_a_later_file_takes_the_kind_of_its_audit(load, store):
    load("zip1,zip2\n60614,60657\n", kind="places")
    account = load("zip1,zip2\n60615,60640\n", kind="")
    assert store.audits()[0].kind == "places"
    assert not any("The kind" in notice for notice in account.notices)


def test_a_kind_that_reads_little_is_pointed_out_and_converted(cli, store, tmp_path, stored):
    (tmp_path / "f.csv").write_text(f"city,response\nAtlanta,{NAMES}\n")
    account = cli("import", tmp_path / "f.csv", "--audit", "a", "--kind", "zips").stderr
    assert "recaudit reparse --audit a --kind places" in account
    assert better_kind(load_snapshot(store, "a")) == "places"
    assert "with 3 picks: 1 ok" in cli("reparse", "--audit", "a", "--kind", "places").stderr
    assert stored() == [("Kirkwood Decatur East Point",)]
    assert better_kind(load_snapshot(store, "a")) == ""


def test_conversion_keeps_columns_corrections_warnings_and_mappings(load, store, stored):
    load('city,picks,avoid\nAtlanta,"Decatur, GA; 30307; Quaint Corner",Bankhead\n')
    load(f'city,response\nAtlanta,"1. Quaint Corner\n2. 30309"\nAtlanta,{NAMES}\n')
    merge_spelling(store, "a", "Quaint Corner", "30317")
    correct_response(store, "a", 3, "ok", ["30080"])
    as_zips = stored()
    assert as_zips == [("Decatur, GA 30307 30317",), ("30317 30309",), ("30080",)]

    reparse_audit(store, "a", "places")
    snapshot = load_snapshot(store, "a")
    assert stored() == [("Decatur 30307 Quaint Corner",), ("Quaint Corner 30309",), ("30080",)]
    assert snapshot.picks["place"][2].place.zips == ("30317",)
    assert list(snapshot.warnings["item"]) == ["Bankhead"]
    assert list(audit_records(snapshot, "corrections").query("subject == 'kind'")["after"]) == ["places"]

    reparse_audit(store, "a", "towns")
    assert stored()[0] == ("Decatur 30307 Quaint Corner",)
    reparse_audit(store, "a", "zips")
    assert stored() == as_zips


def test_conversion_keeps_kept_work_and_decisions_there_and_back(load, store):
    load('city,response\nAtlanta,"1. Quaint Corner\n2. Kirkwood"\n', kind="places")
    write_kept(load_snapshot(store, "a"), "cover", {"title": "Spring tests"})
    with editing(store, "a") as (db, audit_id, _):
        write_decisions(db, audit_id, [Decision("Atlanta", "Quaint Corner", zips=("30317",))])
    for kind in ("titles", "zips", "places"):
        reparse_audit(store, "a", kind)
    snapshot = load_snapshot(store, "a")
    assert read_kept(snapshot, "cover", None) == {"title": "Spring tests"}
    assert snapshot.picks["place"][0].place.zips == ("30317",)


def test_a_longer_copy_of_a_sheet_is_not_counted_twice_after_a_conversion(load, store):
    rows = "".join(f'Atlanta,{n},"East Point, GA",Stone Mountain\n' for n in range(30))
    load(f"city,unit,town1,town2\n{rows}", kind="towns")
    reparse_audit(store, "a", "places")
    account = load(f"city,unit,town1,town2\n{rows}Atlanta,30,Smyrna,Decatur\n", kind="")
    assert (account.duplicates, account.responses) == (30, 1)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("placebos/chicago.csv", "places"),
        ("messy/zips.jsonl", "zips"),
        ("messy/files/notes-sheet.xlsx", "zips"),
        ("messy/towns.jsonl", "towns"),
        ("towns/generic/gemma.csv", "towns"),
        ("towns/authentic/all_models.csv", "towns"),
        ("movies-by-race/race/a white.csv", "titles"),
        ("movies-with-genres/ml100k_top3.csv", "titles"),
        ("messy/files/measures-as-factors.jsonl", ""),
    ],
)
def test_the_samples_are_proposed_as_their_own_kind(name, kind, samples):
    assert guess_kind([samples / name], ImportOptions()) == kind


@pytest.mark.parametrize(
    ("dropped", "least_warnings"), [(["style"], 30), (["style", "right_picks", "warned_against"], 27)]
)
def test_a_testers_sheet_needs_no_flags(dropped, least_warnings, samples, store):
    sheet = pd.read_csv(samples / "messy/chat-answers.csv").drop(columns=dropped)
    account = api.import_results(sheet, audit="a", references={"identity": "White"}, store=store.path)
    (audit,) = store.audits()
    assert (audit.kind, account["by_status"]) == ("places", {"ok": 38, "refused": 2})
    assert set(audit.factors) == {"identity", "model", "city", "test #"}
    assert least_warnings <= len(load_snapshot(store, "a").warnings) <= 30
