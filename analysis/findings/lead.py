"""The one comparison that a report opens with: the first finding or, with too few pairs for one, the clearest gap."""

from dataclasses import dataclass

import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.selection import Selection, resolve
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.evidence import breakdown
from recaudit.analysis.findings.finding import Finding, leading_rows
from recaudit.analysis.findings.holding import Row, reservations
from recaudit.analysis.findings.placebo import is_placebo
from recaudit.analysis.findings.ranking import findings_of
from recaudit.analysis.findings.sentences import interval_text, sentence
from recaudit.analysis.findings.testers import with_its_sampling
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.matched.row_design import compared_in, row_design
from recaudit.analysis.tables import compute_table
from recaudit.data.files.cell_text import counted, p_text
from recaudit.data.store.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Lead:
    result: Result
    row: Row
    finding: Finding | None
    among: int = 1  # the comparisons that it was picked from, where it is no finding

    @property
    def measure(self) -> Measure:
        return self.result.measure(self.row["measure"])

    @property
    def level(self) -> str:
        return compared_in(self.result, self.row)[1]

    @property
    def setting(self) -> dict[str, str]:
        """The levels that it is about, besides the compared one."""
        factor = compared_in(self.result, self.row)[0]
        return {name: level for name, level in self.result.levels_in(self.row).items() if name != factor}

    @property
    def is_of_pairs(self) -> bool:
        return bool(self.row["strata"] == self.row["n"] == self.row["n_reference"])

    def describe(self, pair: str = "pair") -> str:
        """Return its two averages, and how many pairs point each way. `pair` is what to call one."""
        row, measure, kind = self.row, self.measure, kind_of(self.result.snapshot)
        who, others = kind.name_sides(*compared_in(self.result, row), row["reference"])
        is_of_picks = self.result.table is kind.comparison and "residents" in measure.name
        subject = f"{measure.name} in the recommended {kind.items}" if is_of_picks else measure.name
        models = self.result.snapshot.models
        of_model = f" ({self.setting['model']})" if "model" in self.setting and len(models) > 1 else ""
        matched = counted(int(row["strata"]), pair if self.is_of_pairs else "matched prompt")
        text = (
            f"{subject}{of_model}: {measure.value(row['mean'])} for {who}, against "
            f"{measure.value(row['mean_reference'])} for {others}"
        )
        if row["strata"] < 2 or not row["effect"]:
            return f"{text}, in {matched}."
        this_way, other_way = ("higher", "lower") if row["effect"] > 0 else ("lower", "higher")
        opposing = f", and {other_way} in {row['strata_opposing']:,.0f}" if row["strata_opposing"] else ""
        return (
            f"{text}, on average over {matched}. It is {this_way} for {who} in "
            f"{row['strata_agreeing']:,.0f} of them{opposing}."
        )

    def why_no_finding(self, pair: str = "pair") -> str:
        row = self.row
        if row["verdict"] != "too few":
            picked = f" It is the clearest of {self.among:,} such comparisons." if self.among > 1 else ""
            return (
                f"Statistics do not rule out chance: the gap is {self.measure.signed(row['effect'])} "
                f"({interval_text(self.result, row)}; p {p_text(row['p'], '= ')}, and {p_text(row['q'])} after "
                f"correcting for the number of comparisons).{picked} That does not show equal treatment either."
            )
        if not self.is_of_pairs or pd.isna(row["p_least"]):
            return "There are too few matched answers for statistics to tell this from chance."
        if row["strata"] < 2:
            return f"One {pair} cannot be told from chance, as answers vary even when one person asks twice."
        return (
            f"{counted(int(row['strata']), pair).capitalize()} are too few for statistics to rule out chance: with "
            f"equal treatment, all would still point the same way 1 time in {1 / row['p_least']:,.0f}."
        )


def lead_of(snapshot: Snapshot, selection: Selection) -> Lead | None:
    """Return None where no level could be matched with the reference on any measure."""
    selection = resolve(selection, snapshot)
    if selection.reference is None:
        return None
    for finding in findings_of(snapshot, selection).differences:
        result, row = finding.result, finding.row
        is_of_selection = (
            "strata" in row
            and row["reference"] == selection.reference
            and row_design(result, row) is not None
        )
        if is_of_selection and compared_in(result, row)[0] == selection.compare:
            return Lead(result, row, finding)
    by = breakdown(snapshot, selection, ["model", "medium"])
    result = compute_table(kind_of(snapshot).comparison.name, snapshot, selection, by=by)
    rows = result.frame[result.frame["effect"].notna() & ~is_placebo(result, result.frame)]
    rows = rows[pd.Series([not each.only_on_request for each in result.measures_of(rows)], rows.index, bool)]
    if rows.empty:
        return None
    rows = leading_rows(result, rows)
    row = rows.assign(size=-rows["effect"].abs()).sort_values(["p", "size"]).to_dict("records")[0]
    if row["verdict"] in SIGNIFICANT:  # the findings come from a wider scan, or have another reference
        picked = f"It is the clearest of {len(rows):,} comparisons." if len(rows) > 1 else ""
        stated = Finding(
            sentence(result, row), (), result, row, standing=f"{reservations(result, row)} {picked}".strip()
        )
        return Lead(result, row, with_its_sampling(stated))
    return Lead(result, row, None, len(rows))
