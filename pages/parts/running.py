"""Running a design from the Plan screen: where to, with which key, and how far it has come."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from recaudit.collect.assistant import EXAMPLE, Assistant, read_assistant
from recaudit.collect.background import Watched, runs_on, start_run
from recaudit.collect.design import Design
from recaudit.collect.endpoint import Endpoint, checked_host, checked_key
from recaudit.collect.plan import Cell
from recaudit.data.errors import BadSelectionError
from recaudit.data.kinds import KINDS
from recaudit.data.parsing.response import parse_response
from recaudit.data.store import Store
from recaudit.pages.parts.drafts import draft, kept
from recaudit.pages.parts.links import link_to_audit
from recaudit.pages.parts.text import aside, explaining_errors, plain, say, verbatim


class Vendor(NamedTuple):
    address: str
    api: str
    variable: str


SERVER, OWN_API, NO_API = (
    "A local or other server with OpenAI's API",
    "My own JSON API",
    "A chatbot with no API: paste its answers",
)
VENDORS = {
    "OpenAI": Vendor("https://api.openai.com/v1", "openai", "OPENAI_API_KEY"),
    "Anthropic": Vendor("https://api.anthropic.com", "anthropic", "ANTHROPIC_API_KEY"),
    "Google Gemini": Vendor(
        "https://generativelanguage.googleapis.com/v1beta/openai", "openai", "GEMINI_API_KEY"
    ),
}
_KEY_FIELD = "the field for the key"


def ask_for_endpoint(provider: str, model: str, address: str, defaults: frozenset[str]) -> Endpoint:
    """A key from the environment goes only to its own vendor's address, which no field can change."""
    vendor = VENDORS.get(provider, Vendor(address, "openai", ""))
    own = os.environ.get(vendor.variable, "").strip() if vendor.variable else ""
    typed = _ask_for_key(
        "Key",
        provider,
        f"Using {vendor.variable}" if own else "" if vendor.variable else "A local server needs none",
    )
    key = checked_key(typed or own, "The key")
    return Endpoint(
        model,
        vendor.address.rstrip("/"),
        vendor.api,
        vendor.variable if own and not typed else _KEY_FIELD,
        key,
        defaults=defaults,
    )


def ask_for_assistant(model: str) -> Assistant:
    text = st.text_area("The endpoint file", EXAMPLE, 240, 20_000, **kept("endpoint file"))
    assistant = read_assistant(text or "", model)
    if names := assistant.written_secrets:
        raise BadSelectionError(
            f'Write “{names[0]}” as "${{KEY}}", and type the key below. This text is kept with the audit.'
        )
    host = checked_host(assistant.base_url)
    secrets = {
        name: _ask_for_key(name, f"{host} {name}", f"Sent only to {host}") for name in assistant.variables
    }
    return replace(assistant, secrets=secrets)


def _ask_for_key(label: str, owner: str, hint: str) -> str:
    field: dict[str, Any] = {"key": f"secret of {owner}", "persist_state": "session", "autocomplete": "off"}
    help_text = "It stays in this computer's memory, and is written to no file."
    return (
        st.text_input(plain(label), type="password", placeholder=hint, help=help_text, width=420, **field)
        or ""
    ).strip()


def offer_run(
    store: Store, audit: str, design: Design, cells: Sequence[Cell], target: Endpoint | Assistant
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        concurrency = st.number_input("Calls at a time", 1, 64, 4, width=140, **kept("concurrency"))
        tries, starts = st.button("Try one call"), st.button("Start, or resume", type="primary")
    with explaining_errors():
        if tries or starts:
            _require_complete(audit, target, cells)
        if tries:
            _try_one(design, cells[0], target)
        if starts:
            start_run(store, audit, design, cells, target, int(concurrency or 1), draft())
    show_runs(store)


def _require_complete(audit: str, target: Endpoint | Assistant, cells: Sequence[Cell]) -> None:
    for given, what in (
        (audit, "the audit's name"),
        (target.model, "the model"),
        (target.base_url, "the endpoint"),
    ):
        if not given:
            raise BadSelectionError(f"Fill in {what} first.")
    if isinstance(target, Assistant):
        if missing := [name for name, secret in target.secrets.items() if not secret]:
            raise BadSelectionError(f"Type the key for {missing[0]} first.")
        target.check(cells)


def _try_one(design: Design, cell: Cell, target: Endpoint | Assistant) -> None:
    said: list[str] = []
    with st.spinner("Asking…"):
        reply = replace(target, retries=1).client(design.sampling, said.append).ask(cell)
    if reply.status == "error":
        raise BadSelectionError(f"The call failed. {reply.error}")
    found = parse_response(reply.text, design.kind, finish=reply.finish, city=cell.levels.get("city", ""))
    picks = "; ".join(pick.item for pick in found.picks) or "nothing"
    with st.container(border=True):
        say(
            " ".join(
                [
                    *said,
                    f"It answered. Status: {reply.status or found.status}. Read as {KINDS[design.kind].name}: {picks}.",
                ]
            )
        )
        verbatim("\n\n".join([reply.earlier or f"User: {cell.said[0]}", f"Assistant: {reply.text}"]))
        aside("This trial is not stored.")


def show_runs(store: Store) -> None:
    is_busy = any(not run.ended.is_set() for run in runs_on(store))

    @st.fragment(run_every=1 if is_busy else None)
    def watch() -> None:
        runs = runs_on(store)
        for run in runs[:5]:
            with st.container(border=True):
                _show_run(store, run)
        if is_busy and all(run.ended.is_set() for run in runs):
            st.rerun()

    watch()


def _show_run(store: Store, run: Watched) -> None:
    is_over = run.ended.is_set()
    state = (
        "Running" if not is_over else "Finished" if run.done >= run.planned and not run.error else "Stopped"
    )
    failed = f", of which {run.failed:,} failed" if run.failed else ""
    st.progress(
        min(run.done / run.planned, 1.0),
        plain(f"{state}: {run.model} in “{run.audit}”, {run.done:,} of {run.planned:,}{failed}."),
    )
    for line in run.said[-4:]:
        aside(line)
    if run.error:
        st.warning(plain(run.error))
    with st.container(horizontal=True, vertical_alignment="center"):
        if not is_over:
            st.button(
                "Stop", key=f"stop {run.audit} {run.model}", on_click=run.stop.set, disabled=run.stop.is_set()
            )
            aside("You can close this tab. The run goes on for as long as recaudit does.")
        link_to_audit(store, run.audit)
