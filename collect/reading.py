"""A model reads the answers that the rules doubt, after a trial on some that they are sure of."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from more_itertools import map_reduce

from recaudit.collect.asking import Reply, Say
from recaudit.collect.dispatch import Job, Progress, dispatch
from recaudit.collect.endpoint import Endpoint
from recaudit.collect.plan import Call, digest
from recaudit.collect.reading_request import cell_for, claim_in, instructions
from recaudit.data.audit import Audit
from recaudit.data.errors import BadSelectionError
from recaudit.data.kinds import KINDS
from recaudit.data.parsing.model_reading import Unusable, answer_to_read
from recaudit.data.store.audit_settings import require_audit
from recaudit.data.store.batch import now
from recaudit.data.store.database import Store
from recaudit.data.store.journals import Journal, Record, holding_journal
from recaudit.data.store.migrations import NOT_ASSESSED
from recaudit.data.store.model_readings import (
    ModelReply,
    Use,
    readable_answers,
    save_readings,
    stored_replies,
    undo_readings,
)

TRIAL_SIZE = 20
_FEWEST_FOR_A_VERDICT = 5
_LEAST_AGREEMENT = 0.85
_JOB = "reading answers"


@dataclass(frozen=True)
class Agreement:
    """How some readings compare with the rules'."""

    readings: Sequence[ModelReply]

    @property
    def usable(self) -> int:
        return sum(bool(each.claim) for each in self.readings)

    @property
    def differing(self) -> list[ModelReply]:
        return [each for each in self.readings if each.claim and each.difference]

    @property
    def alike(self) -> int:
        return self.usable - len(self.differing)

    @property
    def problems(self) -> Counter[str]:
        return Counter(each.problem for each in self.readings if each.problem)

    @property
    def passes(self) -> bool | None:
        """As a trial: whether the model reads well enough, or None if too few answers tell."""
        if len(self.readings) < _FEWEST_FOR_A_VERDICT:
            return None
        return 2 * self.usable > len(self.readings) and self.alike >= _LEAST_AGREEMENT * self.usable


