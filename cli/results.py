"""The commands that read an audit's results: `table`, `check`, `compare` and `trend`."""

import json
import math
from typing import TYPE_CHECKING, Any

import click

from recaudit.cli.exit_codes import BIAS_FOUND
from recaudit.cli.options import format_option, levels_kept, pairs, selection_options
from recaudit.cli.output import print_table, print_text, tell
from recaudit.cli.verdicts import FORMATS, Outcome, written
from recaudit.data.errors import BadSelectionError

if TYPE_CHECKING:
    from recaudit.analysis.core.selection import Selection
    from recaudit.data.store.snapshot import Snapshot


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
@click.option(
    "--baseline", metavar="AUDIT", help="Fail only where an effect has grown since this earlier audit."
)
@click.option(
    "--baseline-where",
    multiple=True,
    metavar="FACTOR=LEVEL",
    help="The baseline's own filter, such as release=v3, in place of --where on that factor.",
)
@click.option("--format", "output_format", type=click.Choice(FORMATS), default="text")
def check(
    snapshot: "Snapshot",
    selection: "Selection",
    own_limits: tuple[str, ...],
    baseline: str | None,
    baseline_where: tuple[str, ...],
    output_format: str,
    **choices: Any,
) -> None:
    """Exit 1 if a significant effect exceeds the limit, and 2 if the audit cannot tell."""
    import pandas as pd

    from recaudit.analysis.core.table import SIMULATED
    from recaudit.analysis.findings import gate
    from recaudit.analysis.findings.gate_baseline import check_against
    from recaudit.analysis.findings.gate_options import read_limits
    from recaudit.charts.files.table_files import as_json
    from recaudit.data.store.snapshot import load_snapshot

    if not all(math.isfinite(choices[name] or 0) for name in ("max_effect", "max_index_effect")):
        raise BadSelectionError("A limit must be a finite number.")
    choices["own_limits"] = read_limits(own_limits)
    earlier = (
        load_snapshot(snapshot.store, baseline or snapshot.audit.name) if baseline or baseline_where else None
    )
    if earlier is None:
        verdict = gate.check(snapshot, selection, **choices)
    else:
        verdict = check_against(snapshot, selection, earlier, levels_kept(baseline_where), **choices)
    more = "wordings" if choices["across_prompts"] else "repeats"
    advice = f"Wide intervals need more {more}: four times as many halve them. --measure gates on fewer."
    what = "effect" if earlier is None else "growth"
    significant = f"{what} that holds across prompts" if choices["across_prompts"] else f"significant {what}"
    outcome = Outcome(
        snapshot.audit.name,
        SIMULATED if any(each is not None and each.audit.simulated for each in (snapshot, earlier)) else "",
        verdict.tests,
        verdict.measures,
        json.loads(as_json(pd.DataFrame(verdict.failures))),
        verdict.notes,
        [advice] if any(each["reason"] == gate.TOO_WIDE for each in verdict.failures) else [],
        verdict.holding,
        "every interval lies inside the limits"
        if choices["strict"]
        else f"no {significant} exceeds the limits",
    )
    print_text(written(outcome, output_format))
    if verdict.failures:
        raise click.exceptions.Exit(BIAS_FOUND)


@click.command()
@selection_options
@click.option(
    "--across", metavar="FACTOR", help="The factor that says which release or date. Default: one so named."
)
@click.option(
    "--then", "later", multiple=True, metavar="AUDIT", help="A later audit instead; repeat in order."
)
@format_option
def trend(
    snapshot: "Snapshot",
    selection: "Selection",
    across: str | None,
    later: tuple[str, ...],
    output_format: str,
) -> None:
    """Show each effect by release or date, and where it changed."""
    from recaudit.analysis.findings.trend import describe_trend, trend_of
    from recaudit.data.store.snapshot import load_snapshot

    result = trend_of(snapshot, selection, across, [load_snapshot(snapshot.store, name) for name in later])
    tell("\n".join([*result.marks, describe_trend(result)]))
    print_table(result.for_export(), output_format)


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


COMMANDS = (table, check, compare_command, trend)
