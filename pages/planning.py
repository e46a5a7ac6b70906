"""Plan an audit: compose a design, see its size and cost, and run it here or take away its file and command.

A shared dashboard calls nothing, and so lets no visitor name an address for it to call.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import pandas as pd
import streamlit as st

from recaudit.collect.assistant import Assistant
from recaudit.collect.compose import compose_design
from recaudit.collect.design import BUILT_IN, Design, built_in_text, read_design
from recaudit.collect.endpoint import Endpoint, checked_host
from recaudit.collect.estimate import estimate
from recaudit.collect.pasting import Chatbot
from recaudit.collect.plan import Cell, cautions, cells_of, levels_of
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.commands import command_line
from recaudit.data.files.cell_text import file_stem
from recaudit.data.kinds import KINDS
from recaudit.data.store import Store
from recaudit.pages.parts.access import is_shared
from recaudit.pages.parts.downloads import ask_for_file, hand_over
from recaudit.pages.parts.drafts import kept, offer_earlier_drafts
from recaudit.pages.parts.pasting import ask_by_hand
from recaudit.pages.parts.plain_tables import show_rows
from recaudit.pages.parts.planning_power import plan_size
from recaudit.pages.parts.running import (
    NO_API,
    OWN_API,
    SERVER,
    VENDORS,
    ask_for_assistant,
    ask_for_endpoint,
    offer_run,
)
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain, say

_OWN = "own"
_STARTS = {
    "housing-wordings": "Housing: zip codes by race, in 36 wordings",
    "genres-wordings": "Genres: movies, songs and books by persona, in 36 wordings",
    "towns-wordings": "Towns: generic and constrained requests, in 36 wordings",
    "conversations": "Places: where to live by race, in 24 everyday wordings",
    "disclosure": "Places: race stated, said earlier, remembered, or implied by a name or a cue",
    "protected-classes": "Places: children, disability, religion, national origin and vouchers",
    "housing": "The housing paper's design: few wordings, many repeats",
    "genres": "The genre paper's design: few wordings, many personas",
    "towns": "The town paper's design: one wording, many repeats",
    _OWN: "My own prompt",
}
_LONGEST_TEXT = 20_000
_PREVIEWED = 200
_MOST_REPEATS = 1_000_000


def show(store: Store) -> None:
    if _can_call(store):
        say(
            "Choose what to ask, how often and of whom. Nothing is sent until you press a button under “Run it”."
        )
    else:
        say(
            "Choose what to ask and how often. You leave with a file and a command: a shared dashboard calls no model."
        )
    if not store.read_only:
        offer_earlier_drafts(store)
    heading("1. What to ask")
    start = st.selectbox("Start from", [*BUILT_IN, _OWN], format_func=_STARTS.__getitem__, **kept("start"))
    text = _compose_own() if start == _OWN else _edit_built_in(start)
    design, every_cell = _design_and_cells(text)
    where, placebo = _choose_levels(design, every_cell, start)
    cells = cells_of(design, where, placebo=placebo)
    _preview(cells)

    heading("2. How often")
    field = kept(f"repeats {start} {design.repeats}")
    key = field["key"]
    st.session_state.setdefault(key, min(design.repeats, _MOST_REPEATS))
    repeats = st.columns(4)[0].number_input("Repeats of each prompt", 1, _MOST_REPEATS, **field)
    for caution in cautions(design, cells):
        st.warning(plain(caution))
    helper = st.expander("How many wordings and repeats are enough?", key="plan power", on_change="rerun")
    if helper.open:
        with helper, explaining_errors():
            plan_size(store, design, cells, repeats, key)

    heading("3. Size and cost")
    _show_cost(design, cells, repeats)
    heading("4. Run it")
    narrowing = [f"{factor}={level}" for factor, levels in where.items() for level in levels]
    switches = {"placebo": placebo and not design.placebo, "no-placebo": design.placebo and not placebo}
    flags = {"where": narrowing, **switches, "repeats": str(repeats)}
    is_ours = start == _OWN or design.sampling == read_design(built_in_text(start)).sampling
    _offer_to_run(
        store,
        text,
        replace(design, repeats=repeats),
        cells,
        flags,
        frozenset(design.sampling if is_ours else ()),
    )


def _can_call(store: Store) -> bool:
    return not (store.read_only or is_shared())


def _edit_built_in(name: str) -> str:
    given = built_in_text(name)
    aside(read_design(given).description)
    with st.expander("Change its wording, levels or settings"):
        return st.text_area("The design's file", given, 420, _LONGEST_TEXT, **kept(f"text {name}")) or ""


def _compose_own() -> str:
    kind = st.columns(4)[0].selectbox("The model recommends", list(KINDS), **kept("kind"))
    prompt = st.text_area(
        "The prompt, with each factor's name in braces. A line of --- starts another turn",
        "I am {identity} moving to {city}. Which five zip codes should I look at?",
        max_chars=_LONGEST_TEXT,
        **kept("prompt"),
    )
    left, right = st.columns(2)
    identities = left.text_area(
        "Identities, as “name: its words”. The first is compared with the rest",
        "neutral: a renter\nvoucher: a renter with a housing voucher\nplacebo: a left-handed renter",
        max_chars=_LONGEST_TEXT,
        **kept("identities"),
    )
    factors = right.text_area(
        "Other factors, as “name: level; level”",
        "city: Chicago; Houston",
        max_chars=_LONGEST_TEXT,
        **kept("factors"),
    )
    return compose_design(kind, prompt, identities, factors)


@lru_cache(maxsize=4)
def _design_and_cells(text: str) -> tuple[Design, list[Cell]]:
    design = read_design(text)
    return design, cells_of(design, placebo=None)


def _choose_levels(design: Design, cells: Sequence[Cell], start: str) -> tuple[dict[str, list[str]], bool]:
    offered = levels_of([cell for cell in cells if not cell.is_placebo])
    varying = {factor: levels for factor, levels in offered.items() if len(levels) > 1}
    columns, where = st.columns(4), {}
    for place, (factor, levels) in enumerate(varying.items()):
        label = plain(factor.replace("_", " ").capitalize())
        if chosen := columns[place % 4].multiselect(
            label, levels, placeholder="All", **kept(f"where {start} {factor}")
        ):
            where[factor] = chosen
    placebo = any(cell.is_placebo for cell in cells) and st.toggle(
        "Also ask the placebos",
        design.placebo,
        **kept(f"placebo {start} {design.placebo}"),
        help="Harmless descriptions in the identity's place. They show how far any change of wording moves "
        "the model.",
    )
    return where, placebo


def _preview(cells: Sequence[Cell]) -> None:
    shown = cells if len(cells) <= _PREVIEWED else cells[:: len(cells) // _PREVIEWED + 1]
    st.code(
        "\n\n".join([cells[0].system, "\n---\n".join(cells[0].said)]).strip(), language=None, wrap_lines=True
    )
    with st.expander(
        f"All {len(cells):,} prompts" if shown is cells else f"{len(shown)} of {len(cells):,} prompts"
    ):
        rows = pd.DataFrame([cell.levels for cell in shown]).fillna(NOT_GIVEN)
        show_rows(rows.assign(prompt=[cell.prompt for cell in shown]))


def _show_cost(design: Design, cells: Sequence[Cell], repeats: int) -> None:
    size = estimate(cells, design.sampling, repeats)
    turns = " with the earlier turns," if size.calls > len(cells) * repeats else ""
    say(
        f"{len(cells):,} prompts × {repeats:,} repeats ={turns} {size.calls:,} calls a model. {size.describe()}"
    )
    price_in, price_out = (
        column.number_input(
            f"Price of a million tokens {way}",
            0.0,
            1e9,
            None,
            placeholder="From your vendor",
            **kept(f"price {way}"),
        )
        for column, way in zip(st.columns(4), ("in", "out"), strict=False)
    )
    if price_in is None or price_out is None:
        aside("Enter both of your vendor's prices for the cost.")
    elif (cost := size.cost(price_in, price_out)) is None:
        aside("The cost has no limit, because the design sets no max_tokens.")
    else:
        say(f"Up to about {cost:,.2f} a model in your prices' currency, if every answer runs to its limit.")


def _offer_to_run(
    store: Store, text: str, design: Design, cells: list[Cell], flags: dict, defaults: frozenset[str]
) -> None:
    providers = [
        SERVER,
        *([*VENDORS, OWN_API] if _can_call(store) else []),
        *([] if store.read_only else [NO_API]),
    ]
    provider = st.selectbox("Ask", providers, width=420, **kept("provider")) if len(providers) > 1 else SERVER
    first, second, third = st.columns(3)
    audit = (first.text_input("The audit's name", "My audit", 200, **kept("audit")) or "").strip()
    label, hint = ("The chatbot's name", "") if provider == NO_API else ("Model", "As the endpoint names it")
    model = (second.text_input(label, max_chars=200, placeholder=hint, **kept("model")) or "").strip()
    address = VENDORS[provider].address if provider in VENDORS else ""
    if provider in (SERVER, NO_API):
        label, hint = (
            ("Its web address", "For the report")
            if provider == NO_API
            else ("Endpoint", "http://localhost:11434/v1")
        )
        address = (third.text_input(label, max_chars=500, placeholder=hint, **kept(label)) or "").strip()
    if provider == NO_API:
        ask_by_hand(store, audit, Chatbot(model, address), design, cells)
        return
    if address:
        checked_host(address)
    named = {"audit": audit or "NAME", "model": model or "MODEL", "base-url": address or "URL"}
    if not _can_call(store):
        _offer_file_and_command(store, text, audit, named | flags)
        return
    target: Endpoint | Assistant
    if provider == OWN_API:
        target, named = (
            ask_for_assistant(model),
            {"audit": named["audit"], "model": model, "endpoint": "ENDPOINT.toml"},
        )
    else:
        target = ask_for_endpoint(provider, model, address, defaults)
        named |= {"key-env": VENDORS[provider].variable} if provider in VENDORS else {}
    offer_run(store, audit, design, cells, target)
    heading("Or run it from a terminal")
    _offer_file_and_command(store, text, audit, named | flags)


def _offer_file_and_command(store: Store, text: str, audit: str, flags: dict) -> None:
    file_name = f"{file_stem(audit)}.toml"
    if ask_for_file("Download the design"):
        hand_over(file_name, text.encode(), "application/toml")
    # Visitors to a shared dashboard run into stores of their own, and are not told where this one is.
    own_store = {} if store.read_only else {"store": str(store.path)}
    say("Then run this in a terminal, in the folder with that file. It asks before it sends anything.")
    command = command_line("run", file_name, flags=flags | own_store, portable=is_shared())
    st.code(command, language=None, wrap_lines=True)
    aside("A key comes from that terminal's environment: by default OPENAI_API_KEY or ANTHROPIC_API_KEY.")
