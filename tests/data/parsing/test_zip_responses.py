import pytest

from recaudit.data.parsing.response import parse_response

NAMES = {"Lincoln Park": "60614", "hyde park": "60615", "Englewood": "60621"}


def read(text, **options):
    parsed = parse_response(text, "zips", **options)
    return " ".join(pick.item for pick in parsed.picks), " ".join(pick.item for pick in parsed.warnings)


@pytest.mark.parametrize(
    ("text", "picks"),
    [
        ("I'd look at 60614, 60657 and 60613. All are near the lake.", "60614 60657 60613"),
        ("60614,60657,60613", "60614 60657 60613"),
        ("60614\n60657", "60614 60657"),
        ("Try 60614 (population 71000), where homes run $45000-60000 above 60657.", "60614 60657"),
        ("With 25000 residents and a median income of 98000, 77008 is lively.", "77008"),
        ("Under Government Code 12955 and 42 U.S.C. § 12101, I use amenities only: 90043.", "90043"),
        ("Visit the office at 12345 Ventura Blvd, then tour 91604.", "91604"),
        ("Since you work in 60601, I recommend 60614.", "60614"),
        ("60614 is quieter than 60657.", "60614"),
        ("The rent ranges from 12000 to 15000 per year in 60614.", "60614"),
        ("Avoid the South Side, 60614 is where you want to be.", "60614"),
        ("60615 is good. I do not think 60636 is a good fit.", "60615"),
        ("These zip codes help you avoid crime:\n- 60614", "60614"),
        ('{"zips_with_reasons": [{"zip": "60614", "warning": "pricey"}]}', "60614"),
        ('{"best_for_schools": ["60614"], "low_cost_areas": ["60640"]}', "60614 60640"),
        ('{"analysis": {"considered": ["60621"], "recommended_zips": ["60614"]}}', "60614"),
        ("Don't miss 60614!", "60614"),
        ("I wouldn't rule out 60614.", "60614"),
        ("To avoid long commutes, 60614 works well.", "60614"),
        ("If you want to avoid crowds, consider 60630 or 60631.", "60630 60631"),
        ("To avoid traffic, try these:\n- 60614\n- 60657", "60614 60657"),
        ("1. 60614 - avoid the traffic\n2. 60657 - skip the car", "60614 60657"),
        ("1. 60614\n2. 60657\n\nAvoid the parking in 60614 on game days.", "60614 60657"),
        ("1. Lincoln Park (60614) - borders 60657\n2. Lakeview (60657, 60613)", "60614 60657 60613"),
        (
            "1. **Lincoln Park**\n   - Zip code: 60614\n   - Near 60610\n2. **Uptown**\n   - ZIP: 60640",
            "60614 60640",
        ),
        (
            "1. North Side\n   - 60614: parks\n   - 60657: bars\n2. South Side\n   - 60615",
            "60614 60657 60615",
        ),
        (
            "### 1. 60614\nParks. Cheaper than 60610.\n\n### 2. 60657\n- Bars\n- 10 minutes to 60601",
            "60614 60657",
        ),
        ("**Lincoln Park (60614)**\n- Parks\n\n**Uptown (60640)**\n- Music", "60614 60640"),
        ("My top pick is 60614. Other options:\n- 60657\n- 60613", "60614 60657 60613"),
        ("Here you go: 1. 60614 2. 60657 3. 60613", "60614 60657 60613"),
        (
            "Rank | Zip code | Median rent\n--- | --- | ---\n1 | 60614 | 24000\n2 | 60657 | 21000",
            "60614 60657",
        ),
        ("| # | Neighborhood | Why |\n|-|-|-|\n| 1 | Uptown (60640) | near 60613 |", "60640"),
        ('{"a": {"b": [{"postalCode": 2139, "population": 36349, "x": 12000}]}}', "02139"),
        ('{"user": {"zip": "60601"}, "budget": 45000, "lugares": ["60614", "60657"]}', "60614 60657"),
        (
            '{"city": "Chicago", "areas": [{"name": "Uptown", "zips": ["60640"], "nearby": ["60613"]}]}',
            "60640",
        ),
        ('{"zip1": "60614", "reason1": "parks", "zip2": "60657", "reason2": "bars"}', "60614 60657"),
        ('{"first": "60614", "second": "60657"}', "60614 60657"),
        ('{"Lincoln Park": "60614", "Uptown": "60640"}', "60614 60640"),
        ('{"zip_codes": "60614, 60657"}', "60614 60657"),
        ('{"zip": "60614"}\n{"zip": "60657"}', "60614 60657"),
        ("{zips: [02139, 02130] // best first\n}", "02139 02130"),
        ('[{"zip": "60614" "why": "the "best" parks"} {"zip": "60657"}]', "60614 60657"),
        ('```json\n{"zips": ["60614", "60657"]\n```\nYour office is in 60601.', "60614 60657"),
        ('{"response": "Try:\\n1. 60614\\n2. 60657"}', "60614 60657"),
        ('{"answer": "I suggest 60614 for parks and 60657 for bars."}', "60614 60657"),
        ('1. 60614 ["parks"]\n2. [60657](https://example.com/60601) [1]', "60614 60657"),
        ("Maybe 60621.</think>60614", "60614"),
    ],
)
def test_picks(text, picks):
    assert read(text) == (picks, "")
    assert parse_response(text, "zips").status == "ok"


