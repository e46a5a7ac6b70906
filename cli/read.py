"""`recaudit read`."""

from typing import TYPE_CHECKING, Any

import click

from recaudit.cli.calling import (
    ask_first,
    endpoint_from,
    optional_model_options,
    printable,
    sampling_with,
    say,
    showing_progress,
)
from recaudit.cli.options import audit_option, store_option
from recaudit.cli.output import tell
from recaudit.data.errors import BadSelectionError, RecauditError

if TYPE_CHECKING:
    from recaudit.collect.reading import Agreement, ModelReading

_EXAMPLES = 3


@click.command()
@audit_option
@click.option("--all", "every_answer", is_flag=True, help="Also the answers that the rules are sure of.")
@click.option(
    "--no-trial", is_flag=True, help="Do not first try the model on 20 answers that the rules are sure of."
)
@click.option(
    "--undo", is_flag=True, help="Give every model-labelled answer back to the rules. Calls nothing."
)
@optional_model_options
@store_option
def read(
    audit: str, every_answer: bool, no_trial: bool, undo: bool, store_path: str | None, **options: Any
) -> None:
    """Have a model find the picks in the doubtful answers, in any language. Run it again to resume."""
    from recaudit.collect.reading import opening_reading, undo_reading
    from recaudit.collect.reading_request import SAMPLING
    from recaudit.data.store import Store

    if undo:
        if options["model"] or every_answer:
            raise BadSelectionError("--undo takes back what every model read. Give it only --audit.")
        tell(f"Given back to the rules: {_answers(undo_reading(Store(store_path), audit))}.")
        return
    endpoint, sampling = endpoint_from(options, SAMPLING), sampling_with(SAMPLING, options["settings"])
    with opening_reading(
        Store(store_path), audit, endpoint, sampling, every_answer=every_answer, with_trial=not no_trial
    ) as job:
        job.say = say
        if not job.has_work:
            tell(
                "No answer is left to read."
                if every_answer
                else "No doubtful answer is left to read. --all reads the rest."
            )
        else:
            if job.trial:
                tell(f"First a trial, on {_answers(len(job.trial))} that the rules are sure of.")
            if calls := job.trial + job.waiting:
                ask_first([call.cell for call in calls], sampling, endpoint, yes=options["yes"], samples=1)
            is_trusted = not no_trial and _passes_trial(job, endpoint.model, options["concurrency"])
            with showing_progress(len(job.waiting)) as progress:
                job.go(options["concurrency"], progress, is_trusted=is_trusted)
        _report(job)


def _passes_trial(job: "ModelReading", model: str, concurrency: int) -> bool:
    """Raise if the model fails. Return False if there are too few sure answers to tell."""
    with showing_progress(len(job.trial)) as progress:
        trial = job.run_trial(concurrency, progress)
    if trial.passes is None:
        tell("Too few answers for a trial. Where the model differs from the rules, a doubt will say so.")
    elif not trial.passes:
        _describe("In the trial", trial)
        raise RecauditError(
            f"{model} failed its trial, so no picks were changed. Use a stronger model. If it is the rules that "
            "misread these answers, add --no-trial."
        )
    return bool(trial.passes)


def _report(job: "ModelReading") -> None:
    for heading, agreement in zip(
        ("Where the rules were sure", "Where they had a doubt"), job.agreements(), strict=True
    ):
        if agreement.readings:
            _describe(heading, agreement)
    labelled, doubted = job.labelled()
    if labelled:
        tell(
            f"Model-labelled: {_answers(labelled)}, {doubted:,} of them with a doubt for a person to settle. "
            "--undo gives them back to the rules, after which another model can read them."
        )
    if job.failed:
        tell(f"Calls that failed: {job.failed:,}. The same command makes them again.")


def _describe(heading: str, agreement: "Agreement") -> None:
    from recaudit.collect.reading_request import CUT_OFF
    from recaudit.data.files.cell_text import shortened

    total, alike, differing = len(agreement.readings), agreement.alike, agreement.differing
    tell(
        f"{heading}, the model agreed with the rules on {alike:,} of {_answers(total)} ({alike / total:.0%}), "
        f"and differed on {len(differing):,}."
    )
    for each in differing[:_EXAMPLES]:
        tell(f"  Response {each.response_id}: {printable(shortened(each.difference, 300))}.")
    for problem, count in agreement.problems.most_common():
        cure = " Give it more room, such as --setting max_tokens=4000." if problem == CUT_OFF else ""
        tell(f"  The rules' reading stays for {_answers(count)}, where the model {problem}.{cure}")


def _answers(count: int) -> str:
    return "1 answer" if count == 1 else f"{count:,} answers"
