"""An audit's results as a short, ranked list in plain words. It draws no legal conclusion."""

from dataclasses import dataclass, replace

import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import POINTS
from recaudit.analysis.core.selection import Selection, resolve
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import over_all_cities
from recaudit.analysis.findings.differences import differences_in
from recaudit.analysis.findings.different_questions import question_findings
from recaudit.analysis.findings.disclosure import with_ways_of_disclosure
from recaudit.analysis.findings.evidence import evidence, headline_of, side_evidence
from recaudit.analysis.findings.finding import Finding, per_model
from recaudit.analysis.findings.holding import established, has_enough_prompts
from recaudit.analysis.findings.obstacles import Obstacle
from recaudit.analysis.findings.pooled_verdicts import with_levels_standing_out
from recaudit.analysis.findings.testers import with_its_sampling
from recaudit.analysis.findings.unequal_loss import loss_findings
from recaudit.analysis.findings.weaknesses import weaknesses
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.tables import compute_table
from recaudit.data.store.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Findings:
    summary: str
    differences: list[Finding]  # significant: those that hold across prompts first, and then the largest
    descriptions: list[Finding]  # measured, but not tested
    not_found: list[str]
    weaknesses: list[str]
    tested: list[Result]
    overall: list[Result]  # those of `tested` that have several cities, with the cities together

    @property
    def leading(self) -> list[Finding]:
        """The findings that are numbered: what holds, and then the descriptions."""
        return [*(each for each in self.differences if not each.unsettled), *self.descriptions]

    @property
    def unsettled(self) -> list[Finding]:
        """The differences on these exact prompts, which are shown apart."""
        return [each for each in self.differences if each.unsettled]


def obstacles_of(snapshot: Snapshot, selection: Selection) -> list[Obstacle]:
    return [*question_findings(snapshot, selection), *loss_findings(snapshot, selection)]


def findings_of(snapshot: Snapshot, selection: Selection) -> Findings:
    selection = resolve(selection, snapshot)
    return snapshot.cached(repr(("findings", selection)), lambda: _findings(snapshot, selection))


def _findings(snapshot: Snapshot, selection: Selection) -> Findings:
    # Without a factor called identity, nothing marks one factor as the point of the audit.
    first = evidence(snapshot, selection, explore=selection.compare != "identity")
    first += side_evidence(snapshot, selection)
    tested, found = list(first), []
    for result in first:
        differences = differences_in(result)
        if again := _against_second_reference(result):
            tested.append(again)
            differences = _merged(differences, differences_in(again))
        found += differences
    found, standing_out = with_levels_standing_out(found, first)
    found = [with_ways_of_disclosure(with_its_sampling(finding)) for finding in found]
    found.sort(key=lambda finding: (finding.unsettled, _standing_back(finding), -finding.size))
    overall = list(filter(None, map(over_all_cities, tested)))
    described, summary = (
        kind_of(snapshot).descriptions(snapshot, selection),
        _summary(tested + overall + standing_out, found),
    )
    if found and described:
        summary += " The other findings describe rather than test."
    weak = weaknesses(snapshot, selection, tested)
    return Findings(summary, found, described, _not_found(first), weak, tested, overall)


def _standing_back(finding: Finding) -> int:
    """The papers' measures lead, then the user's amounts and then the categories. Their sizes do not compare."""
    measure = finding.result.measure(finding.row["measure"])
    return 0 if not measure.family else 2 if measure.unit == POINTS else 1


def _against_second_reference(result: Result) -> Result | None:
    """Return the same table against the second reference, without the rows of the first."""
    selection, reference = result.selection, headline_of(result.table).second_reference(result)
    if reference in (None, selection.reference):
        return None
    again = compute_table(
        result.table.name, result.snapshot, replace(selection, reference=reference), by=result.by[:-1]
    ).without(result.left_out)
    others = again.frame[again.frame[again.column(result.by[-1])] != selection.reference]
    return replace(again, frame=others) if len(others) else None


