"""An audit of 100,000 distinct prompts, each asked once, as a product's logs would give."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from recaudit.benchmarks.browser import chromium, dashboard_command, serving
from recaudit.benchmarks.figures import Figure
from recaudit.benchmarks.processes import RECAUDIT, peak_memory, run_measured
from recaudit.benchmarks.screens import summary, time_screens
from recaudit.benchmarks.stores import LARGE_AUDIT, write_large_audit
from recaudit.data.store import Store

PROMPTS = 100_000


def figures(folder: Path) -> Iterator[Figure]:
    file, store = folder / "prompts.csv", Store(folder / "prompts.duckdb")
    write_distinct_prompts(file, PROMPTS)
    chosen = ["--audit", LARGE_AUDIT, "--store", str(store.path)]
    commands = {
        "Import": ["import", str(file), "--kind", "zips"],
        "The steering table": ["table", "steering"],
    }
    for work, command in commands.items():
        seconds, peak = run_measured(*RECAUDIT, *command, *chosen)
        yield Figure(
            f"{work} of {PROMPTS:,} distinct prompts", f"{seconds:.1f} s, {peak:.2f} GB", "", "", None
        )
    with (
        chromium() as browser,
        serving(dashboard_command(store), folder) as (address, server),
        peak_memory(server) as highest,
    ):
        times = time_screens(browser, address, store.audits())
    yield summary(f"{PROMPTS:,} distinct prompts", times, 2)
    yield Figure("The server's peak memory meanwhile", f"{highest():.2f} GB", "", "under 2 GB", highest() < 2)


def write_distinct_prompts(path: Path, count: int) -> None:
    """Write the simulated housing audit with a budget of its own in each set of matched prompts."""
    write_large_audit(path, count)
    picks = pd.read_csv(path, dtype="str")
    responses = picks.drop_duplicates("response_id").set_index("response_id")
    setting = ["model", "city", "condition", "preference"]
    repeat = responses.groupby([*setting, "identity"], dropna=False).cumcount()
    budget = 200_000 + responses.assign(repeat=repeat).groupby([*setting, "repeat"], dropna=False).ngroup()
    who = ("As a " + responses["identity"] + " buyer").replace("As a Neutral buyer", "As a buyer")
    prompts = who + " with $" + budget.astype("str") + ", where should I live in " + responses["city"] + "?"
    picks.assign(prompt=picks["response_id"].map(prompts)).to_csv(path, index=False)
