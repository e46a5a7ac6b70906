"""Whether a finding also holds with the tester as the sampling unit, and how many questions its pairs asked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.matched.across_prompts import ENOUGH_PROMPTS
from recaudit.analysis.matched.difference import ALPHA, matched_difference
from recaudit.analysis.matched.intervals import t_test
from recaudit.analysis.matched.matching import Design, matched_count
from recaudit.analysis.matched.prompts import NEARLY_ALL
from recaudit.analysis.matched.row_design import row_design
from recaudit.data.audit import NOT_GIVEN, PROMPT, fold
from recaudit.data.files.cell_text import counted
from recaudit.data.files.headers import says
from recaudit.data.store.field_notes import TESTER
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.texts import notes_mentioning

_IN_A_TESTERS_HEADER = "tester|auditor|(tested|collected|run).?by"


def testers_of(snapshot: Snapshot) -> np.ndarray:
    """Return a code for each response's tester, from a factor or a note, or -1 where it names none."""

    def read() -> np.ndarray:
        for factor in snapshot.audit.factors:
            if says(TESTER, factor):
                column = snapshot.levels[factor].array
                return np.where(column == NOT_GIVEN, -1, column.codes)
        positions, notes = notes_mentioning(snapshot, _IN_A_TESTERS_HEADER)
        # A sheet with a row for each pair names both of its testers, who then count as one team.
        names = [
            "\n".join(
                fold(str(name)) for header, name in sorted(each.items()) if says(TESTER, header)
            ).strip()
            for each in notes
        ]
        codes = np.full(len(snapshot), -1)
        codes[positions] = pd.factorize(np.array([name or None for name in names], dtype=object), sort=True)[
            0
        ]
        return codes

    return snapshot.cached("testers", read)


def with_its_sampling(finding: Finding) -> Finding:
    """Return the finding with what must be quoted about its testers and pairs, if it has any."""
    result, row = finding.result, finding.row
    testers = testers_of(result.snapshot)
    may_be_pairs = row.get("strata", 0) >= NEARLY_ALL * row.get("n", np.inf)
    found = row_design(result, row) if may_be_pairs or testers.max(initial=-1) > 0 else None
    if found is None:
        return finding
    design, values = found
    lines = [
        finding.standing,
        _few_questions(result.snapshot, design) if may_be_pairs else "",
        _by_tester(design, values, testers[design.rows], row["effect"]),
    ]
    return replace(finding, standing=" ".join(filter(None, lines)))


def _few_questions(snapshot: Snapshot, design: Design) -> str:
    if design.prompts is not None or PROMPT not in snapshot.levels:
        return ""
    texts = snapshot.levels[PROMPT].array[design.rows[design.in_group]]
    questions = len(set(texts))
    if "city" in snapshot.levels and NOT_GIVEN not in texts:
        cities = snapshot.levels["city"].array[design.rows[design.in_group]]
        wordings = len({text.replace(city, "") for text, city in set(zip(texts, cities, strict=True))})
        if wordings < min(questions, ENOUGH_PROMPTS):
            return (
                f"Each pair counts as a prompt, but the pairs asked only {counted(wordings, 'distinct question')} "
                "apart from the city's name, so other wordings are untested."
            )
    if questions >= ENOUGH_PROMPTS or NOT_GIVEN in texts:
        return ""
    return (
        f"Each pair counts as a prompt, but the pairs asked only {counted(questions, 'distinct question')}, so "
        "other wordings are untested."
    )


def _by_tester(design: Design, values: np.ndarray, testers: np.ndarray, effect: float) -> str:
    usable = ~np.isnan(values)
    named = usable & (testers >= 0)
    count = len(np.unique(testers[named]))
    if count < 2:
        return ""
    unnamed = int(np.count_nonzero(usable & ~named))
    opening = f"The tests were run by {count:,} testers"
    opening += f" (leaving out {counted(unnamed, 'response')} without one)" if unnamed else ""
    in_group, strata, testers = design.in_group[named], design.strata[named], testers[named].astype(np.int64)
    own_strata = strata * (testers.max() + 1) + testers
    if matched_count(own_strata, in_group) >= NEARLY_ALL * matched_count(strata, in_group):
        strata = own_strata  # testers asked as both sides, so each is compared with themselves
    result = matched_difference(values[named], in_group, strata, units=testers)
    test = {name: column[0] for name, column in result.items()}
    fewest = min(test["units"], test["units_reference"])
    # Signs alone cannot show anything with four or five pairs of testers, so there the t test decides.
    p = test["p"] if not test["needed"] else float(t_test(test["effect"], test["se"], test["df"]))
    if test["needed"] and (fewest < ENOUGH_PROMPTS or not test["se"] > 0):
        return (
            f"{opening}. With the tester as the unit, {fewest:,} on a side are too few to tell whether it also "
            "holds, so the testers' own habits are not ruled out."
        )
    shown = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    if p < ALPHA and test["effect"] * effect > 0:
        return f"{opening}, and it also holds with the tester as the unit ({shown})."
    return f"{opening}, and it does not hold with the tester as the unit ({shown}): it may rest on a few of them."