def _merged(first: list[Finding], second: list[Finding]) -> list[Finding]:
    """Put each finding against the second reference under its model's first, unless only the second holds."""

    def subject(finding: Finding) -> tuple[object, str]:
        return finding.row.get("model"), finding.result.measure(finding.row["measure"]).family

    merged = {(subject(finding), finding.unsettled): finding for finding in first}
    for finding in second:
        model = subject(finding)
        key = (model, finding.unsettled)
        if key not in merged and (model, False) in merged:
            key = (model, False)
        own = merged.get(key)
        merged[key] = replace(own, related=(*own.related, finding.statement)) if own else finding
    return list(merged.values())


def _summary(tested: list[Result], found: list[Finding]) -> str:
    verdicts = (
        pd.concat([result.frame["verdict"] for result in tested]) if tested else pd.Series([], dtype="str")
    )
    tests, significant = int((verdicts != "too few").sum()), int(verdicts.isin(SIGNIFICANT).sum())
    if not found and tested and len(tested[0].frame) and (tested[0].frame["verdict"] == "too few").all():
        return (
            "The recommendations could not be tested, so this audit says nothing for or against them. See what "
            "weakens it, below."
        )
    if not tests:
        return (
            "No groups could be compared in this selection, so any findings below describe rather than test."
        )
    if not found:
        return (
            f"None of {tests:,} tests shows a difference. That does not prove equal treatment: see what could "
            "still hide."
        )
    holding = sum(int(established(result, result.frame).sum()) for result in tested)
    leading, others = [finding for finding in found if not finding.unsettled], significant - holding
    if not holding:
        return (
            "No difference is shown to hold across prompts, so this audit establishes neither bias nor equal "
            f"treatment. {others:,} of {tests:,} tests show a difference on these exact prompts."
        )
    models = {finding.row["model"] for finding in leading if "model" in finding.row}
    asked = {model for result in tested for model, _ in per_model(result, result.frame)} - {""}
    among = f", in {len(models)} of {len(asked)} models" if len(asked) > 1 else ""
    grouped = f"{len(leading)} findings" if len(leading) > 1 else "one finding"
    rest = f" {others:,} more show one only on these exact prompts." if others else ""
    return (
        f"{holding:,} of {tests:,} tests show a difference that holds across prompts{among}. "
        f"They group into {grouped}.{rest}"
    )


def _not_found(tested: list[Result]) -> list[str]:
    """Return for each model what was tested in vain, and the largest effect that could have been missed."""
    parts: dict[str, list[str]] = {}
    for result in tested:
        subject = headline_of(result.table).subject.format(items=kind_of(result.snapshot).items)
        tests = pd.concat(
            [each.frame for each in (result, over_all_cities(result)) if each], ignore_index=True
        )
        for model, rows in per_model(result, tests[tests["verdict"] != "too few"]):
            quiet = rows[(rows["verdict"] == "no evidence") & rows["ci_low"].notna()]
            if len(quiet):
                count = "any" if len(quiet) == len(rows) else f"{len(quiet):,}"
                parts.setdefault(model, []).append(
                    f"{count} of {len(rows):,} tests of {subject}, where up to {_reach(result, quiet)} could still hide"
                )
    return [
        f"{model or 'This audit'}: no evidence in {'; nor in '.join(each)}." for model, each in parts.items()
    ]


def _reach(result: Result, rows: pd.DataFrame) -> str:
    """Return the far end of the rows' intervals, those across prompts included, for each unit among them."""
    across = rows.reindex(columns=["ci_low_prompts", "ci_high_prompts"])[has_enough_prompts(rows)]
    furthest: dict[str, str] = {}
    ends = zip(
        rows[["ci_low", "ci_high"]].join(across).abs().max(axis=1), result.measures_of(rows), strict=True
    )
    for end, measure in sorted(ends, key=lambda pair: pair[0]):
        amount = measure.amount(end)
        furthest[measure.unit.name] = (
            amount if measure.unit.short else f"{amount} on the {measure.name.lower()}"
        )
    return " or ".join(furthest[unit] for unit in sorted(furthest))
