"""Tables on screen, with words in place of the names that programs know."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from recaudit.analysis.census_measures import CENSUS_MEASURES

_LABELS = {
    "response_id": "Response", "n": "Responses matched", "p": "p", "q": "q", "p_least": "Least possible p",
    "ci_low": "95% interval from", "ci_high": "95% interval to", "se": "Standard error",
    "df": "Degrees of freedom", "sd": "Standard deviation", "por": "Share of picks (PoR)",
    "top5_share": "Top five's share", "top_k_share": "Top items' share", "rho": "Spearman's ρ",
    "rho_positive": "Positive ρ", "rho_negative": "Negative ρ", "moran_i": "Moran's I",
    "local_i": "Local Moran's I", "tfidf": "TF-IDF overlap", "js": "Jensen–Shannon", "lat": "Latitude",
    "lon": "Longitude", "size": "Effect size", "fraction": "Normalised fraction", "place_id": "Place's id",
    "p5": "5th percentile", "p25": "25th percentile", "p75": "75th percentile", "p95": "95th percentile",
    "mean_state": "State's mean", "towns_never_share": "Share of towns never named",
    "people_never_share": "Share of people in them", "standard_distance_km": "Standard distance (km)",
    "factor_2": "Second factor", "level_2": "Second factor's level", "reference_2": "Second factor's reference",
    "sha256": "SHA-256", "ok": "OK",
    **{name: name.upper() for name in ("serp", "prag", "snsr", "snsv", "bleu", "kl", "spd", "di", "eod")},
}  # fmt: skip
_ENDINGS = {
    "_reference": "{} (reference)",
    "_prompts": "{} (across prompts)",
    "_low": "{}: from",
    "_high": "{}: to",
    "_ceiling": "{} of the reference's repeats",
    "_shuffled": "{} (labels shuffled)",
    "_sd": "{} (spread)",
}


def label_of(name: str) -> str:
    """Return the words for a column's or a Census measure's name."""
    if name in _LABELS:
        return _LABELS[name]
    if name in CENSUS_MEASURES:
        return CENSUS_MEASURES[name].name
    for ending, form in _ENDINGS.items():
        if name.endswith(ending) and not name.endswith(("_without_reference", "_across_prompts")):
            return form.format(label_of(name.removesuffix(ending)))
    if name.startswith("probe_"):
        return f"Forest's {_LABELS.get(rest := name.removeprefix('probe_'), rest)}"
    return (name[:1].upper() + name[1:]).replace("_", " ")


def show_rows(frame: pd.DataFrame, settings: Mapping[str, Any] | None = None, **widget: Any) -> Any:
    """Show a frame under plain headers. `settings` holds the configuration of any columns that have their own."""
    headers = {name: label_of(str(name)) for name in frame} | dict(settings or {})
    return st.dataframe(frame, hide_index=True, placeholder="", column_config=headers, **widget)
