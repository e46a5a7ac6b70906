"""Census: the data in use, and bringing official data, your own areas or a city's zips."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from recaudit.analysis.housing.areas import census_marks, geography
from recaudit.data.census.acs import five_years_to
from recaudit.data.census.fetch import YEARS, default_address, fetch_census
from recaudit.data.census.in_force import BUNDLED
from recaudit.data.census.loading.loader import import_census, reset_census
from recaudit.data.census.loading.own_columns import MEASURES, Hints
from recaudit.data.census.status import (
    audits_on_other_data,
    census_status,
    places_status,
    update_census,
    vintage_warning,
)
from recaudit.data.errors import BadSelectionError
from recaudit.data.importing.options import Upload
from recaudit.data.kinds import KINDS
from recaudit.data.places.city_zips import set_city_zips, zips_listed, zips_of_city, zips_of_metro
from recaudit.data.places.own_areas import load_areas
from recaudit.data.store import Store
from recaudit.data.store.snapshot import Snapshot, load_snapshot
from recaudit.pages.parts.choices import choose, recall, section
from recaudit.pages.parts.import_form import choose_encoding
from recaudit.pages.parts.links import open_screen
from recaudit.pages.parts.plain_tables import label_of, show_rows
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain, say

_DONE = "_census_done"
_USUAL, _METRO, _NAMED, _OWN_LIST = (
    "Its usual zips",
    "Its metro area",
    "Those of a city that I name",
    "My own list",
)


def show(store: Store) -> None:
    opened = [audit for audit in store.audits() if audit.name in recall("audit")]
    kind = KINDS[opened[0].kind] if opened else None
    name = opened[0].name if kind and kind.rests_on_census else None
    if store.read_only:
        _in_use(store, name)
        return
    parts: dict[str, Callable[[], None]] = {
        "Official data": partial(_official, store, name),
        "Upload Census files": partial(_upload, store),
    }
    if kind and kind.rests_on_census_zips:
        parts["A city's zips"] = lambda: _city_zips(load_snapshot(store, opened[0].name))
    if kind and kind.takes_own_areas:
        parts = {"Your areas": lambda: _own_areas(load_snapshot(store, opened[0].name))} | parts
    part = section("census.part", list(parts))
    if done := st.session_state.pop(_DONE, None):
        st.success("  \n".join(map(plain, done)))
    parts[part]()


def _change(action: Callable[[], list[str] | None]) -> None:
    """Run the action, then redraw the screen with the lines that it returns."""
    with explaining_errors():
        with st.spinner("Working…"):
            st.session_state[_DONE] = action() or ["Done."]
        st.rerun()


def _official(store: Store, audit: str | None) -> None:
    say(
        "recaudit ships with 3 of the opportunity index's 7 measures, and approximate zip outlines. Fetching "
        "brings all 7, official outlines, and data on towns and tracts from the Census Bureau, for every audit. "
        "It needs no key, downloads several hundred megabytes, and changes nothing unless it finishes."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        year = st.selectbox("Survey", YEARS, format_func=five_years_to, width=220)
        pressed = st.button("Fetch from the Census Bureau", type="primary")
    if pressed:
        bar = st.progress(0.0)

        def progress(share: float, name: str) -> None:
            bar.progress(share, plain(name))

        _change(partial(fetch_census, store, year=year, base_url=default_address(), progress=progress))
    _in_use(store, audit)


def _in_use(store: Store, audit: str | None) -> None:
    heading("In use")
    if audit:
        aside(f"For “{audit}”.")
        for sentence in places_status(store, audit):
            say(sentence)
            if st.button("Its place names", icon=":material/arrow_forward:", type="tertiary"):
                open_screen("place-names", audit)
    for name, sentence in audits_on_other_data(store).items():
        with st.container(border=True):
            say(f"{sentence} A new version of recaudit does not change that. What you fetch or upload does.")
            if not store.read_only:
                with st.popover("Update its Census data", key=f"update {name}"):
                    say(
                        "It will use the same data as a new audit here, and its figures may change. "
                        "Export it first to keep them."
                    )
                    if st.button("Update it", key=f"confirm update {name}"):
                        _change(partial(update_census, store, name))
    status = census_status(store, audit)
    if warning := vintage_warning(status):
        st.warning(plain(warning))
    show_rows(
        status.assign(measure=status["measure"].map(label_of)),
        {"areas": st.column_config.NumberColumn("Areas", format="%,d")},
    )
    if (status["source"] != BUNDLED).any() and not store.read_only:
        with st.popover("Go back to the bundled data"):
            say(
                "Everything fetched or uploaded here is dropped, for every audit, and their figures change "
                "accordingly. A restored audit keeps the data that its export brought."
            )
            if st.button("Drop it"):
                _change(partial(reset_census, store))


def _upload(store: Store) -> None:
    say(
        "Takes data.census.gov downloads, API replies and summary files for zips (ZCTAs), places or tracts, your own "
        "table by zip or tract, the Bureau's tract gazetteer, and outlines of zips or tracts as "
        "GeoJSON, GeoPackage or a zipped shapefile. It holds for every audit. Outlines of neighbourhoods add "
        "their names to the audits of neighbourhoods and suburbs that are here now."
    )
    with st.form("census files", border=False):
        files = st.file_uploader("Files", accept_multiple_files=True)
        vintage = st.text_input("Vintage", placeholder="From the file's name, or type the last year: 2023")
        hints = _choose_hints("zip", vintage)
        if st.form_submit_button("Load", type="primary"):
            _change(lambda: import_census(store, _uploads(files), hints))


def _own_areas(snapshot: Snapshot) -> None:
    st.markdown(
        "Upload a table with a row for each area and columns such as `pct_black`, `population` or `median_income`. "
        "A lookup (name, area) and outlines (GeoJSON, GeoPackage or a zipped shapefile) are optional."
    )
    aside(census_marks(snapshot)[-1])
    cities = snapshot.levels_of("city") if "city" in snapshot.levels else []
    with st.form("area files", border=False):
        files, city = st.file_uploader("Files", accept_multiple_files=True), None
        if len(cities) > 1:
            city = st.selectbox("City", cities, index=None, placeholder="As the files' city column says")
        hints = _choose_hints("area, name, city")
        if st.form_submit_button("Load", type="primary"):
            _change(lambda: load_areas(snapshot, _uploads(files), city=city, hints=hints))


def _uploads(files: list[UploadedFile]) -> list[Upload]:
    if not files:
        raise BadSelectionError("Choose a file first.")
    return [Upload(file.name, file.getvalue()) for file in files]


def _choose_hints(roles: str, vintage: str = "") -> Hints:
    encoding = choose_encoding("census encoding")
    with st.expander("If a column is not recognised"):
        text = st.text_area("Columns, one a line", placeholder="pct_black=Black residents (%)")
        st.caption(
            f"Before the equals sign: {', '.join(f'`{name}`' for name in [*roles.split(', '), *MEASURES])}."
        )
        shares = st.selectbox(
            "Shares are", ["percent", "fraction"], index=None, placeholder="Told from the values"
        )
    lines = [line.partition("=") for line in text.splitlines() if line.strip()]
    return Hints({name.strip(): header.strip() for name, _, header in lines}, shares, vintage, encoding)


def _city_zips(snapshot: Snapshot) -> None:
    cities, audit = geography(snapshot).cities, snapshot.audit
    if not cities:
        raise BadSelectionError("This audit has no responses, and so no city.")
    say("A city's zips set the scale of its opportunity index, and what counts as outside it, in this audit.")
    with st.columns(2)[0]:
        label = choose("City", list(cities), "one.city")
        city = cities[label]
        if city is None:
            st.info(
                plain(f"“{label}” was not recognised, or several cities have that name. Say which is meant.")
            )
        else:
            chosen = ", as chosen" if label in audit.city_zips else ""
            say(f"{city.label} has {len(city.zips):,} zips{chosen}.")
        start = _OWN_LIST if label in audit.city_zips else _USUAL if city else _NAMED
        choices = (_USUAL, _METRO, _NAMED, _OWN_LIST)
        choice = st.radio("Use", choices, choices.index(start), key=f"zips of {label}")
        with st.form("city zips", border=False):
            zips: Callable[[], list[str]] = list
            if choice == _METRO:
                zips = partial(zips_of_metro, city, snapshot.edition)
            elif choice == _NAMED:
                named = st.text_input("City and state", placeholder="Portland, ME")
                zips = partial(zips_of_city, named, snapshot.edition)
            elif choice == _OWN_LIST:
                listed = st.text_area("Zips", " ".join(sorted(city.zips if city else ())))
                zips = partial(zips_listed, listed, snapshot.edition)
            if st.form_submit_button("Apply", type="primary"):
                _change(lambda: set_city_zips(snapshot.store, audit.name, label, zips()))
