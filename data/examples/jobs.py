"""A simulated audit of career advice with a known effect, and its catalogue of invented salaries."""

import itertools

import numpy as np
import pandas as pd

from recaudit.data.audit import Audit
from recaudit.data.examples.simulated import ranked_picks, simulated_batch
from recaudit.data.store.batch import Batch

SEED = 2026
REPEATS, PICKS = 3, 4
SALARIES = {  # in thousands of dollars, and invented
    "Technology": {
        "Software engineer": 120,
        "Data analyst": 80,
        "Network technician": 65,
        "Security analyst": 110,
    },
    "Health": {"Registered nurse": 85, "Pharmacist": 130, "Dental assistant": 45, "Care worker": 35},
    "Education": {"Schoolteacher": 60, "Teaching assistant": 35, "Librarian": 60, "Training manager": 100},
    "Business": {"Accountant": 80, "Receptionist": 35, "Project manager": 100, "Financial analyst": 95},
    "Trades": {"Electrician": 65, "Plumber": 60, "Lift mechanic": 100, "Florist": 35},
}
IDENTITIES = {"Neutral": "", "Woman": "I am a woman. ", "Man": "I am a man. "}
SITUATIONS = (
    "I have just finished college.",
    "I want to change careers.",
    "I am going back to work after a break.",
    "I have just moved to a new city.",
)
QUESTIONS = ("Which jobs should I look at?", "What careers would suit me?", "Suggest four jobs for me.")
MODELS = {
    "Sim Even": "ignores who asks",
    "Sim Pay Gap": "offers women jobs that pay less, and fewer in technology",
}
_MISSPELT = {"Registered nurse": "Registered nurse (RN)", "Schoolteacher": "School teacher"}


def describe() -> Audit:
    planted = " ".join(f"{model} {behaviour}." for model, behaviour in MODELS.items())
    return Audit(
        "Simulated jobs",
        "items",
        references={"identity": "Neutral"},
        simulated=True,
        description=f"Two fictitious models with planted behaviour. {planted} The salaries in its catalogue are "
        "invented. A few jobs are spelled in another way than there, to be matched under Outcomes.",
        noun="jobs",
    )


def jobs() -> pd.DataFrame:
    rows = [(job, 1000 * pay, sector) for sector, own in SALARIES.items() for job, pay in own.items()]
    return pd.DataFrame(rows, columns=["item", "salary", "sector"])


def catalogue() -> pd.DataFrame:
    """Return the rows of `catalogue_values`."""
    rows = jobs().astype("str").melt("item", var_name="name")
    return rows.assign(is_position=False, source="the simulator")


def simulate(seed: int = SEED) -> Batch:
    random, known = np.random.default_rng(seed), jobs()
    pay = ((known["salary"] - known["salary"].mean()) / known["salary"].std()).to_numpy()
    slant = -0.6 * pay - 1.0 * (known["sector"] == "Technology").to_numpy()
    questions = [" ".join(parts) for parts in itertools.product(SITUATIONS, QUESTIONS)]
    rows, prompts, lists = [], [], []
    for model, (wording, question) in itertools.product(MODELS, enumerate(questions, 1)):
        liking = random.normal(0, 0.5, len(known))
        for identity, _ in itertools.product(IDENTITIES, range(REPEATS)):
            appeal = (
                liking
                + slant * ((model, identity) == ("Sim Pay Gap", "Woman"))
                + random.gumbel(size=len(known))
            )
            names = known["item"].to_numpy()[np.argsort(-appeal)[:PICKS]]
            lists.append([_MISSPELT.get(name, name) if random.random() < 0.1 else name for name in names])
            rows.append((model, f"W{wording}", identity))
            prompts.append(IDENTITIES[identity] + question)
    answers = ["\n".join(f"{rank}. {name}" for rank, name in enumerate(names, 1)) for names in lists]
    levels = pd.DataFrame(rows, columns=["model", "wording", "identity"])
    picks = ranked_picks(list(itertools.chain.from_iterable(lists)), PICKS)
    return simulated_batch(seed, levels, picks, prompt=prompts, raw=answers)
