"""The sidebar: the audit, its filters, and what is compared with what."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from recaudit.analysis.core.selection import Selection, emptying_filter
from recaudit.data.audit import Audit, find_spelling
from recaudit.data.errors import BadSelectionError
from recaudit.data.examples.install import EXAMPLE_NAMES
from recaudit.data.references import default_comparison
from recaudit.data.store.snapshot import Snapshot
from recaudit.pages.parts.choices import (
    choose,
    choose_many,
    choose_or_none,
    forget,
    recall,
    remember,
)
from recaudit.pages.parts.context import FILTER_PREFIX, Context
from recaudit.pages.parts.style import add_rules
from recaudit.pages.parts.text import plain

_MAIN_FILTERS = 3
_MOST_LEVELS = 5000  # in a filter's list; a longer one holds the browser up for seconds
_MISSING = "_missing_audit"
_SINGLE_CHOICES, _UNUSED_FILTERS = "_single_choices", "_unused_filters"


def default_audit(audits: list[Audit]) -> str:
    """Return the user's latest, or else the first example."""
    own = [audit.name for audit in audits if audit.name not in EXAMPLE_NAMES]
    return own[-1] if own else audits[0].name


def audit_asked_for(audits: list[Audit]) -> Audit:
    by_name = {audit.name: audit for audit in audits}
    asked = "".join(recall("audit")[:1])
    known = find_spelling(asked, by_name)
    if asked and not known:
        st.session_state[_MISSING] = (asked, default_audit(audits))
        forget(lambda key: True)
    name = known or default_audit(audits)
    remember("audit", name)
    return by_name[name]


def warn_of_missing_audit(audit: Audit | None, path: str) -> None:
    """Say that the address named an audit that is not there, until the user moves on from what is shown instead."""
    if _MISSING in st.session_state:
        asked, shown, *screen = st.session_state[_MISSING]
        if audit and audit.name == shown and screen in ([], [path]):
            st.session_state[_MISSING] = (asked, shown, path)
            st.warning(plain(f"There is no audit named “{asked}”, so another is shown."))
        else:
            del st.session_state[_MISSING]


def choose_audit(audits: list[Audit]) -> None:
    with st.sidebar:
        choose("Audit", [audit.name for audit in audits], "audit", after=lambda: forget(lambda key: True))


def choose_view(snapshot: Snapshot) -> Context:
    factors = Context(snapshot, Selection()).varying()
    with st.sidebar:
        compare, reference = _comparison(snapshot, factors)
        st.session_state[_SINGLE_CHOICES], st.session_state[_UNUSED_FILTERS] = st.container(), {}
        folded = _folded(factors, compare)
        chosen = {factor: _filter(snapshot, factor) for factor in factors if factor not in folded}
        if folded:
            # A filter in use is never out of sight, and one that was just emptied does not fold away either.
            was_used = any(recall(FILTER_PREFIX + factor) for factor in folded)
            with st.expander("More filters", expanded=was_used):
                chosen |= {factor: _filter(snapshot, factor) for factor in folded}
        where = {factor: chosen[factor] for factor in factors if chosen[factor]}
        if where:
            st.button("Clear filters", on_click=forget, args=[lambda key: key.startswith(FILTER_PREFIX)])
    for factor in factors:
        for level in dict.fromkeys(filter(None, recall(FILTER_PREFIX + factor))):
            if find_spelling(level, snapshot.levels_of(factor)) is None:
                st.warning(
                    plain(f"The address asks for {factor} “{level}”, which this audit lacks. It is ignored.")
                )
    return Context(snapshot, Selection(where, compare, reference))


def _folded(factors: list[str], compare: str | None) -> list[str]:
    """Return the factors whose filters are folded away. One alone is not worth it."""
    by_weight = sorted(factors, key=lambda factor: factor not in (compare, "model", "city"))
    return by_weight[_MAIN_FILTERS:] if len(factors) > _MAIN_FILTERS + 1 else []


def _filter(snapshot: Snapshot, factor: str) -> list[str]:
    label = factor.replace("_", " ").capitalize()
    box = f"filter-{list(snapshot.levels).index(factor)}"
    levels, key, meaning = snapshot.levels_of(factor), FILTER_PREFIX + factor, None
    if len(levels) > _MOST_LEVELS:
        meaning = (
            f"Lists the first {_MOST_LEVELS:,} of {len(levels):,}. Search for the others under Responses."
        )
        asked = (find_spelling(level, levels) for level in filter(None, recall(key)))
        levels = list(dict.fromkeys([*levels[:_MOST_LEVELS], *filter(None, asked)]))
    with st.container(key=box):
        chosen = choose_many(label, levels, key, placeholder="All", help=meaning)
    if not chosen:
        st.session_state[_UNUSED_FILTERS][factor] = box
    return chosen


def in_place_of_filter(factor: str) -> DeltaGenerator:
    """Return the sidebar's place for a choice of one level, and hide the factor's filter unless it is in use."""
    if box := st.session_state[_UNUSED_FILTERS].pop(factor, None):
        add_rules(f"div:has(> .st-key-{box}) {{display: none}}")
    return st.session_state[_SINGLE_CHOICES]


def require_responses(context: Context) -> None:
    if not len(context.snapshot):
        raise BadSelectionError("This audit has no responses. Import a file under its name to fill it.")
    factor = emptying_filter(context.snapshot, context.selection.where)
    if factor:
        raise BadSelectionError(
            f"No response is left after the filter on {factor} ({' or '.join(context.selection.where[factor])}), "
            "together with the other filters. Change it in the sidebar."
        )


def _comparison(snapshot: Snapshot, factors: list[str]) -> tuple[str | None, str | None]:
    if not factors:
        return None, None
    default, _ = default_comparison(snapshot.audit, snapshot.levels)
    if default not in factors:
        # Addresses from the first release name a reference alone, and mean the first factor.
        default = factors[0] if any(recall("reference")) else None
    left, right = st.columns(2)
    with left:
        compare = choose_or_none(
            "Compare",
            factors,
            "compare",
            default=default,
            after=lambda: remember("reference"),
            placeholder="Choose",
            help="The factor whose levels are compared, with every other factor held equal.",
        )
    if compare is None:
        return None, None
    with right:
        reference = choose_or_none(
            "Against",
            snapshot.levels_of(compare),
            "reference",
            default=default_comparison(snapshot.audit, snapshot.levels, compare)[1],
            placeholder="Choose",
            help="The reference level. Fair-housing testers often compare with White as well as with neutral.",
        )
    return compare, reference
