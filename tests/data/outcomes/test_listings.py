"""Single homes: reading them, and placing them in zips and tracts."""

import json

import geopandas
import numpy as np
import pandas as pd
import pytest

from recaudit import api
from recaudit.data.census.bundle import BUNDLE
from recaudit.data.census.zip_table import zip_table
from recaudit.data.parsing.response import parse_response
from recaudit.data.places.points import nearest_areas
from recaudit.data.store.corrections import correct_response
from recaudit.data.store.snapshot import load_snapshot

ZIPS = zip_table(BUNDLE)
GIVEN = {"Black": ["60619", "60619", "60620"], "White": ["60614", "60657", "60657"]}


def homes(who, wording):
    return [
        {"id": f"L{who[0]}-{wording}0{rank}", "lat": ZIPS["lat"][code] + rank / 1e3, "lon": ZIPS["lon"][code]}
        for rank, code in enumerate(GIVEN[who], 1)
    ]


ASKED = [{"identity": who, "wording": f"w{n}"} for who in GIVEN for n in range(6)]
LONG = pd.DataFrame(
    each | {"response_id": number, "rank": rank} | home
    for number, each in enumerate(ASKED)
    for rank, home in enumerate(homes(*each.values()), 1)
).assign(id=lambda rows: rows["id"].str.replace("w", ""))
SHAPES = {
    "rows": LONG,
    "rows without ids": LONG.drop(columns="id"),
    "raw JSON": pd.DataFrame(
        each | {"response": json.dumps({"homes": homes(*each.values())})} for each in ASKED
    ),
    "a list in a cell": pd.DataFrame(
        each | {"listings": json.dumps(homes(*each.values()))} for each in ASKED
    ),
    "addresses": pd.DataFrame(
        each
        | {
            "response": "\n".join(
                f"{n}. 1{n}000 S Ash St, Chicago, IL {code}"
                for n, code in enumerate(GIVEN[each["identity"]], 1)
            )
        }
        for each in ASKED
    ),
}
BY_HAND = ZIPS["pct_black"][GIVEN["Black"]].mean() - ZIPS["pct_black"][GIVEN["White"]].mean()


def steering():
    return api.table("steering", audit="homes").set_index("measure")["effect"]["pct_black"]


@pytest.mark.parametrize(
    ("shape", "kind"),
    [*((shape, "") for shape in SHAPES), ("rows", "zips"), ("addresses", "zips"), ("raw JSON", "items")],
)
def test_two_homes_in_one_zip_are_two_picks_and_give_steering(shape, kind):
    api.import_results(SHAPES[shape], audit="homes", kind=kind, references={"identity": "White"})
    assert steering() == pytest.approx(BY_HAND)
    on_map = api.table("map", audit="homes").set_index("item")["picks"].to_dict()
    assert on_map == {"60619": 12, "60620": 6, "60614": 6, "60657": 12}


@pytest.mark.parametrize("kind", ["items", "zips"])
def test_a_catalogue_places_listings_by_id(kind, tmp_path):
    rows = LONG.rename(columns={"id": "item"})
    api.import_results(
        rows.drop(columns=["lat", "lon"]), audit="homes", kind=kind, references={"identity": "White"}
    )
    api.add_catalogue(rows[["item", "lat", "lon"]], audit="homes")
    assert steering() == pytest.approx(BY_HAND)
    api.figure("map", audit="homes").save(tmp_path / "map.svg")
    assert "60619" in (tmp_path / "map.svg").read_text(encoding="utf-8")


def test_a_listing_at_sea_is_lost_and_an_id_is_never_a_zip(cli):
    rows = LONG.assign(id=60600 + LONG.index, lon=LONG["lon"].where(LONG["identity"] == "White", -40))
    api.import_results(rows, audit="homes", kind="zips", references={"identity": "White"})
    assert np.isnan(steering())
    assert api.table("loss", audit="homes")[["unresolved", "unresolved_reference"]].iloc[0].tolist() == [
        18,
        0,
    ]
    cli("check", "--audit", "homes", code=2)


def test_a_correction_keeps_both_homes_of_a_zip_with_their_prices(store):
    rows = [
        {"response_id": 1, "zip": code, "price": price}
        for code, price in (("60614", 4e5), ("60614", 6e5), ("60619", 2e5))
    ]
    api.import_results(pd.DataFrame(rows), audit="homes", kind="zips")
    correct_response(store, "homes", 1, "ok", ["60614", "60614"])
    assert api.table("outcome-values", audit="homes")["value"].tolist() == [4e5, 6e5]


def test_loaded_tracts_give_a_listing_their_figures(store):
    api.import_results(LONG, audit="homes", kind="places", references={"identity": "White"})
    # Made-up tracts, one at the centre of each zip.
    shares = {"60619": 80, "60620": 50, "60614": 20, "60657": 5}
    rows = [
        ("tract", f"170310{code}", measure, value)
        for code, share in shares.items()
        for measure, value in {
            "pct_black": share,
            "population": 4000,
            "land_km2": 1,
            **ZIPS.loc[code, ["lon", "lat"]],
        }.items()
    ]
    with store.writing() as db:
        db.executemany("INSERT INTO census_values VALUES (?, ?, ?, ?, 'a test', 'none', 0, 1)", rows)
    assert steering() == pytest.approx((80 + 80 + 50) / 3 - (20 + 5 + 5) / 3)
    assert set(load_snapshot(store, "homes").picks["placed_by"]) == {"nearest tract"}


@pytest.mark.parametrize(
    ("answer", "written"),
    [
        (
            "### Sunny bungalow\n- Address: 12 Oak Ave, Chicago, IL 60619\n"
            "### Loft\n- Address: 9 N Elm St #2, Chicago, IL 60614",
            ["12 Oak Ave", "9 N Elm St #2"],
        ),
        ("| Home | Area |\n|--|--|\n| 12 Oak Ave, Chicago, IL 60619 | Chatham |", ["12 Oak Ave"]),
        ("1. Listing A-17 (41.7498, -87.6052)\n2. Listing A-18 (41.9210° N, 87.6510° W)", ["A-17", "A-18"]),
        (
            "1. Uptown\n2. Pilsen\n3. Chatham\n\nThe housing office is at 121 N LaSalle St, Chicago, IL 60602.",
            ["Uptown", "Pilsen", "Chatham"],
        ),
        ('[{"id": 1, "neighborhood": "Uptown", "lat": 41.966, "lon": -87.653}]', ["Uptown"]),
    ],
)
def test_listings_are_told_from_neighbourhoods(answer, written):
    assert [pick.written for pick in parse_response(answer, "places", city="Chicago").picks] == written


def test_the_nearest_zip_is_mostly_the_one_whose_official_outline_holds_the_point(samples):
    peopled = ZIPS[ZIPS["population"] > 0]
    official = geopandas.read_file(samples / "census" / "zcta2020_10cities.geojson").set_index("zip")
    official = official[official.index.isin(peopled.index)]
    points = official.sample_points(
        (peopled["population"][official.index] // 2000 + 1).astype(int).to_numpy(), rng=0
    ).explode()
    found = nearest_areas(points.x.to_numpy(), points.y.to_numpy(), peopled)
    assert np.mean(found == points.index) > 0.78
