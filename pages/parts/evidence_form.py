"""What only the evidence report asks for: the protocol, screenshots, and codes for the testers."""

import pandas as pd
import streamlit as st

from recaudit.data.store.attachments import (
    SUFFIXES,
    Attachment,
    attach,
    describe_attachments,
    screenshots_named,
)
from recaudit.pages.parts.comparisons import require_factor
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.kept_fields import KeptFields
from recaudit.pages.parts.text import aside, explaining_errors, heading, plain
from recaudit.report.evidence.compose import record_of
from recaudit.report.evidence.protocol import FIELDS, from_the_sheet
from recaudit.report.evidence.tester_codes import TesterCodes


def ask_for_evidence(context: Context) -> tuple[dict[str, str], bool]:
    """Return the protocol as typed, and whether to replace testers' names."""
    require_factor(context)
    snapshot, record = context.snapshot, record_of(context.snapshot, context.selection)
    heading("Protocol")
    aside("Add what the files do not say. Whatever neither gives is printed as “Not given”.")
    sheet, fields, typed = from_the_sheet(record), KeptFields(snapshot, "protocol"), {}
    for place, (name, (label, example)) in enumerate(FIELDS.items()):
        if not place % 3:
            columns = st.columns(3)
        with columns[place % 3]:
            typed[name] = fields.ask(
                name, label, f"From the file: {sheet[name]}" if sheet[name] else "Not given", help=example
            )
    # Kept, because a report that went back to real names unnoticed could not be taken back.
    privacy = KeptFields(snapshot, "privacy")
    uses_codes = record.has_testers and privacy.switch("codes", "Replace the testers' names by codes")
    if uses_codes:
        with st.expander("Which code is whose"):
            st.dataframe(
                pd.DataFrame(TesterCodes(snapshot).key.items(), columns=["Name", "Code"]), hide_index=True
            )
    if screenshots_named(snapshot):
        _screenshots(context)
    return typed, uses_codes


def _screenshots(context: Context) -> None:
    snapshot = context.snapshot
    with st.expander("Screenshots"):
        if not snapshot.store.read_only:
            files = st.file_uploader(
                "The files that the sheet names", list(SUFFIXES), accept_multiple_files=True
            )
            if files and st.button("Attach them"):
                with explaining_errors():
                    st.success(
                        plain(attach(snapshot, [Attachment(each.name, each.getvalue()) for each in files]))
                    )
                    return
        aside(describe_attachments(snapshot))
