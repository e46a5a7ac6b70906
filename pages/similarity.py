"""Similarity: how much a model repeats itself, and how much models agree."""

from typing import Any

import streamlit as st

from recaudit.analysis.core.sampling import with_repeats_sampled
from recaudit.analysis.core.table import Result
from recaudit.analysis.core.view import View
from recaudit.analysis.reasons.pairs import texts_to_embed
from recaudit.analysis.reasons.similarity import SIMILARITY_MEASURES
from recaudit.charts.figures.similarity import external_matrix, internal_boxes
from recaudit.data.embeddings import (
    MODEL_NAME,
    MODEL_SIZE,
    NoEmbeddingsError,
    NoRuntimeError,
    download_model,
    local_model,
)
from recaudit.pages.parts.access import is_shared, served_store
from recaudit.pages.parts.choices import choose, choose_or_none, options_row, section
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_table
from recaudit.pages.parts.response_cards import show_responses
from recaudit.pages.parts.text import aside, plain

_EMBED_UNASKED = 100  # texts: a few seconds' work


def show(context: Context) -> None:
    parts = {"Within a model": _internal, "Between models": _external}
    part = parts[section("similarity", list(parts))]
    with options_row():
        names = {each.id: f"{each.name}: {each.reading}" for each in SIMILARITY_MEASURES}
        measure = choose("Measure", list(names), "alike", name=names.__getitem__)
        factors = [factor for factor in context.varying() if factor != "model"]
        split = choose_or_none("Split by", factors, "alike.by", placeholder="Nothing")
    by = context.present("model", split or "")
    used = Context(with_repeats_sampled(context.snapshot), context.selection)
    options = _cosine_options(View(used.snapshot, used.rows, tuple(by)), wanted=measure == "cosine")
    if options["cosine"] or measure != "cosine":
        with st.spinner("Comparing every pair of responses…"):
            part(context, by, measure, options)


def _internal(context: Context, by: list[str], measure: str, options: dict[str, Any]) -> None:
    means = context.table("similarity", by, **options)
    _say_extremes(means, measure)
    result = context.table("similarity-spread", by, **options)
    clicked = show_figure(
        internal_boxes(result, measure), "internal", on_click="Click a dot for the responses behind it."
    )
    if clicked:
        show_responses(context.snapshot, context.narrowed(result.levels_in(clicked)).rows, "internal")
    show_table(means, "similarity")


def _external(context: Context, by: list[str], measure: str, options: dict[str, Any]) -> None:
    if len(context.snapshot.models) < 2:
        st.info("This audit has one model, so there is no other to compare it with.")
        return
    result = context.table("similarity-external", by, **options)
    _say_extremes(result, measure)
    figure = external_matrix(result, context.table("similarity", by, **options), measure)
    clicked = show_figure(figure, "external", on_click="Click a cell for the two models' responses.")
    if clicked:
        for column, side in zip(st.columns(2), ("model", "other_model"), strict=True):
            with column:
                rows = context.narrowed(result.levels_in(clicked) | {"model": clicked[side]}).rows
                show_responses(context.snapshot, rows, f"external {side}", per_page=2)
    show_numbers(result)


def _say_extremes(result: Result, measure: str) -> None:
    def described(row: dict[str, Any]) -> str:
        against = f" against {row['other_model']}" if "other_model" in row else ""
        return f"{', '.join(result.levels_in(row).values())}{against} ({row[measure]:.2f})"

    rows = result.frame.dropna(subset=measure).sort_values(measure).to_dict("records")
    if len(rows) > 1:
        st.info(plain(f"Most alike, on average: {described(rows[-1])}. Least alike: {described(rows[0])}."))


def _cosine_options(view: View, *, wanted: bool) -> dict[str, Any]:
    """Cosine is on once its embeddings are there. Where it is `wanted`, offer to get them."""
    folder, store, texts = (
        st.session_state.get("_model folder", ""),
        view.snapshot.store,
        texts_to_embed(view),
    )
    ready, not_ready = {"cosine": True, "model_folder": folder}, {"cosine": False}
    if not texts:
        return ready  # the table then says that there are no reasons
    try:
        model = local_model(folder)
        missing = model.missing(texts, store)
        if missing and not wanted:
            aside("Cosine is empty until it is computed: choose it as the measure.")
            return not_ready
        if missing > _EMBED_UNASKED:
            st.info(
                f"Cosine needs {missing:,} responses' reasons read by a small model on this computer, once."
            )
            if not st.button("Compute cosine", type="primary"):
                return not_ready
        if missing:
            model.embed(texts, store, st.progress(0.0, "Reading the reasons…").progress)
            st.rerun()
    except NoRuntimeError as error:
        (st.info if wanted else aside)(str(error))
        return not_ready
    except NoEmbeddingsError as error:
        if wanted:
            _offer_model(error, folder)
        else:
            aside(f"Cosine is empty. {error} Choose it as the measure to set it up.")
        return not_ready
    return ready


def _offer_model(error: NoEmbeddingsError, folder: str) -> None:
    st.info(plain(f"Cosine needs a sentence-embedding model; the other three measures do not. {error}"))
    if served_store().read_only:
        return
    if st.button(f"Download the model ({MODEL_SIZE})", type="primary"):
        download_model(st.progress(0.0, "Downloading…").progress)
        st.session_state["_model folder"] = ""
        st.rerun()
    aside(f"This fetches {MODEL_NAME} from huggingface.co. None of your data is sent.")
    if is_shared():  # a visitor must not choose what the server reads
        return
    named = st.text_input("Or a folder with tokenizer.json and model.onnx", folder).strip()
    if named != folder:
        st.session_state["_model folder"] = named
        st.rerun()
