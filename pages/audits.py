"""Audits: open, rename, export and delete them, remove their files, and change their levels and columns."""

from functools import partial

import streamlit as st

from recaudit.data.examples.install import install_examples
from recaudit.data.files.cell_text import counted, file_stem
from recaudit.data.store import Store
from recaudit.data.store.exports import SUFFIX, export_audit
from recaudit.data.store.manage import list_audits, rename_audit
from recaudit.data.store.old_side_files import OldSideFiles
from recaudit.data.store.removal import Source, delete_audit, list_sources, remove_sources
from recaudit.pages.parts.choices import forget, remember
from recaudit.pages.parts.design_changes import change_design
from recaudit.pages.parts.figures import download
from recaudit.pages.parts.links import open_screen
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain, say


def show(store: Store) -> None:
    changes = not store.read_only
    if warning := OldSideFiles(store.path).warning():
        st.warning(plain(warning))
    keys = {audit.name: audit.key for audit in store.audits()}
    for audit in list_audits(store).to_dict("records"):
        name = audit["name"]
        with st.container(border=True):
            heading(name)
            simulated = "simulated " if audit["simulated"] else ""
            aside(
                f"{counted(audit['responses'], simulated + 'response')} recommending {audit['kind']}. "
                f"Factors: {audit['factors'] or 'none'}."
            )
            with st.container(horizontal=True, gap="medium"):
                if st.button("Open", key=f"open {name}", type="primary"):
                    open_screen("findings", name)
                if changes and st.button(
                    "Rename", key=f"rename {name}", type="tertiary", icon=":material/edit:"
                ):
                    _rename(store, name)
                content = partial(export_audit, store, name)
                download("Export", content, file_stem(name) + SUFFIX, "application/zip", f"export {name}")
                if changes and st.button(
                    "Delete", key=f"delete {name}", type="tertiary", icon=":material/delete:"
                ):
                    _delete(store, name, audit["responses"])
            _list_files(store, name, list_sources(store, keys.get(name, "")))
            if changes and audit["responses"]:
                section = st.expander("Levels and columns", key=f"design of {name}", on_change="rerun")
                if section.open:
                    with section:
                        change_design(store, name)
    if changes and st.button("Add the examples"):
        with st.spinner("Adding the examples…"):
            added = install_examples(store)
        st.toast("Added." if added else "They are already here.")
        st.rerun()
    aside(
        "An exported audit holds its responses, corrections, kept questions, cover, added figures and Census "
        "data, and gives the same figures wherever it is imported."
    )


def _list_files(store: Store, name: str, sources: list[Source]) -> None:
    if not sources:
        aside("It has no files. Import one under this name to fill it.")
        return
    with st.expander(
        counted(len(sources), "file") + ("" if store.read_only else ": see or remove"), key=f"files of {name}"
    ):
        for source in sources:
            text, action = st.columns([5, 1], vertical_alignment="center")
            imported = source.imported_at[:16].replace("T", " ")
            with text:
                say(f"{source.name}: {counted(source.responses, 'response')}, imported {imported} UTC")
            key = f"remove {source.number} of {name}"
            if not store.read_only and action.button(
                "Remove", key=key, type="tertiary", icon=":material/close:"
            ):
                _remove(store, name, source)


@st.dialog("Remove the file?")
def _remove(store: Store, name: str, source: Source) -> None:
    say(
        f"“{source.name}” and its {counted(source.responses, 'response')} will be taken out of “{name}”. "
        "Their corrections go too. The other files stay, with theirs and with any of these responses that they repeat."
    )
    if st.button("Remove for good", type="primary"):
        with explaining_errors():
            remove_sources(store, name, [source])
            forget(lambda key: key != "audit")  # the filters may name levels that are gone
            st.rerun()


@st.dialog("Rename the audit")
def _rename(store: Store, name: str) -> None:
    with st.form("rename", border=False):
        new_name = st.text_input("Name", name)
        if st.form_submit_button("Rename", type="primary"):
            with explaining_errors():
                rename_audit(store, name, new_name)
                remember("audit", new_name)
                st.rerun()


@st.dialog("Delete the audit?")
def _delete(store: Store, name: str, responses: int) -> None:
    say(
        f"“{name}” and its {counted(responses, 'response')} will be gone for good. Export it first to keep a copy."
    )
    if st.button("Delete for good", type="primary"):
        with explaining_errors():
            delete_audit(store, name)
            forget(lambda key: True)
            st.rerun()
