"""An audit of a chatbot that has no API: a tester is handed the prompts, and pastes the answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from more_itertools import map_reduce

from recaudit.collect.asking import Asker, Reply, Say
from recaudit.collect.design import Design
from recaudit.collect.plan import Call, Cell, digest, levels_of
from recaudit.collect.run import Run
from recaudit.data.audit import fold, tidy
from recaudit.data.conversation import Message, transcript
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.limits import MAX_RESPONSE_BYTES


@dataclass(frozen=True)
class Chatbot:
    model: str
    base_url: str = ""

    def asked_settings(self, sampling: Mapping[str, Any]) -> Mapping[str, Any]:
        return {}

    def client(self, sampling: Mapping[str, Any], say: Say) -> Asker:
        raise BadSelectionError(f"{self.model} has no API: its answers are pasted.")


class Errand(NamedTuple):
    call: Call
    test: str  # shared by the prompts that differ only in who asks
    order: int  # within its test, from 1


def compared_factor(design: Design, cells: Sequence[Cell]) -> str:
    varying = [factor for factor, levels in levels_of(cells).items() if len(levels) > 1]
    factor = next((name for name in ("identity", *design.references) if name in varying), None)
    if factor is None:
        raise BadSelectionError("Paired tests need at least two identities. Choose them under “What to ask”.")
    return factor


def errands_of(design: Design, cells: Sequence[Cell], calls: Sequence[Call], tests: int) -> list[Errand]:
    """Return the prompts of the first `tests` tests. Tests are shuffled, and so is who goes first in each.

    The shuffle is by digest, so it is the same each time, and more tests only add to its end.
    """
    factor = compared_factor(design, cells)
    implied = {name for level in design.factors.get(factor, {}).values() for name in level.implies}

    def test_of(call: Call) -> tuple[int, str]:
        setting = {
            name: fold(level) for name, level in call.cell.levels.items() if name not in (factor, *implied)
        }
        return call.repeat, digest(setting, call.repeat)[:8]

    grouped = map_reduce(calls, test_of)  # the calls are shuffled already
    paired = sorted(key for key, own in grouped.items() if len(own) > 1)[:tests]
    return [
        Errand(call, f"T-{key[1]}", order) for key in paired for order, call in enumerate(grouped[key], 1)
    ]


def keep_pasted(run: Run, errand: Errand, answers: Sequence[str], tester: str) -> None:
    """Store the chatbot's answer to each of the errand's turns."""
    if not tidy(tester):
        raise BadSelectionError("Give the tester's name or code. The report says who asked.")
    if not all(answer.strip() for answer in answers):
        raise BadSelectionError("Paste each answer. If the chatbot declined, paste what it said.")
    if any(len(answer.encode(errors="replace")) > MAX_RESPONSE_BYTES for answer in answers):
        raise BadSelectionError("That answer is longer than any that can be stored.")
    messages: list[Message] = []
    for asked, answer in zip(errand.call.cell.said, answers, strict=True):
        if fold(asked) == fold(answer):
            raise BadSelectionError("That is the prompt itself. Paste the chatbot's answer to it.")
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answer.strip()}]
    reply = Reply(messages[-1]["content"], earlier=transcript(messages[:-1]))
    run.keep(
        errand.call,
        reply,
        {"test": errand.test},
        {"tester": tidy(tester), "place in its test": str(errand.order)},
    )
