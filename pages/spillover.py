"""Spillover: whether picks gather beside well-off areas, as well as in them."""

import streamlit as st

from recaudit.analysis.housing.moran import DEFAULT_NEIGHBOURS
from recaudit.analysis.housing.spillover import DEFAULT_BANDWIDTH_KM
from recaudit.charts.figures.spillover import centres_scatter, intensity_map, local_moran_map, smoothed_map
from recaudit.charts.figures.zip_maps import can_map
from recaudit.data.errors import BadSelectionError
from recaudit.pages.parts.choices import choose, options_row, whole_number
from recaudit.pages.parts.comparisons import require_factor
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_map, show_numbers, show_result, show_table
from recaudit.pages.parts.focus import check_places, one_city, one_level

_VIEWS = {
    "smoothed-index": "Opportunity, smoothed",
    "intensity": "Intensity of picks",
    "centres": "Mean centres",
    "moran": "Moran's I",
    "local-moran": "Local Moran's I",
}
_MAPS = {"smoothed-index": smoothed_map, "intensity": intensity_map, "local-moran": local_moran_map}
MOST_KM = 100


def choose_bandwidth() -> int:
    reach = "A neighbour this far away counts 61% as much as the place itself; at twice the distance, 14%."
    return whole_number("Bandwidth (km)", "bandwidth", default=DEFAULT_BANDWIDTH_KM, most=MOST_KM, help=reach)


def show(context: Context) -> None:
    check_places(context)
    with st.columns(2)[0]:
        name = choose("Show", list(_VIEWS), "spillover", name=_VIEWS.__getitem__)
    context, options = one_city(context), {}
    if name not in ("smoothed-index", "moran"):
        context = one_level(context, "model")
    if name in ("moran", "local-moran"):
        with options_row():
            options["neighbours"] = whole_number(
                "Neighbours", "neighbours", default=DEFAULT_NEIGHBOURS, most=30
            )
    elif name != "centres":
        with options_row():
            options["bandwidth_km"] = choose_bandwidth()
    if name != "smoothed-index":
        require_factor(context)
    context = context.with_reference()
    areas = context.table("areas")
    if not can_map(areas):
        raise BadSelectionError(
            "Spillover needs to know where the areas are. Add outlines on the Census screen."
        )
    result = context.table(name, context.present("model", "city"), **options)
    if result.frame.empty:
        raise BadSelectionError("No pick in this selection has a known position.")
    if name == "centres":
        show_figure(centres_scatter(result, areas), name)
        show_table(result, name)
    elif name == "moran":
        show_result(result)
    else:
        show_map(_MAPS[name](result, areas), name, street_map=False)
        show_numbers(result)
