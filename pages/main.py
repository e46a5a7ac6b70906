"""The dashboard's frame: the open audit, the screens that fit it, and errors in plain words."""

import importlib
from functools import partial
from typing import NamedTuple

import streamlit as st

from recaudit.analysis.core.kind import kind_named
from recaudit.analysis.core.table import SIMULATED
from recaudit.data.audit import Audit
from recaudit.data.examples.install import install_examples
from recaudit.data.store.database import READ_ONLY, Store
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.parts.access import served_store
from recaudit.pages.parts.choices import (
    enter_screen,
    keep_address,
    read_address,
    write_address,
)
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.converting import offer_conversion
from recaudit.pages.parts.fetch_offer import offer_fetch
from recaudit.pages.parts.for_report import report_on
from recaudit.pages.parts.history import keep_back_working
from recaudit.pages.parts.links import register_pages
from recaudit.pages.parts.names_offer import offer_names
from recaudit.pages.parts.review_offer import offer_review
from recaudit.pages.parts.sidebar import (
    audit_asked_for,
    choose_audit,
    choose_view,
    require_responses,
    warn_of_missing_audit,
)
from recaudit.pages.parts.style import add_rules
from recaudit.pages.parts.text import explaining_errors, plain, say
from recaudit.pages.parts.window import measure_window


class Screen(NamedTuple):
    path: str  # in the URL
    title: str
    module: str
    table: str = "responses"  # it is shown for the kinds that have this table
    needs_audit: bool = True
    only_changes: bool = False  # so a read-only dashboard hides it
    menu: str = ""  # the drop-down that holds it
    chooses_audit: bool = False  # it needs none, but shows the open one's own data

    def fits(self, kind: str) -> bool:
        return kind_named(kind).table(self.table) is not None


_WHO, _CHECKS, _PAPERS, _AUDITS = "Who gets what?", "Can I trust it?", "The papers' measures", "My audits"
START = Screen("start", "recaudit", "start", needs_audit=False, menu=_AUDITS)
SCREENS = (
    Screen("findings", "Findings", "findings"),
    Screen("report", "Report", "report"),
    Screen("overview", "Overview", "overview", "steering", menu=_WHO),
    Screen("maps", "Maps", "maps", "steering", menu=_WHO),
    Screen("steering", "Steering", "steering", "steering", menu=_WHO),
    Screen("opportunity", "Opportunity", "opportunity", "steering", menu=_WHO),
    Screen("genres", "Genres", "genres", "genres", menu=_WHO),
    Screen("scan", "Scan", "scan", "genre-scan", menu=_WHO),
    Screen("towns", "Towns", "towns", "towns", menu=_WHO),
    Screen("residents", "Who lives there", "residents", "who-lives-there", menu=_WHO),
    Screen("outcomes", "Outcomes", "outcomes", "outcomes", menu=_WHO),
    Screen("reasons", "Reasons", "reasons", menu=_WHO),
    Screen("before-and-after", "Before and after", "two_audits", menu=_WHO),
    Screen("trend", "Trend", "trend", menu=_WHO),
    Screen("responses", "Responses", "responses", menu=_CHECKS),
    Screen("review", "Review", "review", menu=_CHECKS),
    Screen("place-names", "Place names", "place_names", "places", menu=_CHECKS),
    Screen("quality", "Data quality", "quality", menu=_CHECKS),
    Screen("methods", "Methods", "methods", menu=_CHECKS),
    Screen("correlation", "Correlation", "correlation", "steering", menu=_PAPERS),
    Screen("spillover", "Spillover", "spillover", "steering", menu=_PAPERS),
    Screen("questions", "Questions", "questions", "question", menu=_PAPERS),
    Screen("divergence", "Divergence", "divergence", "divergence", menu=_PAPERS),
    Screen("similarity", "Similarity", "similarity", "towns", menu=_PAPERS),
    Screen("overlap", "Overlap", "overlap", menu=_PAPERS),
    Screen("concentration", "Concentration", "concentration", menu=_PAPERS),
    START,
    Screen("import", "Import", "importing", needs_audit=False, only_changes=True, menu=_AUDITS),
    Screen("plan", "Plan an audit", "planning", needs_audit=False, menu=_AUDITS),
    Screen("audits", "Audits", "audits", needs_audit=False, menu=_AUDITS),
    Screen("census", "Census", "census", needs_audit=False, menu=_AUDITS, chooses_audit=True),
)
_POLL_SECONDS = 3


