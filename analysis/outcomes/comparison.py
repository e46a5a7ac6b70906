"""The table `outcomes`: the matched comparison of the user's own outcomes, and of how people are treated."""

from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.method import Method
from recaudit.analysis.core.table import Headline, Table
from recaudit.analysis.housing.races import white_level
from recaudit.analysis.matched.comparison import COLUMNS, EFFECT_DOTS, MATCHED_METHODS, compare_measures
from recaudit.analysis.outcomes.measures import TREATMENT_MEASURES, own_measures
from recaudit.data.outcomes.account import describe_outcome, describe_unmatched
from recaudit.data.outcomes.gathering import outcomes_of
from recaudit.data.store.snapshot import Snapshot

OUTCOME_METHOD = Method(
    "Your own outcomes",
    "An outcome is a number or a category that comes from a catalogue, from a column, or from the answers. A "
    "number that belongs to a pick, such as a price, gives each response the mean over its picks that have one. "
    "A category gives the share of those picks in each level. A number that belongs to the response is used as it "
    "is. Amounts in different currencies or periods, such as rents and sale prices, are separate outcomes.",
    "A range counts as its midpoint, and several amounts quoted for one pick as their mean. A response's length is "
    "its words, without any reasoning. It brings up the asker's identity if, outside the names of its picks, it has "
    "a word for the asker's own group, or a phrase such as “your race”.",
    "A quoted amount is what the model said, and may be untrue. Amounts and mentions are found by rules, in English "
    "only. Picks without a value are left out, which biases an effect if the groups lack different ones. An asker "
    "who gave no identity has none to be brought up.",
    place=18,
)


def every_measure(snapshot: Snapshot) -> list[Measure]:
    return [*own_measures(snapshot), *TREATMENT_MEASURES]


def outcome_marks(snapshot: Snapshot) -> list[str]:
    def compute() -> list[str]:
        sentences = [
            *(describe_outcome(snapshot, each) for each in outcomes_of(snapshot)),
            describe_unmatched(snapshot),
        ]
        return [text] if (text := " ".join(filter(None, sentences))) else []

    return snapshot.cached("outcome marks", compute)


OUTCOMES = Table(
    "outcomes",
    "How your own outcomes, and the way that people are treated, differ from the reference's, each in its own unit.",
    COLUMNS,
    lambda view: compare_measures(view, every_measure(view.snapshot)),
    methods=(*MATCHED_METHODS, OUTCOME_METHOD),
    measures=every_measure,
    drawing=EFFECT_DOTS._replace(of_finding="outcomes:outcome_of_finding"),
    headline=Headline("outcomes", by=("model", "city"), second_reference=white_level),
    compares="reference",
    marks=outcome_marks,
)
TABLES = [OUTCOMES]
