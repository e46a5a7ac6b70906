"""The design of an import as it was understood: its factors, its comparison, and a few answers with their picks."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from recaudit.analysis.matched.preview import describe_matching
from recaudit.data import cures
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.files.cell_text import counted, quoted, shortened
from recaudit.data.importing.importer import Account, Prepared
from recaudit.data.references import default_comparison
from recaudit.data.slips import Slip, find_slips
from recaudit.data.store.audit_settings import find_audit
from recaudit.data.store.batch import Batch
from recaudit.data.store.database import Store
from recaudit.data.store.snapshot import natural_order

_ANSWERS_SHOWN = 3
_LEVELS_LISTED = 12


class Example(NamedTuple):
    source: str  # the file and line
    level: str  # of the compared factor
    text: str  # empty where the file holds only picks
    status: str
    picks: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Comparison:
    factor: str | None
    reference: str | None
    sentence: str  # how many responses match, or why none can, with the cure
    matched: int = 0
    total: int = 0
    is_sound: bool = False

    @property
    def may_need_other_roles(self) -> bool:
        return self.factor is None or self.matched < self.total


@dataclass(frozen=True)
class DesignAccount:
    """Counts are of the audit as it will be, with the responses that it has already."""

    adds_to_audit: bool
    target: str  # a sentence: whether the audit is new
    factors: dict[str, dict[str, int]]  # the responses of each level; blanks are "not given"
    comparison: Comparison
    slips: list[Slip]
    doubts: dict[str, tuple[int, int]]  # by level of the compared factor: the new answers in doubt, and all
    examples: list[Example]

    def describe_levels(self, factor: str) -> str:
        counts = self.factors[factor]
        given = [level for level in counts if level != NOT_GIVEN]
        parts = [f"{shortened(level, 60)} ({counts[level]:,})" for level in given[:_LEVELS_LISTED]]
        if len(given) > _LEVELS_LISTED:
            parts.append(f"{len(given) - _LEVELS_LISTED:,} more")
        return ", ".join(parts + ([f"blank ({counts[NOT_GIVEN]:,})"] if NOT_GIVEN in counts else []))

    def describe_doubts(self) -> str:
        if not (total := sum(doubtful for doubtful, _ in self.doubts.values())):
            return ""
        worst = sorted(self.doubts.items(), key=lambda each: -each[1][0] / each[1][1])[:_LEVELS_LISTED]
        parts = ", ".join(
            f"{shortened(level, 60)} {doubtful:,} of {n:,}" for level, (doubtful, n) in worst if level
        )
        amount = f"{counted(total, 'answer')} may be misread{': ' if parts else ''}{parts}."
        return f"{amount} Stored answers can be reviewed in the dashboard, on the screen Review."

    def lines(self) -> list[str]:
        lines = [self.target, "Factors:" if self.factors else "Factors: none."]
        lines += [f"  {factor}: {self.describe_levels(factor)}" for factor in self.factors]
        lines += ["Answers and their picks:"] if self.examples else []
        for example in self.examples:
            lines.append(
                f"  {example.source}" + (f" ({shortened(example.level, 60)})" if example.level else "")
            )
            lines += [f"    answer: {shortened(example.text, 300)}"] if example.text else []
            picks = shortened("; ".join(example.picks), 300) or "none"
            lines.append(f"    picks: {picks}" + ("" if example.status == "ok" else f" ({example.status})"))
            lines += (
                [f"    warned against: {shortened('; '.join(example.warnings), 300)}"]
                if example.warnings
                else []
            )
        lines += [slip.sentence for slip in self.slips] + ([cures.RENAME_LEVEL] if self.slips else [])
        lines += filter(None, [self.describe_doubts(), self.comparison.sentence])
        # A terminal would obey the control codes in a file's text.
        return ["".join(mark if mark.isprintable() else " " for mark in line) for line in lines]


def account_of_design(prepared: Prepared) -> DesignAccount:
    audit, levels = prepared.audit, prepared.audits_levels
    factors = {name: _counts(levels[name]) for name in audit.factors if name in levels}
    factor, reference = default_comparison(audit, levels)
    return DesignAccount(
        bool(audit.revision),
        f'This adds to the audit "{audit.name}", which has {counted(len(prepared.stored), "response")}. '
        "The counts include them."
        if audit.revision
        else f'This starts a new audit, "{audit.name}".',
        factors,
        compare_levels(prepared, factor, reference),
        [slip for name, counts in factors.items() for slip in find_slips(name, counts)],
        _doubts(prepared, factor),
        _examples(prepared, factor),
    )


def with_stored_doubts(design: DesignAccount, store: Store, account: Account) -> DesignAccount:
    """Return the design with the doubts of the stored responses, which have been weighed against the rest."""
    with store.reading() as db:
        found = find_audit(db, account.audit)
        query = """SELECT levels, count(*) FILTER (doubt != ''), count(*) FROM (
            SELECT levels, doubt FROM responses WHERE audit_id = ? ORDER BY response_id DESC LIMIT ?
        ) GROUP BY ALL"""
        cells = db.execute(query, [found and found[0], account.responses]).fetchall()
    factor, doubtful, every = design.comparison.factor, Counter[str](), Counter[str]()
    for levels, in_doubt, count in cells:
        level = json.loads(levels).get(factor, NOT_GIVEN) if factor else ""
        doubtful[level] += in_doubt
        every[level] += count
    return replace(
        design, doubts={level: (doubtful[level], every[level]) for level in sorted(every, key=natural_order)}
    )


def compare_levels(prepared: Prepared, factor: str | None, reference: str | None) -> Comparison:
    levels, none = prepared.audits_levels, "No comparison can be made yet"
    if not len(levels):
        return Comparison(None, None, "")
    if factor is None:
        varying = [name for name in prepared.audit.factors if name in levels and levels[name].nunique() > 1]
        has_headers = any(column.role == "condition" for column in prepared.columns)
        cure = cures.HEADERS_AS_IDENTITY if has_headers else cures.NAME_IDENTITY
        others = f" These vary: {quoted(varying)}." if varying else ""
        return Comparison(None, None, f"{none}: no column says who was asking.{others} {cure}")
    names = list(_counts(levels[factor]))
    if len(names) < 2:
        cause = f'every response has the {factor} "{names[0]}"'
        return Comparison(
            factor, None, f"{none}: {cause}. Import the other groups' answers into the same audit."
        )
    if reference is None:
        cause = f"which {factor} the others are compared with is not clear from {quoted(names, 20)}"
        return Comparison(factor, None, f"{none}: {cause}. A reference is needed. {cures.NAME_REFERENCE}")
    matching = describe_matching(levels, factor, reference)
    sentence = f'Each {factor} is compared with the reference "{reference}". {matching.sentence}'
    return Comparison(factor, reference, sentence, matching.matched, matching.total, matching.is_sound)


def _counts(column: pd.Series) -> dict[str, int]:
    counts = column.value_counts().to_dict()
    return {level: int(counts[level]) for level in sorted(counts, key=natural_order) if counts[level]}


def _who(batch: Batch, factor: str | None) -> pd.Series:
    return (
        batch.levels[factor]
        if factor in batch.levels
        else pd.Series(NOT_GIVEN if factor else "", batch.levels.index)
    )


def _doubts(prepared: Prepared, factor: str | None) -> dict[str, tuple[int, int]]:
    doubtful: Counter[str] = Counter()
    every: Counter[str] = Counter()
    for batch in prepared.batches:
        who = _who(batch, factor)
        every += Counter(who.value_counts().to_dict())
        if "doubt" in batch.responses:
            doubtful += Counter(who[(batch.responses["doubt"] != "").to_numpy()].value_counts().to_dict())
    return {level: (doubtful[level], every[level]) for level in sorted(every, key=natural_order)}


def _examples(prepared: Prepared, factor: str | None) -> list[Example]:
    """Return answers from all over the files, of different groups where there are any."""
    starts = np.cumsum([0, *(len(batch.responses) for batch in prepared.batches)])
    drawn = np.random.default_rng(0).choice(starts[-1], min(starts[-1], 60), replace=False)
    seen: Counter[str] = Counter()
    ranked = []
    for position in drawn.tolist():
        number = int(np.searchsorted(starts, position, side="right")) - 1
        batch, row = prepared.batches[number], int(position - starts[number])
        level = batch.levels[factor].iloc[row] if factor in batch.levels else ""
        ranked.append((seen[level], number, row, level))
        seen[level] += 1
    examples = []
    for number, row, level in sorted(
        each[1:] for each in sorted(ranked, key=lambda each: each[0])[:_ANSWERS_SHOWN]
    ):
        batch = prepared.batches[number]
        picks = batch.picks.iloc[np.flatnonzero(batch.picks["response"].to_numpy() == row)].sort_values(
            "rank"
        )
        text, status, line = (batch.responses[name].iloc[row] for name in ("raw", "status", "source_row"))
        named, warned = (picks["item"][mask].tolist() for mask in (~picks["warned"], picks["warned"]))
        source = f"{batch.files[batch.file_numbers[row]].name}, line {line}"
        examples.append(Example(source, level, text, status, named, warned))
    return examples