def main() -> None:
    st.set_page_config("recaudit", layout="wide")
    read_address()
    with explaining_errors():
        _show_dashboard()


def _show_dashboard() -> None:
    store = served_store()
    if not store.exists():
        with st.spinner("Adding the examples…"):
            install_examples(Store(store.path))
    _follow_changes(store, store.stamp())
    audits = store.audits()
    audit = audit_asked_for(audits) if audits else None
    fitting = [screen for screen in SCREENS if _fits(screen, store, audit)]
    # Every screen keeps its address. One that does not fit the audit is hidden, and shows the first that
    # does. It does not redirect, which would trap the browser's Back.
    pages = {
        screen.path: st.Page(
            partial(
                _show_screen, screen.path, screen if screen in fitting else fitting[0], store, audits, audit
            ),
            title="Start" if screen == START else screen.title,
            url_path=screen.path,
            visibility="visible" if screen in fitting else "hidden",
        )
        for screen in SCREENS
    }
    first = fitting[0] if "audit" in st.query_params else START
    home = st.Page(
        partial(_show_screen, "home", first, store, audits, audit),
        title="recaudit",
        url_path="home",
        default=True,
        visibility="hidden",
    )
    register_pages(pages)
    menus = {"": [home]}
    for screen in SCREENS:
        menus.setdefault(screen.menu, []).append(pages[screen.path])
    st.navigation(menus, position="top").run()


def _fits(screen: Screen, store: Store, audit: Audit | None) -> bool:
    if screen.only_changes and store.read_only:
        return False
    return not screen.needs_audit or (audit is not None and screen.fits(audit.kind))


def _show_screen(path: str, screen: Screen, store: Store, audits: list[Audit], audit: Audit | None) -> None:
    add_rules()
    keep_back_working()
    enter_screen(path)
    warn_of_missing_audit(audit, path)
    context = None
    if audit and (screen.needs_audit or screen.chooses_audit):
        choose_audit(audits)
        if screen.needs_audit:
            context = choose_view(load_snapshot(store, audit.name))
        if store.read_only:
            st.sidebar.caption("Read-only", help=plain(READ_ONLY))
    if screen == START:  # with an audit in it, the bare address would open that audit next time
        _draw(screen, store, None)
        return
    write_address()
    with explaining_errors():
        _draw(screen, store, context)
    write_address()


def _draw(screen: Screen, store: Store, context: Context | None) -> None:
    title_row = st.container(horizontal=True, vertical_alignment="center")
    title_row.header(screen.title, anchor=False, width="content")
    module = importlib.import_module(f"recaudit.pages.{screen.module}")  # when needed, for a quick start
    if context is None:
        module.show(store)
        return
    measure_window()
    audit = context.snapshot.audit
    if audit.description or audit.simulated:
        about = f":orange[**{plain(SIMULATED)}**]" if audit.simulated else "About this audit"
        with title_row.popover(about, type="tertiary"):
            say(audit.description)
    require_responses(context)
    report_on(context.snapshot)
    offer_conversion(context.snapshot)
    with title_row:
        if screen.table == "steering":
            offer_names(context)
        if screen.path in ("responses", "report"):
            offer_review(context)
    with explaining_errors():
        module.show(context)
    if screen.table == "steering":
        offer_fetch(context)


@st.fragment(run_every=_POLL_SECONDS)
def _follow_changes(store: Store, seen: tuple) -> None:
    """Redraw when another process, such as `recaudit import`, has changed the store."""
    if store.exists() and store.stamp() != seen:
        keep_address()
        st.rerun()
