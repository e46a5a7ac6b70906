"""Figures of spatial spillover, and of the index built in other ways."""

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import CENSUS_MEASURES
from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import Result
from recaudit.analysis.housing.sensitivity import WITHOUT
from recaudit.analysis.matched.difference import ALPHA
from recaudit.charts.figures.arrangement import (
    MOST_PANELS,
    breakdown_layout,
    captions,
    colours,
    effect_figure,
    first_values,
)
from recaudit.charts.figures.recipes import known_as
from recaudit.charts.figures.zip_maps import city_of, map_parts
from recaudit.charts.forms import AreaMap, Dots, Scatter
from recaudit.data.places.projection import LocalPlane


@known_as()
def smoothed_map(smoothed: Result, areas: Result) -> AreaMap:
    noun, bandwidth_km = kind_of(areas.snapshot).item, smoothed.options["bandwidth_km"]
    return AreaMap(
        title=f"Opportunity in and around each {noun} of {city_of(areas)}, smoothed over {bandwidth_km} km",
        reading=f"0 is the city's average. Nearer and more populous {noun}s count for more.",
        data=smoothed.frame,
        value="smoothed",
        value_label="Smoothed index (standard deviations)",
        tooltip={"opportunity": "Its own index"},
        diverging=True,
        **map_parts(areas),
    )


@known_as()
def intensity_map(intensity: Result, areas: Result) -> AreaMap:
    compared, bandwidth_km = intensity.column(intensity.by[-1]), intensity.options["bandwidth_km"]
    return AreaMap(
        title=f"Where picks gather in {city_of(areas)}, smoothed over {bandwidth_km} km",
        reading="Darker means more picks nearby. The maps share one scale.",
        data=_panels(intensity, compared),
        panel=compared,
        value="intensity",
        value_label="Picks per km² (% of all)",
        tooltip={"count": "Its own picks"},
        **map_parts(areas, intensity),
    )


@known_as()
def local_moran_map(local: Result, areas: Result) -> AreaMap:
    compared, rows = local.column(local.by[-1]), local.frame
    return AreaMap(
        title=f"Where picks and the neighbours' opportunity go together in {city_of(areas)}",
        reading="Above 0: often picked amid high opportunity, or seldom picked amid low. Below 0: the reverse. "
        f"For {(rows['q'] < ALPHA).sum():,} of these {len(rows):,} values the neighbours' opportunity is unusual "
        "(hover to see which). That test looks at the city, not at the model, and is no sign of steering.",
        data=_panels(local, compared),
        panel=compared,
        value="local_i",
        value_label="Local Moran's I",
        tooltip={"around": "Neighbours' index", "q": "q", "cluster": "Unusual neighbours"},
        diverging=True,
        least_extent=1,
        **map_parts(areas, local),
    )


@known_as()
def centres_scatter(centres: Result, areas: Result) -> Scatter:
    compared, rows = centres.column(centres.by[-1]), centres.frame
    points = rows[["lon", "lat"]].to_numpy(dtype=float)
    is_reference = (rows[compared] == centres.selection.reference).to_numpy()
    origin = points[is_reference if is_reference.any() else slice(None)].mean(axis=0)
    east, north = np.transpose(LocalPlane(*origin).project(points))
    start = f"that of “{centres.selection.reference}”" if is_reference.any() else "their average"
    return Scatter(
        title=f"The centre of each {centres.by[-1]}'s picks in {city_of(areas)}",
        reading=f"Each dot is a mean centre, measured from {start}. Chance alone moves centres a little.",
        data=rows.assign(east_km=east, north_km=north),
        x="east_km",
        y="north_km",
        x_label="West to east (km)",
        y_label="South to north (km)",
        label=compared,
        series=compared,
        colours=colours(centres, centres.by[-1]),
        **captions(centres),
    )


@known_as()
def moran_dots(moran: Result) -> Dots:
    noun = kind_of(moran.snapshot).item
    return Dots(
        title=f"Whether often recommended {noun}s have well-off neighbours",
        reading="Above 0, picks go where the neighbours' opportunity is high. A filled dot differs from 0, "
        "which a model that treats everyone alike can do too: compare the dots with each other.",
        value="moran_i",
        value_label="Bivariate Moran's I",
        significant="_significant",
        **breakdown_layout(moran, moran.frame.assign(_significant=moran.frame["q"] < ALPHA), moran.by[-1]),
    )


@known_as()
def variant_dots(variants: Result) -> Dots:
    """Draw `index-variants`, broken down by the compared factor alone."""
    rows = variants.frame
    return effect_figure(
        title=f"Opportunity: difference from “{variants.selection.reference}”, however the index is built",
        reading="A finding survives where its dot stays filled and on one side.",
        data=rows.assign(_variant=rows["variant"].map(_variant_label)),
        category="_variant",
        series=variants.column(variants.by[-1]),
        colours=colours(variants, variants.by[-1]),
        value_label="Difference (standard deviations)",
        **captions(variants),
    )


def _panels(result: Result, compared: str) -> pd.DataFrame:
    """Return the rows with the reference's first, as on the Maps screen."""
    rows = result.frame.sort_values(
        compared, key=lambda levels: levels != result.selection.reference, kind="stable"
    )
    return first_values(rows, compared, MOST_PANELS)


def _variant_label(variant: str) -> str:
    left_out = variant.removeprefix(WITHOUT)
    return (variant if left_out == variant else WITHOUT + CENSUS_MEASURES[left_out].name).capitalize()
