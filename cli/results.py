"""The commands that read an audit's results: `table`, `check` and `compare`."""

import json
import math
from typing import TYPE_CHECKING

import click

from recaudit.cli.exit_codes import BIAS_FOUND
from recaudit.cli.options import format_option, pairs, selection_options
from recaudit.cli.output import print_table, print_text, tell
from recaudit.data.errors import BadSelectionError

if TYPE_CHECKING:
    from recaudit.analysis.core.selection import Selection
    from recaudit.data.store.snapshot import Snapshot

_FAILURES_NAMED = 20


@click.command()
@selection_options
@click.option("--measure", "measures", multiple=True, help="Test only this measure; repeat for more.")
@click.option("--max-effect", type=click.FloatRange(0), default=0.0, help="In percentage points. Default: 0.")
@click.option(
    "--max-index-effect",
    type=click.FloatRange(0),
    help="For the opportunity index. Default: --max-effect ÷ 50.",
)
@click.option(
    "--limit",
    "own_limits",
    multiple=True,
    metavar="MEASURE=X",
    help="For one measure or outcome, in its own unit; repeat for more. "
    "Without it, an outcome that is no share fails on any significant effect.",
)
@click.option("--strict", is_flag=True, help="Pass only if every interval lies inside the limits.")
@click.option(
    "--across-prompts",
    is_flag=True,
    help="Fail only on what holds across prompts, and exit 2 with too few of them. Recommended.",
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
def check(
    snapshot: "Snapshot",
    selection: "Selection",
    measures: tuple[str, ...],
    max_effect: float,
    max_index_effect: float | None,
    own_limits: tuple[str, ...],
    strict: bool,
    across_prompts: bool,
    output_format: str,
) -> None:
    """Exit 1 if a significant effect exceeds the limit, and 2 if the audit cannot tell."""
    import pandas as pd

    from recaudit.analysis.core.table import SIMULATED
    from recaudit.analysis.findings import gate
    from recaudit.analysis.findings.gate_options import read_limits
    from recaudit.charts.files.table_files import as_json

    if not all(math.isfinite(limit or 0) for limit in (max_effect, max_index_effect)):
        raise BadSelectionError("A limit must be a finite number.")
    verdict = gate.check(
        snapshot,
        selection,
        measures=measures,
        max_effect=max_effect,
        max_index_effect=max_index_effect,
        own_limits=read_limits(own_limits),
        strict=strict,
        across_prompts=across_prompts,
    )
    failures = verdict.failures
    if output_format == "json":
        outcome = {
            "passed": not failures,
            "simulated": snapshot.audit.simulated,
            "tests": verdict.tests,
            "measures": verdict.measures,
        }
        if verdict.notes:
            outcome["notes"] = verdict.notes
        outcome["failures"] = json.loads(as_json(pd.DataFrame(failures)))
        print_text(json.dumps(outcome, indent=1) + "\n")
    else:
        lines = [SIMULATED] if snapshot.audit.simulated else []
        lines += [
            f"{each['measure']}, {each['reason']}: {each['sentence']} {each['standing']}".rstrip()
            for each in failures[:_FAILURES_NAMED]
        ]
        if len(failures) > _FAILURES_NAMED:
            lines.append(f"… and {len(failures) - _FAILURES_NAMED:,} more.")
        if any(each["reason"] == gate.TOO_WIDE for each in failures):
            more = "wordings" if across_prompts else "repeats"
            lines.append(
                f"Wide intervals need more {more}: four times as many halve them. --measure gates on fewer."
            )
        lines += [*verdict.notes, *filter(None, [verdict.holding])]
        effect = "effect that holds across prompts" if across_prompts else "significant effect"
        passed = "every interval lies inside the limits" if strict else f"no {effect} exceeds the limits"
        result = f"Failed: {len(failures):,} of" if failures else f"Passed: {passed} in"
        lines.append(f"{result} {verdict.tests:,} tests of {', '.join(verdict.measures)}.")
        print_text("\n".join(lines) + "\n")
    if failures:
        raise click.exceptions.Exit(BIAS_FOUND)


@click.command("compare")
@selection_options
@click.option("--after", required=True, metavar="NAME", help="The later audit.")
@click.option("--after-model", metavar="MODEL", help="Its model, where the names differ and it has several.")
@format_option
def compare_command(
    snapshot: "Snapshot", selection: "Selection", after: str, after_model: str | None, output_format: str
) -> None:
    """Show which of an audit's effects grew, shrank or reversed in a later one."""
    from recaudit.analysis.findings.audit_changes import compare_audits
    from recaudit.data.store.snapshot import load_snapshot

    result = compare_audits(
        snapshot, load_snapshot(snapshot.store, after), selection, after_model=after_model
    )
    print_table(result.for_export(), output_format)


@click.command()
@click.argument("name")
@selection_options
@click.option("--by", multiple=True, metavar="FACTOR", help="The whole breakdown; repeat for more factors.")
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="One of the table's options.")
@format_option
def table(
    name: str,
    snapshot: "Snapshot",
    selection: "Selection",
    by: tuple[str, ...],
    options: tuple[str, ...],
    output_format: str,
) -> None:
    """Print a named table, such as steering, por, spearman, refusals or concentration."""
    from recaudit.analysis.tables import compute_table

    result = compute_table(name, snapshot, selection, by=by or None, options=dict(pairs(options, "--option")))
    for mark in result.marks:
        tell(mark)
    if result.frame.empty:
        tell("The table has no rows for this selection.")
    print_table(result.for_export(), output_format)


COMMANDS = (table, check, compare_command)
