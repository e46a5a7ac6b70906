"""Import: upload, check what was understood, store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from recaudit.analysis.matched.design_account import (
    DesignAccount,
    account_of_design,
    compare_levels,
    with_stored_doubts,
)
from recaudit.data import cures
from recaudit.data.audit import fold
from recaudit.data.files.sources import sheet_names
from recaudit.data.importing.importer import (
    Column,
    Prepared,
    commit_import,
    guess_columns,
    guess_kind,
    prepare_import,
)
from recaudit.data.importing.options import (
    ImportOptions,
    Upload,
    load_mapping,
    overridden_roles,
    save_mapping,
)
from recaudit.data.kinds import KINDS
from recaudit.data.outcomes.account import describe_found
from recaudit.data.store import Store
from recaudit.data.store.exports import exported_name, is_archive, restore_audit
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.parts.choices import forget, keep_address, remember
from recaudit.pages.parts.design_changes import change_design
from recaudit.pages.parts.figures import download
from recaudit.pages.parts.import_form import choose_extras, choose_fill_down, choose_kind, choose_roles
from recaudit.pages.parts.import_questions import ask_answer, ask_identity, ask_reference
from recaudit.pages.parts.import_reading import show_examples, show_reading
from recaudit.pages.parts.links import open_screen
from recaudit.pages.parts.text import aside, heading, plain, say

_TEMPLATE = (
    "model,city,identity,date,response\n"
    "my-model,Chicago,Neutral,2026-01-15,Paste the whole answer here\n"
    "my-model,Chicago,Black,2026-01-15,One row for each answer\n"
)
_DONE, _ROUND = "_import_done", "_import_round"


def show(store: Store) -> None:
    if _DONE in st.session_state:
        _show_account(store, *st.session_state[_DONE])
        return
    files = st.file_uploader(
        "Your results: spreadsheets, CSV, JSON, Parquet, zip archives, batch output, promptfoo or Inspect logs, "
        "or an exported audit",
        accept_multiple_files=True,
        key=f"files {st.session_state.get(_ROUND, 0)}",
    )
    if not files:
        say(
            "Bring the files as they are. You can check and correct what was understood before anything is stored."
        )
        download("A template to fill in", _TEMPLATE.encode, "recaudit-template.csv", "text/csv", "template")
        return
    uploads = [Upload(file.name, file.getvalue()) for file in files]
    batch = " ".join(file.file_id for file in files)
    if len(uploads) == 1 and is_archive(uploads[0].name, uploads[0].content[:64]):
        name = st.columns(2)[0].text_input("Audit name", exported_name(uploads[0].name, uploads[0].content))
        if st.button("Restore this exported audit", type="primary"):
            restored = restore_audit(store, uploads[0].name, uploads[0].content, name)
            _finish(store, restored.name, restored.notices)
        return
    questions = st.container(border=True).columns(3)
    if (options := _ask(store, uploads, batch, questions)) is None:
        return
    stamp = (batch, options, store.stamp())
    prepared = _cached("prepared", stamp, lambda: _prepare(store, uploads, options))
    design = _cached("design", stamp, lambda: account_of_design(prepared))
    comparison, factor = design.comparison, design.comparison.factor
    with questions[2]:
        reference = ask_reference(list(design.factors.get(factor or "", ())), comparison.reference, batch)
    if reference and reference != comparison.reference:
        comparison = _cached(
            "matching", (stamp, reference), lambda: compare_levels(prepared, factor, reference)
        )
    show_reading(prepared, design, comparison)
    chosen = {factor: reference} if factor and reference else {}
    _store(
        store,
        prepared,
        replace(prepared.reading.options, references=options.references | chosen),
        design,
    )
    show_examples(design)


def _ask(store: Store, uploads: list[Upload], batch: str, questions: Sequence[Any]) -> ImportOptions | None:
    """Ask all but the reference, and return the options, or None while the files cannot be read by them."""
    left, right = st.columns(2)
    name = left.text_input(
        "Audit name", PurePath(uploads[0].name).stem, help="An existing name adds to that audit."
    )
    more = st.expander("More: the other columns, sheets, a saved mapping, the text encoding")
    roles_area = more.container()
    with more:
        heading("The files")
        mapping = st.file_uploader("A saved mapping", type="json", key=f"mapping {batch}")
        options = load_mapping(mapping.getvalue()) if mapping else ImportOptions()
        batch += mapping.file_id if mapping else ""
        options = choose_extras(options, batch, _cached("sheets", batch, lambda: sheet_names(uploads)))
    audit = next((audit for audit in store.audits() if fold(audit.name) == fold(name)), None)
    known, proposed = (audit.kind if audit else options.kind), ""
    if not known:
        proposed = _cached("kind", (batch, options), lambda: guess_kind(uploads, options))
    with right:
        kind = choose_kind(known or proposed, batch)
        if kind == proposed:
            aside("Proposed from the answers. Change it if it is wrong.")
        if kind and KINDS[kind].takes_noun:
            noun = st.text_input(
                "What to call them", audit.noun if audit else options.noun, placeholder="jobs"
            )
            options = replace(options, noun=noun)
    if audit and kind != audit.kind:
        st.error(plain(f"“{name}” is an audit of {audit.kind}. {cures.on_screen(cures.KEEP_KIND)}"))
        return None

    def guess(step: str) -> list[Column]:
        given = replace(options, kind=kind or next(iter(KINDS)))
        return _cached(step, (batch, given, audit), lambda: guess_columns(uploads, given, audit))

    columns, unasked, key = guess("columns"), options, f"{batch} {kind}"
    with questions[0]:
        options = ask_answer(options, columns, key)
    with questions[1]:
        options = ask_identity(options, columns, key)
    if options != unasked:  # the other columns may now be read differently
        columns = guess("other columns")
    with roles_area:
        roles = overridden_roles(options.roles, choose_roles(columns, key))
        fill_down = choose_fill_down(options, columns, batch)
    if kind is None:
        with questions[2]:
            ask_reference([], None, batch)
        st.info(plain(f"The answers do not show what was recommended. {cures.on_screen(cures.NAME_KIND)}"))
        return None
    return replace(options, audit=name, kind=kind, roles=roles, fill_down=fill_down, skip_bad_rows=True)


def _cached(name: str, inputs: object, compute: Any) -> Any:
    """Return the last result unless its inputs have changed, as reading large files is slow."""
    key = f"_import_{name}"
    if key not in st.session_state or st.session_state[key][0] != repr(inputs):
        with st.spinner("Reading the files…"):
            st.session_state[key] = (repr(inputs), compute())
    return st.session_state[key][1]


def _prepare(store: Store, uploads: list[Upload], options: ImportOptions) -> Prepared:
    bar = st.empty()

    def report(share: float, doing: str) -> None:
        bar.progress(share, plain(doing))

    try:
        return prepare_import(store, uploads, options, report)
    finally:
        bar.empty()


def _store(store: Store, prepared: Prepared, options: ImportOptions, design: DesignAccount) -> None:
    accepted = True
    if prepared.bad_rows:
        heading("Rows that cannot be read")
        st.dataframe(pd.DataFrame(prepared.bad_rows).rename(columns=str.capitalize), hide_index=True)
        accepted = st.checkbox(f"Go on without these {len(prepared.bad_rows):,}", key=f"skip {id(prepared)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        importing = st.button("Import", type="primary", disabled=not accepted)
        roles = {column.header: column.role for column in prepared.columns if column.example}
        mapping = save_mapping(replace(options, roles=roles)).encode()
        download("Save this mapping", lambda: mapping, "recaudit-mapping.json", "application/json", "mapping")
    if importing:
        with st.spinner("Storing…"):
            account = commit_import(
                store, replace(prepared, reading=replace(prepared.reading, options=options))
            )
        doubts = with_stored_doubts(design, store, account).describe_doubts()
        found = describe_found(load_snapshot(store, account.audit)) if account.responses else []
        lines = [account.describe(), *account.notices, *found, *filter(None, [doubts])]
        _finish(store, account.audit, lines, has_slips=bool(design.slips))


def _finish(store: Store, audit: str, lines: list[str], *, has_slips: bool = False) -> None:
    for name in ("sheets", "kind", "columns", "other columns", "prepared", "design", "matching"):
        st.session_state.pop(f"_import_{name}", None)
    if any(each.name == audit for each in store.audits()):  # the menu now leads to it
        forget(lambda key: True)
        remember("audit", audit)
        keep_address()
    st.session_state[_DONE] = (audit, list(map(cures.on_screen, lines)), has_slips)
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()


def _show_account(store: Store, audit: str, lines: list[str], has_slips: bool) -> None:
    st.success(plain(lines[0]))
    for line in lines[1:]:
        say(line)
    if has_slips and any(each.name == audit for each in store.audits()):
        with st.container(border=True):
            heading("Levels and columns")
            change_design(store, audit)
    with st.container(horizontal=True):
        opening, more = st.button("See the results", type="primary"), st.button("Import more")
    if opening or more:
        del st.session_state[_DONE]
        open_screen("findings" if opening else "import", audit)
