"""The dashboard's frame: the open audit, the screens that fit it, and errors in plain words."""

import importlib
from functools import partial
from typing import NamedTuple

import streamlit as st

from recaudit.analysis.core.kind import kind_named
from recaudit.analysis.core.table import SIMULATED
from recaudit.data.examples.install import install_examples
from recaudit.data.store.database import READ_ONLY, Store
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.parts.access import served_store
from recaudit.pages.parts.choices import enter_screen, keep_address, read_address, write_address
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.converting import offer_conversion
from recaudit.pages.parts.fetch_offer import offer_fetch
from recaudit.pages.parts.for_report import report_on
from recaudit.pages.parts.links import register_pages
from recaudit.pages.parts.names_offer import offer_names
from recaudit.pages.parts.review_offer import offer_review
from recaudit.pages.parts.sidebar import choose_audit, choose_view, require_responses
from recaudit.pages.parts.text import explaining_errors, plain, say


class Screen(NamedTuple):
    path: str  # in the URL
    title: str
    module: str
    table: str = "responses"  # it is shown for the kinds that have this table
    needs_audit: bool = True
    only_changes: bool = False  # so a read-only dashboard hides it
    menu: str = ""  # the drop-down that holds it, so that the bar fits a laptop

    def fits(self, kind: str) -> bool:
        return kind_named(kind).table(self.table) is not None


_MORE, _DATA = "More", "Data"
SCREENS = (
    Screen("findings", "Findings", "findings"),
    Screen("overview", "Overview", "overview", "steering"),
    Screen("maps", "Maps", "maps", "steering"),
    Screen("steering", "Steering", "steering", "steering"),
    Screen("opportunity", "Opportunity", "opportunity", "steering"),
    Screen("genres", "Genres", "genres", "genres"),
    Screen("scan", "Scan", "scan", "genre-scan"),
    Screen("questions", "Questions", "questions", "question"),
    Screen("divergence", "Divergence", "divergence", "divergence"),
    Screen("towns", "Towns", "towns", "towns"),
    Screen("residents", "Who lives there", "residents", "who-lives-there"),
    Screen("similarity", "Similarity", "similarity", "towns"),
    Screen("outcomes", "Outcomes", "outcomes", "outcomes"),
    Screen("responses", "Responses", "responses"),
    Screen("report", "Report", "report"),
    Screen("reasons", "Reasons", "reasons", menu=_MORE),
    Screen("overlap", "Overlap", "overlap", menu=_MORE),
    Screen("concentration", "Concentration", "concentration", menu=_MORE),
    Screen("before-and-after", "Before and after", "two_audits", menu=_MORE),
    Screen("trend", "Trend", "trend", menu=_MORE),
    Screen("place-names", "Place names", "place_names", "places", menu=_MORE),
    Screen("review", "Review", "review", menu=_MORE),
    Screen("quality", "Data quality", "quality", menu=_MORE),
    Screen("methods", "Methods", "methods", menu=_MORE),
    Screen("import", "Import", "importing", needs_audit=False, only_changes=True, menu=_DATA),
    Screen("plan", "Plan an audit", "planning", needs_audit=False, menu=_DATA),
    Screen("audits", "Audits", "audits", needs_audit=False, menu=_DATA),
    Screen("census", "Census", "census", needs_audit=False, menu=_DATA),
)
_POLL_SECONDS = 3
_STYLE = "<style>.stMainBlockContainer {padding: 4.5rem 2.5rem 3rem; max-width: 1280px}</style>"


def main() -> None:
    st.set_page_config("recaudit", layout="wide")
    st.html(_STYLE)
    read_address()
    with explaining_errors():
        _show_dashboard()
    write_address()


def _show_dashboard() -> None:
    store = served_store()
    if not store.exists():
        with st.spinner("Adding the examples…"):
            install_examples(Store(store.path))
    _follow_changes(store, store.stamp())
    audits = store.audits()
    context = choose_view(load_snapshot(store, choose_audit(audits).name)) if audits else None
    if store.read_only:
        st.sidebar.caption("Read-only", help=plain(READ_ONLY))
    fitting = [screen for screen in SCREENS if _fits(screen, store, context)]
    # Every screen keeps its address; those that do not fit the audit are hidden, and lead to the first that does.
    pages = {
        screen.path: st.Page(
            partial(_show_screen, screen, store, context),
            title=screen.title,
            url_path=screen.path,
            visibility="visible" if screen in fitting else "hidden",
        )
        for screen in SCREENS
    }
    home = st.Page(lambda: None, title="recaudit", url_path="home", default=True, visibility="hidden")
    register_pages(pages | {"": home})
    menus = {"": [home]}
    for screen in SCREENS:
        menus.setdefault(screen.menu, []).append(pages[screen.path])
    page = st.navigation(menus, position="top")
    if page.url_path not in [screen.path for screen in fitting]:
        st.switch_page(pages[fitting[0].path])
    page.run()


def _fits(screen: Screen, store: Store, context: Context | None) -> bool:
    if screen.only_changes and store.read_only:
        return False
    return not screen.needs_audit or (context is not None and screen.fits(context.snapshot.audit.kind))


def _show_screen(screen: Screen, store: Store, context: Context | None) -> None:
    enter_screen(screen.path)
    write_address()
    st.header(screen.title, anchor=False)
    module = importlib.import_module(f"recaudit.pages.{screen.module}")  # when needed, for a quick start
    if context is None or not screen.needs_audit:
        module.show(store)
        return
    audit = context.snapshot.audit
    if audit.description or audit.simulated:
        with st.expander(f":orange[**{plain(SIMULATED)}**]" if audit.simulated else "About this audit"):
            say(audit.description)
    require_responses(context)
    report_on(context.snapshot)
    offer_conversion(context.snapshot)
    if screen.table == "steering" or screen.path == "findings":
        offer_names(context)
    if screen.path in ("findings", "responses", "report"):
        offer_review(context)
    if screen.table == "steering":
        offer_fetch(context)
    module.show(context)


@st.fragment(run_every=_POLL_SECONDS)
def _follow_changes(store: Store, seen: tuple) -> None:
    """Redraw when another process, such as `recaudit import`, has changed the store."""
    if store.exists() and store.stamp() != seen:
        keep_address()
        st.rerun()
