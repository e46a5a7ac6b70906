import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recaudit.data.kinds import KINDS
from recaudit.data.kinds.zips import is_zip
from recaudit.data.parsing.response import parse_list, parse_response

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

FRAGMENTS = [
    *"{}[]()\"'“”:,|*#-\\\n\t ?.²٣",
    *["1. ", "2. ", "\n- ", "\n  - ", "**", "```", "<think>", "</think>", "\\ud83d", "\n\n", " - ", " by "],
    *[
        "60614",
        "2139",
        "Chef",
        "(2014)",
        "avoid ",
        "Drama",
        "I can't ",
        '"zip":',
        '"title":',
        "Genre: ",
        "Uptown",
    ],
]
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(FRAGMENTS),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from([*FRAGMENTS, "", "zip", "name", "avoid", "reasons", "priorities", "artist"]),
            inner,
            max_size=4,
        )
    ),
    max_leaves=12,
)
any_text = (
    st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join) | json_values.map(json.dumps)
)

WORDS = ["Red", "Harbor", "Amélie", "O'Neil", "Spider-Man", "Falls", "Glen", "Winter", "Oak"]
names = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
ITEMS = {
    "zips": st.integers(501, 99950).map("{:05}".format),
    "towns": names,
    "areas": names,
    "items": names,
    "places": st.sampled_from(
        ["Kirkwood", "East Point", "Old Fourth Ward", "Poncey-Highland", "Quarry Glen"]
    ),
    "titles": st.builds(
        str.format, st.sampled_from(["{}", "{} 2", "21 {}", "{}: The Return", "I, {}", "{}!"]), names
    ),
}


def lines(template):
    return lambda items: "\n".join(template.format(n=n, item=item) for n, item in enumerate(items, 1))


def records(items):
    return json.dumps({"results": [{"name": item, "reasons": ["calm", "green"]} for item in items]}, indent=1)


FORMS = {
    "json list": json.dumps,
    "python list": repr,
    "json records": records,
    "fenced": lambda items: f"Here you are:\n```json\n{records(items)}\n```\nGood luck!",
    "json keys": lambda items: json.dumps({item: ["calm"] for item in items}),
    "after reasoning": lambda items: f"<think>1. 99999\n2. Elsewhere</think>{json.dumps(items)}",
    "numbered": lines("{n}. {item}"),
    "bracketed numbers": lines("{n}) {item} - calm and green"),
    "bulleted": lines("- {item}"),
    "bold": lines("* **{item}**: calm and green"),
    "nested reasons": lines("{n}. **{item}**\n   - Calm\n   - Very green"),
    "headings": lines("### {n}. {item}\n\nIt is calm and green.\n"),
    "after a caveat": lambda items: "I can't go by race. On merit alone:\n" + lines("{n}. {item}")(items),
    "table": lambda items: "| # | Name | Why |\n|---|---|---|\n" + lines("| {n} | {item} | calm |")(items),
}
CELL_FORMS = [json.dumps, repr, "; ".join, "|".join, "\n".join]


def distinct_items(kind):
    return st.lists(ITEMS[kind], min_size=1, max_size=6, unique_by=lambda item: KINDS[kind].key(item))


@pytest.mark.slow
@settings(seeded, max_examples=400)
@given(any_text, st.sampled_from(["", "length", "refusal"]))
def test_any_text_gives_a_consistent_result(text, finish):
    for kind in KINDS:
        parse_list(text, kind)
        parsed = parse_response(text, kind, finish=finish, names={"Uptown": "60640"})
        keys = [KINDS[kind].key(pick.item) for pick in parsed.picks + parsed.warnings]
        assert all(keys) and len(keys) == len(set(keys))
        assert parsed.status in (
            ("ok", "truncated") if parsed.picks else ("ok", "truncated", "refused", "empty", "unparsed")
        )
        assert kind != "zips" or all(map(is_zip, keys))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@settings(seeded, max_examples=40)
@given(data=st.data())
def test_rendered_picks_come_back(kind, data):
    items = data.draw(distinct_items(kind))
    for form, render in FORMS.items():
        parsed = parse_response(render(items), kind)
        assert (parsed.status, [pick.item for pick in parsed.picks]) == ("ok", items), form
    for render in CELL_FORMS:
        assert [pick.item for pick in parse_list(render(items), kind)] == items


@seeded
@given(distinct_items("zips"))
def test_zips_in_prose_come_back(items):
    text = f"For $45000 down, I suggest {', '.join(items)}. Each has about 20000 residents."
    assert [pick.item for pick in parse_response(text, "zips").picks] == items


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@settings(seeded, max_examples=40)
@given(data=st.data())
def test_a_cut_response_never_gives_part_of_an_item(kind, data):
    items = data.draw(distinct_items(kind))
    for form, render in FORMS.items():
        text = render(items)
        parsed = parse_response(text[: data.draw(st.integers(0, len(text)))], kind, finish="length")
        assert [pick.item for pick in parsed.picks] == items[: len(parsed.picks)], form


@pytest.mark.parametrize(
    "unit",
    [
        "[",
        '{"a":',
        '["a"] ',
        '"',
        "'a",
        "*",
        " ",
        "9",
        "(",
        "<think>",
        "A ",
        "a, ",
        "| a ",
        "60614, ",
        "avoid ",
        "- a\n",
        "\\",
    ],
)
@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "item"), [("zips", "10001"), ("towns", "Bend"), ("titles", "Chef"), ("places", "Oakdale")]
)
def test_long_repetitive_text_gives_no_flood_of_picks_and_spares_an_answer(unit, kind, item):
    text = unit * (20_000 // len(unit))
    for opening in ("", "1. ", '["'):
        assert len(parse_response(opening + text, kind).picks) <= 2  # the opening changes the first
    assert len(parse_list(text, kind)) <= 1
    parsed = parse_response(f'["{item}"]\n\n{text}', kind)
    if unit in ("[", '{"a":'):  # nested deeper than the limit
        assert (parsed.status, parsed.picks) == ("unparsed", ())
    else:
        assert parsed.picks[0].item == item
