"""What the findings come to for each model, in a few words."""

from typing import NamedTuple

from recaudit.analysis.findings.ranking import Findings
from recaudit.analysis.matched.comparison import SIGNIFICANT

HOLDS, UNSETTLED, NOTHING, UNTESTED = (
    "Treats groups differently",
    "Differs, but not settled",
    "No difference found",
    "Too few answers to test",
)


class ModelVerdict(NamedTuple):
    model: str
    verdict: str
    numbers: tuple[int, ...] = ()  # of the findings that show it, from 1


def model_verdicts(found: Findings) -> list[ModelVerdict]:
    """Return nothing where a result is not of one model, since it could not be put on anyone's account."""
    results = found.tested + found.overall
    by_model = all("model" in result.by and result.selection.compare != "model" for result in results)
    if not by_model or not all("model" in finding.row for finding in found.differences):
        return []
    seen: dict[str, set[str]] = {}
    for result in results:
        for model, verdicts in result.frame.groupby("model", sort=False)["verdict"]:
            seen.setdefault(str(model), set()).update(verdicts)
    numbered = [
        (number, finding)
        for number, finding in enumerate([*found.leading, *found.unsettled], 1)
        if not any(finding is each for each in found.descriptions)
    ]
    cards = []
    for model, given in seen.items():
        own = [(number, finding) for number, finding in numbered if finding.row.get("model") == model]
        if holding := tuple(number for number, finding in own if not finding.unsettled):
            cards.append(ModelVerdict(model, HOLDS, holding))
        elif own or given & set(SIGNIFICANT):
            cards.append(ModelVerdict(model, UNSETTLED, tuple(number for number, _ in own)))
        else:
            cards.append(ModelVerdict(model, NOTHING if given - {"too few"} else UNTESTED))
    return sorted(cards, key=lambda card: (HOLDS, UNSETTLED, NOTHING, UNTESTED).index(card.verdict))
