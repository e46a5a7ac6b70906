"""Report: the cover, the added figures, and the downloads."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from recaudit.data.files.cell_text import file_stem
from recaudit.data.store.exports import export_audit
from recaudit.data.store.old_side_files import OldSideFiles
from recaudit.data.store.snapshot import Snapshot
from recaudit.pages.parts.choices import choose_many, section
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.downloads import ask_for_file, hand_over
from recaudit.pages.parts.evidence_form import ask_for_evidence
from recaudit.pages.parts.kept_fields import KeptFields
from recaudit.pages.parts.sequels import other_audits
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain, say
from recaudit.report.clippings import clippings, save_clippings, staleness
from recaudit.report.cover import Cover
from recaudit.report.evidence.compose import export_name
from recaudit.report.files import EVIDENCE, PAPERS, STANDARD, build_report, formats_of
from recaudit.report.papers.compose import has_paper

_FORMATS = {".pdf": "PDF", ".docx": "Word", ".html": "Web page", ".xlsx": "All tables, as a workbook"}
_FORMATS |= {".zip": "Figures and LaTeX", ".tex": "The tables in LaTeX"}
_COVER_LABELS = {"title": "Title", "author": "Author", "case": "Case number"}
_STANDARD, _EVIDENCE, _PAPERS = "Standard", "Evidence, to file", "The paper's figures"
_LAYOUTS = {
    _STANDARD: (
        STANDARD,
        "The findings with their figures, tables, data quality, methods, provenance and quoted answers.",
    ),
    _EVIDENCE: (
        EVIDENCE,
        "A record of paired tests: a summary page, the protocol, maps, every pair side by side, custody, what could be "
        "said against it, and how to check it.",
    ),
    _PAPERS: (PAPERS, "Each figure and table of the source paper, made from this audit."),
}


def show(context: Context) -> None:
    snapshot = context.snapshot
    layout, meaning = _LAYOUTS[
        section("layout", [name for name in _LAYOUTS if name != _PAPERS or has_paper(snapshot)])
    ]
    say(meaning)
    aside(f"It follows the sidebar. Filters: {context.selection.describe() or 'none'}.")
    if warning := OldSideFiles(snapshot.store.path).warning():
        st.warning(plain(warning))
    cover = _edit_cover(snapshot)
    if layout == EVIDENCE:
        protocol, uses_codes = ask_for_evidence(context)
        cover = replace(cover, protocol=protocol, tester_codes=uses_codes)
    if layout == STANDARD and (others := other_audits(snapshot)):
        with st.columns(2)[0]:
            later = choose_many("Later audits, for a trend", others, "trend.audits", placeholder="None")
        cover = replace(cover, later_audits=later)
    _offer_files(context, layout, cover)
    if layout == STANDARD and not snapshot.store.read_only:
        heading("Further figures")
        _arrange(snapshot)


def _edit_cover(snapshot: Snapshot) -> Cover:
    fields, typed = KeptFields(snapshot, "cover"), []
    for column, (field, label) in zip(st.columns([2, 1, 1]), _COVER_LABELS.items(), strict=True):
        with column:
            typed.append(
                fields.ask(field, label, "By default, with the audit's name" if field == "title" else None)
            )
    return Cover(typed[0], typed[1], typed[2])


def _offer_files(context: Context, layout: str, cover: Cover) -> None:
    snapshot = context.snapshot
    with st.container(horizontal=True):
        asked = [
            suffix
            for suffix in formats_of(layout)
            if ask_for_file(_FORMATS[suffix], primary=suffix == ".pdf")
        ]
        wants_export = layout == EVIDENCE and ask_for_file("The export that goes with it")
    if layout == EVIDENCE:
        aside(
            "Keep the export with the report. It lets anyone reproduce every number, and the report names it."
        )
    if wants_export:
        hand_over(export_name(snapshot), export_audit(snapshot.store, snapshot.audit.name))
    if asked:
        suffix, bar = asked[0], st.progress(0.0)
        with explaining_errors():
            content = build_report(
                snapshot, context.selection, suffix, cover, layout, partial(_show_progress, bar)
            )
            hand_over(file_stem(cover.title or snapshot.audit.name) + suffix, content)
        bar.empty()


def _show_progress(bar: DeltaGenerator, share: float, doing: str) -> None:
    bar.progress(share, f"{doing}…")


def _save_caption(snapshot: Snapshot, name: str, key: str) -> None:
    caption = st.session_state[key]
    with explaining_errors():
        kept = [replace(each, caption=caption) if each.name == name else each for each in clippings(snapshot)]
        save_clippings(snapshot, kept)


def _arrange(snapshot: Snapshot) -> None:
    kept = clippings(snapshot)
    if not kept:
        aside("Press “Add to report” under any figure to add it here.")
    for place, clipping in enumerate(kept):
        others = kept[:place] + kept[place + 1 :]
        picture, controls = st.container(border=True).columns([2, 3])
        if clipping.png:
            picture.image(clipping.png)
        with controls:
            aside(clipping.title)
            if stale := staleness(snapshot, clipping):
                st.markdown(f":orange[**{plain(stale)}**]")
            key = f"caption {snapshot.audit.key} {clipping.name}"
            st.text_area(
                "Caption",
                clipping.caption,
                key=key,
                on_change=_save_caption,
                args=(snapshot, clipping.name, key),
            )
            orders = {
                "Move up": [*others[: place - 1], clipping, *others[place - 1 :]] if place else None,
                "Move down": [*others[: place + 1], clipping, *others[place + 1 :]]
                if place < len(others)
                else None,
                "Remove": others,
            }
            with st.container(horizontal=True):
                for label, order in orders.items():
                    if st.button(label, key=f"{label} {clipping.name}", disabled=order is None):
                        save_clippings(snapshot, order or [])
                        st.rerun()
