"""Writes a run's requests as a vendor's batch file, and beside it a table of each request's factors."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from recaudit.collect.design import Design
from recaudit.collect.endpoint import Endpoint
from recaudit.collect.estimate import estimate
from recaudit.collect.plan import Cell, calls_of, levels_of, references_in
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.commands import command_line
from recaudit.data.errors import BadFileError
from recaudit.data.files.saving import save_file


def write_batch(
    path: Path, design: Design, cells: Sequence[Cell], endpoint: Endpoint, audit: str, store_path: str | None
) -> str:
    """Write both files, and return instructions for the user."""
    if path.suffix != ".jsonl":
        raise BadFileError(f'A batch file\'s name ends in .jsonl, and "{path.name}" does not.')
    if any(len(cell.said) > 1 for cell in cells):
        raise BadFileError(
            "A batch cannot hold a conversation, as each turn needs the answer to the one before."
        )
    calls, factors = calls_of(cells, design.repeats, endpoint.model), list(levels_of(cells))
    lines = []
    for call in calls:
        body = endpoint.request(call.cell, design.sampling)
        request = (
            {"params": body}
            if endpoint.api == "anthropic"
            else {"method": "POST", "url": "/v1/chat/completions", "body": body}
        )
        lines.append(json.dumps({"custom_id": f"call-{call.key}", **request}) + "\n")
    save_file(path, "".join(lines).encode())
    rows = [
        {
            "custom_id": f"call-{call.key}",
            **{factor: call.cell.levels.get(factor, NOT_GIVEN) for factor in factors},
            "prompt": call.cell.prompt,
            "repeat": call.repeat,
        }
        for call in calls
    ]
    table = path.with_suffix(".factors.csv")
    save_file(table, pd.DataFrame(rows).to_csv(index=False).encode())
    # The importer would otherwise guess from a header, and take a factor called "genre" for an answer's.
    named = [name for name in factors if name not in ("city", "state", "identity", "condition")]
    flags = {
        "join": str(table),
        "audit": audit,
        "kind": design.kind,
        "column": [f"factor={name}" for name in named],
        "reference": [f"{name}={level}" for name, level in references_in(design, cells).items()],
        "store": store_path,
    }
    return (
        f"Wrote {len(calls):,} requests to {path}, and their factors to {table}. Nothing was sent.\n"
        f"{estimate(cells, design.sampling, design.repeats).describe()}\n"
        f"When the batch has run: {command_line('import', 'RESULTS.jsonl', flags=flags)}"
    )