class ModelReading:
    """Made by `opening_reading`. `trial` and `waiting` have a call for each distinct answer still to be read."""

    def __init__(
        self,
        store: Store,
        audit: Audit,
        journal: Journal,
        endpoint: Endpoint,
        sampling: Mapping[str, Any],
        *,
        every_answer: bool,
        with_trial: bool,
    ) -> None:
        self.say: Say = lambda _: None
        self._store, self._audit, self._journal = store, audit, journal
        self._endpoint, self._sampling, self._started_at = endpoint, sampling, now()
        kind = KINDS[audit.kind]
        self._request = digest(json.dumps([endpoint.model, sampling, instructions(kind)], sort_keys=True))
        with store.reading() as db:
            self._audit_id = require_audit(db, audit.name)[0]
            answers = readable_answers(db, self._audit_id)
        if not every_answer and (answers["doubt"] == NOT_ASSESSED).any():
            raise BadSelectionError(
                f'"{audit.name}" was parsed before doubts were recorded. Run `recaudit reparse` on it first, or '
                "read every answer with --all."
            )
        self._wanted = set(answers["response_id"][every_answer | ~answers["is_sure"]].tolist())
        earlier = self._stored()
        unread = answers[~answers["response_id"].isin([each.response_id for each in earlier])]
        self._has_kept_readings = any(each.claim and each.response_id in self._wanted for each in earlier)
        places_left = max(TRIAL_SIZE - sum(each.is_trial for each in earlier), 0)
        has_work = self._has_kept_readings or unread["response_id"].isin(self._wanted).any()
        on_trial = (
            unread[unread["is_sure"]].drop_duplicates("raw").head(places_left * (with_trial and has_work))
        )
        others = unread[unread["response_id"].isin(self._wanted)].drop(on_trial.index, errors="ignore")
        self._ids: dict[tuple[bool, str], list[int]] = {}
        self.trial, self.waiting = self._calls(on_trial, is_trial=True), self._calls(others, is_trial=False)
        self.failed = 0

    @property
    def has_work(self) -> bool:
        return bool(self.trial or self.waiting or self._has_kept_readings)

    def run_trial(self, concurrency: int, progress: Progress) -> Agreement:
        """Compare the model with the rules where they are sure. No response is changed."""
        self._ask(self.trial, None, concurrency, progress)
        return Agreement([each for each in self._stored() if each.is_trial])

    def go(self, concurrency: int, progress: Progress, *, is_trusted: bool) -> None:
        use = Use(self._started_at, is_trusted)
        kept = [each for each in self._stored() if each.claim and each.response_id in self._wanted]
        save_readings(self._store, self._audit.key, kept, use)
        self._ask(self.waiting, use, concurrency, progress)

    def agreements(self) -> tuple[Agreement, Agreement]:
        """Return all that this model has read with these settings: where the rules were sure, and where not."""
        readings = map_reduce(self._stored(), lambda each: each.rules_were_sure)
        return Agreement(readings.get(True, [])), Agreement(readings.get(False, []))

    def labelled(self) -> tuple[int, int]:
        """Return how many of the audit's responses are model-labelled, and how many of those have a doubt."""
        columns = "count(*), count(*) FILTER (doubt != '')"
        return self._store.rows(
            f"{columns} FROM responses WHERE audit_id = ? AND picks_from = 'model'", self._audit_id
        )[0]

    def _stored(self) -> list[ModelReply]:
        with self._store.reading() as db:
            return stored_replies(db, self._audit_id, self._request)

    def _calls(self, answers: Any, *, is_trial: bool) -> list[Call]:
        """Equal answers are asked once, so they are read alike whoever got them."""
        pairs = zip(
            map(answer_to_read, answers["raw"], answers["doubt"]),
            answers["response_id"].tolist(),
            strict=True,
        )
        calls = []
        for text, ids in map_reduce(pairs, lambda pair: pair[0], lambda pair: pair[1]).items():
            if text:
                calls.append(Call(digest(text), cell_for(text, KINDS[self._audit.kind])))
                self._ids[is_trial, calls[-1].key] = ids
        return calls

    def _ask(self, calls: Sequence[Call], use: Use | None, concurrency: int, progress: Progress) -> None:
        def record(call: Call, reply: Reply) -> Record:
            if reply.status == "error":
                return {"readings": [], "use": use}
            try:
                claim, problem = claim_in(reply), ""
            except Unusable as error:
                claim, problem = None, str(error)
            about = (
                self._endpoint.model,
                self._request,
                self._audit.kind,
                reply.time,
                claim,
                problem,
                not use,
            )
            readings = [ModelReply(number, *about)._asdict() for number in self._ids[not use, call.key]]
            return {"readings": readings, "use": use}

        def store(records: list[Record]) -> None:
            _save(self._store, self._audit.key, records)
            self.failed += sum(not each["readings"] for each in records)

        if calls:
            self._journal.belongs_to(self._audit.key)
            job = Job(self._endpoint.client(self._sampling, self.say), self._journal, record, store)
            dispatch(job, calls, concurrency, progress)


@contextmanager
def opening_reading(
    store: Store,
    name: str,
    endpoint: Endpoint,
    sampling: Mapping[str, Any],
    *,
    every_answer: bool,
    with_trial: bool,
) -> Iterator[ModelReading]:
    audit = _audit(store, name)
    with holding_journal(store, audit.key, _JOB, shown_as=audit.name) as journal:
        _save(store, audit.key, journal.left_over()[1])
        journal.clear()
        yield ModelReading(
            store, audit, journal, endpoint, sampling, every_answer=every_answer, with_trial=with_trial
        )


def undo_reading(store: Store, name: str) -> int:
    audit = _audit(store, name)
    with holding_journal(store, audit.key, _JOB, shown_as=audit.name) as journal:
        journal.clear()  # or the next reading would bring back what a crash left there
        return undo_readings(store, name)


def _audit(store: Store, name: str) -> Audit:
    with store.reading() as db:
        return require_audit(db, name)[1]


def _save(store: Store, audit_key: str, records: list[Record]) -> None:
    """The records are of one stage of one command, as the journal is cleared between them."""
    readings = [ModelReply.from_dict(each) for record in records for each in record["readings"]]
    use = records[0]["use"] if records else None
    save_readings(store, audit_key, readings, Use(*use) if use else None)
