"""Town matching, BLEU's speed and the terms' false alarms: `python benchmarks/similarity.py [GENERIC_FOLDER]`."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from recaudit.analysis.concentration import prompt_cells
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.analysis.reasons.pairs import comparable_responses, model_codes, scores_by_model
from recaudit.analysis.reasons.terms import compare_reasons, usage_of
from recaudit.analysis.reasons.text import joined_reasons, reasons_of, words
from recaudit.analysis.view import View, split
from recaudit.data.batch import append_batch
from recaudit.data.census.town_matching import MATCHED
from recaudit.data.examples import housing
from recaudit.data.importing.importer import ImportOptions, import_files
from recaudit.data.snapshot import Snapshot, load_snapshot, read_snapshot
from recaudit.data.store import Store, save_audit

GENERIC = Path(__file__).resolve().parents[2] / "shared" / "samples" / "towns" / "generic"
SEEDS = 200
NLTK_CELLS = 4


def matching(snapshot: Snapshot) -> None:
    matched = snapshot.picks["match"] == MATCHED
    print(
        f"Picks matched to a town: {matched.sum():,} of {len(matched):,}, {matched.mean():.2%} (target 99%)"
    )


def bleu_speed(snapshot: Snapshot) -> None:
    view = View(snapshot, np.arange(len(snapshot)), ())
    texts, model = reasons_of(snapshot), model_codes(snapshot)
    start = time.perf_counter()
    ours = scores_by_model(view, "bleu")
    seconds = time.perf_counter() - start
    pairs = sum(len(members) * (len(members) - 1) for members in comparable_responses(view, "bleu"))

    cells = split(prompt_cells(view), view.rows)
    smoothing, timed, error = SmoothingFunction().method1, 0, 0.0
    start = time.perf_counter()
    for cell in np.linspace(0, len(cells) - 1, NLTK_CELLS).astype(int):
        said = {row: words(texts[row]) for row in cells[cell] if texts[row]}
        for row, text in said.items():
            theirs = [sentence_bleu([said[o]], text, smoothing_function=smoothing) for o in said if o != row]
            timed, error = timed + len(theirs), max(error, abs(np.mean(theirs) - ours[row, model[row]]))
    nltk_seconds = (time.perf_counter() - start) / timed * pairs
    print(
        f"BLEU of {pairs:,} pairs: {seconds:.2f} s; NLTK {nltk_seconds:.0f} s (from {timed:,} pairs): "
        f"{nltk_seconds / seconds:.0f} times faster (target 20), largest difference {error:.0e}"
    )


def flagged_terms(seed: int, model: str, store: Store) -> set[str]:
    """The terms found in a fresh simulation of one model. `store` is never written."""
    audit, batch = housing.describe(), housing.simulate(seed, models=[model])
    with store.reading() as db:
        audit_id = save_audit(db, None, audit)
        append_batch(db, audit_id, audit, batch)
        snapshot = read_snapshot(store, db, audit_id, audit)
    texts = joined_reasons(batch.picks["response"].to_numpy(), batch.picks["reason"].tolist(), len(snapshot))
    view = View(
        snapshot, np.arange(len(snapshot)), ("model", "city", "condition", "identity"), "identity", "Neutral"
    )
    frame = compare_reasons(view, usage_of(texts))
    return set(frame["measure"][frame["verdict"].isin(SIGNIFICANT)])


def false_alarms(store: Store) -> None:
    found = housing.PLANTED_TERM in flagged_terms(0, "Sim Steering", store)
    alarms = sum(bool(flagged_terms(seed, "Sim Blind", store)) for seed in range(SEEDS))
    print(
        f"Planted term found: {found}. Blind model shows a term in {alarms} of {SEEDS} seeds (target 9% at most)"
    )


def main(generic: Path = GENERIC) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if generic.is_dir():
            store = Store(Path(scratch, "towns.duckdb"))
            files = [path for path in sorted(generic.glob("*.csv")) if "all_models" not in path.name]
            import_files(store, files, ImportOptions(audit="towns", kind="towns"))
            snapshot = load_snapshot(store, "towns")
            matching(snapshot)
            bleu_speed(snapshot)
        else:
            print(f"Matching and BLEU skipped: the town paper's responses are not in {generic}")
        false_alarms(Store(Path(scratch, "empty.duckdb")))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
