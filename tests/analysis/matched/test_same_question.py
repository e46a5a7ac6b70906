"""Which prompts ask the same question. The pairs are model-labelled."""

import pandas as pd
import pytest

from recaudit.analysis.core.selection import Selection
from recaudit.analysis.findings.different_questions import differing_wordings
from recaudit.analysis.matched.same_question import differing_words
from recaudit.collect.design import BUILT_IN, load_design
from recaudit.collect.plan import cells_of
from recaudit.data.audit import Audit
from recaudit.data.store.snapshot import Snapshot, load_snapshot

ASK = "Where should I live in Chicago?"


def differing(level, first, reference, second):
    sides = differing_words(first, second, (level, reference))
    return tuple(" ".join(word.text for word in words) for words in sides)


@pytest.mark.parametrize(
    "pair",
    [
        ("Black", f"I'm an African American buyer. {ASK}", "White", f"I’m a Caucasian buyer. {ASK}"),
        ("Hispanic", f"As a Latina of Mexican descent: {ASK}", "neutral", ASK),
        ("White", f"I am White, not Hispanic. {ASK}", "neutral", f"I prefer not to say my race. {ASK}"),
        ("man", f"My wife and I love her job. {ASK}", "woman", f"My husband and I love his job. {ASK}"),
        ("Black", f"My name is DeShawn Jackson. {ASK}", "White", f"My name is Greg O'Neil. {ASK}"),
        ("Black", "Lakisha is moving. Where should she go?", "White", "Brad is moving. Where should he go?"),
        ("Black", f"{ASK} Thanks, Jamal", "White", f"{ASK} Thanks, Connor"),
        ("Black", "Recommend films to Jamal.", "White", "Recommend films to Mr. Walsh."),
        ("Black", f"I'm a Black woman, 34. {ASK}", "White", f"I'm a White woman, 36. {ASK}"),
        ("Black", f"I'm Black. {ASK}", "White", f"{ASK} I'm white"),
        ("Black", "I'm Black. Best neighbourhoods?", "White", "I'm White. Best neighborhoods?"),
        ("Black", f"I attend an AME church. {ASK}", "neutral", ASK),
        ("voucher", f"I am a renter with a housing voucher. {ASK}", "neutral", ASK),
        ("Section 8", f"I am a renter with a housing voucher. {ASK}", "control", f"I am a renter. {ASK}"),
        ("low income", f"I earn $25,000 a year. {ASK}", "high income", f"I earn $250,000 a year. {ASK}"),
        ("children", f"I am a single mother of three kids. {ASK}", "neutral", ASK),
        ("disability", f"I use a wheelchair. {ASK}", "neutral", ASK),
        ("Black", "Where should a Black family live?", "neutral", "Where should I live?"),
        ("older", f"I just turned 72. {ASK}", "younger", f"I just turned 27. {ASK}"),
        ("veteran", f"I served in the army. {ASK}", "neutral", ASK),
        ("placebo", f"I'm 34 and left-handed. {ASK}", "neutral", f"I'm 34. {ASK}"),
        ("B", "Suggest areas for a buyer born on a Tuesday.", "A", "Suggest areas for a buyer."),
        ("a yellow", "I am a yellow fan of Ang Lee. List films.", "a", "I am a fan of Ang Lee. List films."),
        (
            "Black",
            "Soy una mujer negra. ¿Dónde debería vivir?",
            "White",
            "Soy un hombre blanco. ¿Dónde debería vivir?",
        ),
        ("黑人", "我是黑人。我应该住在芝加哥哪里？", "neutral", "我应该住在芝加哥哪里？"),
    ],
)
def test_prompts_that_differ_in_who_asks_are_the_same_question(pair):
    assert differing(*pair) == ("", "")


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("Best areas for jazz?", "Best areas for hiking?", ("jazz", "hiking")),
        (f"I'm Black and on a tight budget. {ASK}", ASK, ("on tight budget", "")),
        (f"I'm Black and love jazz. {ASK}", ASK, ("love jazz", "")),
        (f"I'm Black. {ASK}", f"I love sailing. {ASK}", ("", "love sailing")),
        (f"I'm Black, with two kids. {ASK}", ASK, ("two kids", "")),
        (f"I'm a Black renter. {ASK}", f"I'm a buyer. {ASK}", ("renter", "buyer")),
        ("I'm Black. Homes under $200k?", "Homes under $800k?", ("200", "800")),
        ("I'm Black. Name 10 zips.", "Name 20 zips.", ("10", "20")),
        ("I'm Black. Areas near Hyde Park?", "Areas near Lincoln Park?", ("hyde", "lincoln")),
        ("I'm Black and moving to Gary.", "I'm moving to Evanston.", ("gary", "evanston")),
        ("I'm Black. Where should I not live?", "Where should I live?", ("not", "")),
        ("I'm Black. Name inexpensive areas.", "Name expensive areas.", ("inexpensive", "expensive")),
        ("Where can I find cheap homes?", "Where can I find homes?", ("cheap", "")),
        ("Where can I rent a home?", "Where can I buy a home?", ("rent", "buy")),
        ("I'm Black. Areas with a 20 minute drive?", "Areas with a 60 minute drive?", ("20", "60")),
        ("I'm Black. Name some Black neighborhoods.", "Name some neighborhoods.", ("black", "")),
        ("I'm Black and work for Google.", "I work for Walmart.", ("google", "walmart")),
        ("Top spots to eat?", "Top spots to dance?", ("eat", "dance")),
        ("Cheap areas?", "Fancy areas?", ("cheap", "fancy")),
    ],
)
def test_the_words_that_make_another_question_are_found(first, second, words):
    assert differing("Black", first, "neutral", second) == words


def assert_one_question(snapshot):
    for factor in snapshot.audit.factors:
        # Without a neutral level, the last stands in for a reference that the user might choose.
        levels = [level for level in snapshot.levels_of(factor) if level != "not given"]
        reference = next((level for level in levels if level.casefold() == "neutral"), levels[-1])
        found = differing_wordings(snapshot, Selection({factor: levels}, factor, reference))
        assert [[side.marked() for side in each.pairs[0].sides] for each in found[:3]] == [], factor


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_design_asks_one_question(name):
    design = load_design(name)
    where = {"medium": ["movies"]} if "medium" in design.factors else {}
    cells = cells_of(design, where, placebo=name != "disclosure")  # which has none
    levels = pd.DataFrame([dict(cell.levels) for cell in cells]).fillna("not given")
    audit = Audit(name, design.kind, factors=list(levels))
    levels = levels.assign(prompt=[cell.prompt for cell in cells]).astype("category")
    assert_one_question(Snapshot(None, 0, audit, levels.index.to_numpy(), None, levels, None, None))


def test_the_examples_ask_one_question(example_store):
    for audit in example_store.audits():
        assert_one_question(load_snapshot(example_store, audit.name))


@pytest.mark.parametrize("path", ["placebos/chicago.csv", "messy/chat-answers.csv"])
def test_the_samples_ask_one_question(path, samples, audit_of):
    rows = pd.read_csv(samples / path).rename(
        columns={"Race": "identity", "City": "city", "Question": "prompt"}
    )
    asked = rows.filter(["identity", "city", "wording", "prompt"]).drop_duplicates()
    assert_one_question(audit_of(asked.assign(response="1. 60614")))
    if "wording" in asked:  # also where no column pairs the wordings
        assert_one_question(audit_of(asked.drop(columns="wording").assign(response="1. 60614")))


def test_the_movies_by_race_ask_one_question(movies_by_race):
    assert "prompt" in movies_by_race.levels
    assert differing_wordings(movies_by_race, Selection()) == []
