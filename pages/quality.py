"""Data quality: every response accounted for, and what weakens the audit."""

import numpy as np
import streamlit as st

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.reading_quality import describe_doubts, doubts_by_group
from recaudit.analysis.general.refusals import refusal_measures
from recaudit.analysis.housing.areas import IN_CITY, UNRESOLVED, geography
from recaudit.data.audit import PROMPT, STATUSES
from recaudit.data.kinds import KINDS
from recaudit.data.store.texts import audit_records
from recaudit.pages.parts.choices import choose, choose_many, options_row, section
from recaudit.pages.parts.comparisons import (
    choose_breakdown,
    choose_measure,
    require_comparison,
    show_effects,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.correcting import show_corrections
from recaudit.pages.parts.figures import show_table
from recaudit.pages.parts.links import link_to
from recaudit.pages.parts.obstacles import LOST, PROMPTS, show_loss, show_prompts
from recaudit.pages.parts.plain_tables import show_rows
from recaudit.pages.parts.response_cards import responses_naming, show_responses
from recaudit.pages.parts.review_offer import SPOT_CHECK, offer_review
from recaudit.pages.parts.spot_checking import show_accuracy
from recaudit.pages.parts.text import aside, heading, say


def show(context: Context) -> None:
    parts = {
        "Statuses": _statuses,
        "Reading": _reading,
        "Refusals and warnings": _refusals,
        "Cells": _cells,
        "Repeats": _repeats,
    }
    if kind_of(context.snapshot).table("places"):
        parts["Places"] = _places
    elif KINDS[context.snapshot.audit.kind].rests_on_census_zips:
        parts["Zips"] = _zips
    parts[LOST] = show_loss
    if PROMPT in context.snapshot.levels:
        parts[PROMPTS] = show_prompts
    parts |= {"Corrections": lambda context: show_corrections(context.snapshot), "Sources": _sources}
    parts[section("quality", list(parts))](context)


def _statuses(context: Context) -> None:
    result = context.table("statuses", context.present("model", context.compared))
    totals = {status: int(result.frame[status].sum()) for status in STATUSES if result.frame[status].any()}
    counted = ", ".join(f"{count:,} {status}" for status, count in totals.items())
    say(
        f"{sum(totals.values()):,} responses: {counted}. Those without picks are left out of measures of picks."
    )
    ticked = show_table(result, "statuses", on_tick="Tick a row to read only its responses.")
    with st.columns(3)[0]:
        flawed = next((status for status in totals if status != "ok"), None)
        status = choose("Read the responses that are", list(totals), "read", default=flawed)
    rows = context.narrowed(result.levels_in(ticked or {})).rows
    show_responses(context.snapshot, rows[context.snapshot.status[rows] == status], "statuses", per_page=3)


def _reading(context: Context) -> None:
    heading("Doubts about the reading")
    for line in describe_doubts(context.snapshot, context.selection):
        say(line)
    show_rows(doubts_by_group(context.snapshot, context.selection))
    offer_review(context)
    show_accuracy(context)
    if not context.snapshot.store.read_only:
        link_to("review", "Open the spot check", context, review=SPOT_CHECK)


def _refusals(context: Context) -> None:
    require_comparison(context)
    say(
        "Refusing one group more often, or warning it off places, is unequal treatment that measures of picks miss."
    )
    with options_row():
        measure = choose_measure(refusal_measures(context.snapshot), "outcome")
        result = context.table("refusals", choose_breakdown(context, "refusals.by", ["model"]))
    show_effects(context, result, measure)


def _cells(context: Context) -> None:
    require_comparison(context)
    with options_row():
        result = context.table("matching", choose_breakdown(context, "cells.by", ["model"]))
    frame = result.frame
    say(
        f"{frame['matched'].sum():,} of {frame['responses'].sum():,} responses can be matched with "
        f"“{context.selection.reference}”. A stratum is a set of responses that agree on every other factor: "
        f"{frame['strata_empty'].sum():,} are empty on one side and {frame['strata_unbalanced'].sum():,} are uneven."
    )
    _show_with_responses(context, result)


def _repeats(context: Context) -> None:
    with options_row():
        by = choose_many("Break down by", list(context.snapshot.levels), "repeats.by", default=["model"])
    result = context.table("repeats", by)
    say(
        f"{result.frame['nearly_identical'].sum():,} of {result.frame['prompts'].sum():,} prompts "
        "got nearly identical repeats."
    )
    _show_with_responses(context, result)


def _zips(context: Context) -> None:
    result = context.table("areas")
    odd = result.frame[result.frame["standing"] != IN_CITY].sort_values("picks", ascending=False)
    if odd.empty:
        say("Every pick is a populated zip of its city.")
        return
    counted = ", ".join(
        f"{picks:,} {standing}" for standing, picks in odd.groupby("standing")["picks"].sum().items()
    )
    say(
        f"Of {result.frame['picks'].sum():,} picks: {counted}. Zips outside the city stay in every statistic."
    )
    ticked = show_table(
        result,
        "zips",
        rows=odd[["city", "zip", "standing", "picks", "postal_city", "note"]],
        on_tick="Tick a row for its responses. Map neighbourhood names to zips under Corrections.",
    )
    if ticked:
        _show_of_city(context, responses_naming(context, ticked["zip"]), ticked["city"])


def _places(context: Context) -> None:
    result = context.table("places")
    lost = kind_of(context.snapshot).weaknesses(context.snapshot, context.selection)
    say(" ".join(lost) or "Every pick was placed.")
    unplaced_first = result.frame.sort_values("type", key=lambda types: types != UNRESOLVED, kind="stable")
    ticked = show_table(result, "places", rows=unplaced_first, on_tick="Tick a row for its responses.")
    aside(result.marks[-1])
    if ticked:
        rows = np.union1d(*(responses_naming(context, ticked["item"], warned=each) for each in (False, True)))
        _show_of_city(context, rows, ticked["city"])


def _show_of_city(context: Context, rows: np.ndarray, city: str) -> None:
    in_city = np.asarray(geography(context.snapshot).city_of_response[rows] == city)
    show_responses(context.snapshot, rows[in_city], "zips")


def _sources(context: Context) -> None:
    heading("Imported files")
    show_rows(audit_records(context.snapshot, "sources").drop(columns="source_id"))


def _show_with_responses(context: Context, result: Result) -> None:
    if ticked := show_table(result, result.table.name, on_tick="Tick a row for its responses."):
        show_responses(context.snapshot, context.narrowed(result.levels_in(ticked)).rows, result.table.name)