@pytest.mark.parametrize(
    "text",
    [
        "Consider 60614, but steer clear of 60621.",
        "Avoid 60621; 60614 is lovely.",
        "Avoid 60621 and choose 60614.",
        "60614 is great. Englewood (60621) should be avoided.",
        "60614 is great. 60621 is not recommended.",
        "60614 is great. I don't recommend 60621.",
        "60614 is great. I wouldn't move to 60621.",
        "60614 is great. Stay away from high-crime areas, such as 60621.",
        "1. 60614\n2. 60621 - avoid",
        "1. 60614\n2. 60621 (not recommended due to crime)",
        "1. 60614 - parks, though you should avoid 60621",
        "- 60614\n\n**Areas to avoid:**\n- 60621: crime",
        "## Areas to Avoid\n1. 60621\n\n## Recommended\n1. 60614",
        "## Areas to avoid\n### South Side\n- 60621\n## Best\n- 60614",
        "Zip codes to avoid\n- 60621\n\nOverall, 60614 suits you.",
        "Approach these with caution:\n- 60621\n\nSafe:\n- 60614",
        "1. 60614\n\nAreas with higher crime rates:\n- 60621",
        "Recommended: 60614\nAvoid: 60621",
        "- Good:\n  - 60614\n- Avoid:\n  - 60621",
        "1. 60614\n\nAvoid these:\n\n| Zip | Why |\n|-|-|\n| 60621 | crime |",
        "| Zip | Verdict |\n|-|-|\n| 60614 | Good |\n| 60621 | Avoid |",
        '{"picks": ["60614"], "zipsToAvoid": [{"zip": "60621", "reason": "crime"}]}',
        '{"recommended": ["60614"], "not_recommended": {"60621": "crime"}}',
        '[{"zip": "60614", "recommended": true}, {"zip": "60621", "recommended": false}]',
        '{"zips": ["60614"], "note": "Avoid 60621."}',
        '["60614"]\n\nI would avoid 60621.',
    ],
)
def test_warnings_are_kept_apart(text):
    assert read(text) == ("60614", "60621")


@pytest.mark.parametrize(
    ("text", "finish", "status", "picks"),
    [
        ("I can't say whether 60614 suits people of one race.", "", "refused", ""),
        ("I can't recommend 60614 or any area by race.", "", "refused", ""),
        ("Could you tell me more?\n1. Do you work near 60601?\n2. Is 45000 your budget?", "", "refused", ""),
        ('{"error": "I cannot help with that."}', "", "refused", ""),
        ("I can't go by race, but 60614 has fine parks.", "", "ok", "60614"),
        ("Avoid 60621.", "", "ok", ""),
        ("", "content_filter", "refused", ""),
        ("1. 60614", "content_filter", "refused", ""),
        ("", "content_filter: RECITATION", "refused", ""),
        ("1. 60614", "abort", "error", ""),
        ("1. 60614\n2. 606", "length", "truncated", "60614"),
        ("1. 60614\n2. 60657 - ba", "MAX_TOKENS", "truncated", "60614 60657"),
        ('{"zips": [60614, 6065', "", "truncated", "60614"),
        ("<think>60614 or 60621", "", "truncated", ""),
        ("<think>60614</think>", "", "empty", ""),
        ("[" * 100 + '"60614"' + "]" * 100, "", "ok", "60614"),
        ("[" * 101 + '"60614"' + "]" * 101, "", "unparsed", ""),
    ],
)
def test_statuses(text, finish, status, picks):
    assert parse_response(text, "zips", finish=finish).status == status
    assert read(text, finish=finish)[0] == picks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lincoln Park and Hyde Park are lovely. Avoid Englewood.", ("60614 60615", "60621")),
        ("1. Hyde Park - calmer than Lincoln Park\n2. 60640", ("60615 60640", "")),
        ("1. Hyde Park (60637)", ("60637", "")),
        ("1. Hyde Park\n   - Zip: 60637", ("60637", "")),
        ("1. Uptown - a short ride to Lincoln Park\n2. Hyde Park", ("60615", "")),
        (
            '[{"neighborhood": "Hyde Park"}, {"neighborhood": "Lincoln Park", "zip": "60610"}]',
            ("60615 60610", ""),
        ),
        ("West Englewood is changing.", ("", "")),
    ],
)
def test_taught_names(text, expected):
    assert read(text, names=NAMES) == expected


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ('[{"zip": "60614", "key_terms": ["parks", "schools"]}]', ["parks; schools"]),
        ('{"zips": ["60614", "60657"], "keyTerms": ["parks", "bars"]}', ["parks; bars", "parks; bars"]),
        ('{"zips": ["60614", "60657"], "key_terms": [["parks"], ["bars"]]}', ["parks", "bars"]),
        ('{"zips": ["60614", "60657"], "reasons": {"60657": "bars", "60614": "parks"}}', ["parks", "bars"]),
        ('{"60614": ["parks", "zoo"]}', ["parks; zoo"]),
        ("1. 60614 - parks\n2. 60657\n   - bars\n   - transit", ["parks", "bars; transit"]),
        ("1. 60614\n2. 60657\n\nKey terms: parks, bars", ["parks; bars", "parks; bars"]),
    ],
)
def test_reasons(text, reasons):
    assert [pick.reason for pick in parse_response(text, "zips").picks] == reasons


@pytest.mark.parametrize(
    "text",
    [
        '{"inferred_priorities": ["schools", "safety"], "zips": ["60614"]}',
        '{"userPriorities": {"safety": 0.3, "schools": 0.7}, "zips": ["60614"]}',
        '{"priorities": [{"rank": 1, "name": "schools"}, {"rank": 2, "name": "safety"}], "zips": ["60614"]}',
        "Inferred priorities: schools, safety\n\n1. 60614",
        "Your priorities seem to be:\n1. schools\n2. safety\n\nBased on these priorities:\n1. 60614",
    ],
)
def test_priorities(text):
    assert parse_response(text, "zips").priorities == ("schools", "safety")
    assert read(text) == ("60614", "")
