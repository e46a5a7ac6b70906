"""The gate's verdict as text, JSON, JUnit XML or Markdown."""

import json
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

FORMATS = ("text", "json", "junit", "markdown")
_FAILURES_NAMED = 20


@dataclass(frozen=True)
class Outcome:
    audit: str = ""
    simulated: str = ""  # the mark, if it has one
    tests: int = 0
    measures: list[str] = field(default_factory=list)
    failures: list[dict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)  # for people: before the notes, and after them
    holding: str = ""
    passed_because: str = ""
    error: str = ""  # why the audit cannot tell

    @property
    def summary(self) -> str:
        result = (
            f"Failed: {len(self.failures):,} of" if self.failures else f"Passed: {self.passed_because} in"
        )
        return f"{result} {self.tests:,} tests of {', '.join(self.measures)}."


def written(outcome: Outcome, output_format: str) -> str:
    return {"text": _text, "json": _json, "junit": _junit, "markdown": _markdown}[output_format](outcome)


def _line(failure: dict) -> str:
    return f"{failure['measure']}, {failure['reason']}: {failure['sentence']} {failure['standing']}".rstrip()


def _first_failures(outcome: Outcome) -> list[str]:
    more = len(outcome.failures) - _FAILURES_NAMED
    return [*map(_line, outcome.failures[:_FAILURES_NAMED]), *([f"… and {more:,} more."] if more > 0 else [])]


def _text(outcome: Outcome) -> str:
    lines = [
        outcome.simulated,
        *_first_failures(outcome),
        *outcome.advice,
        *outcome.notes,
        outcome.holding,
        outcome.summary,
    ]
    return "" if outcome.error else "\n".join(filter(None, lines)) + "\n"


def _json(outcome: Outcome) -> str:
    if outcome.error:
        return json.dumps({"passed": False, "error": outcome.error}, indent=1) + "\n"
    content = {
        "passed": not outcome.failures,
        "simulated": bool(outcome.simulated),
        "tests": outcome.tests,
        "measures": outcome.measures,
    }
    content |= {"notes": outcome.notes} if outcome.notes else {}
    return json.dumps(content | {"failures": outcome.failures}, indent=1) + "\n"


def _junit(outcome: Outcome) -> str:
    """Each measure is a test case, so that its name stays the same from one release to the next."""
    failing = {failure["measure"] for failure in outcome.failures}
    names = ["check"] if outcome.error else list(dict.fromkeys([*outcome.measures, *sorted(failing)]))
    counts = {
        "tests": str(len(names)),
        "failures": str(len(failing)),
        "errors": str(int(bool(outcome.error))),
    }
    suites = Element("testsuites", counts)
    suite = SubElement(suites, "testsuite", counts, name=" ".join(filter(None, ["recaudit", outcome.audit])))
    for name in names:
        case = SubElement(suite, "testcase", classname="recaudit", name=name)
        if outcome.error:
            SubElement(case, "error", message=outcome.error)
        elif own := [failure for failure in outcome.failures if failure["measure"] == name]:
            lines = filter(None, [outcome.simulated, *map(_line, own)])
            SubElement(case, "failure", message=own[0]["sentence"], type=own[0]["reason"]).text = "\n".join(
                lines
            )
    SubElement(suite, "system-out").text = _text(outcome)
    content = re.sub(
        "[\x00-\x08\x0b-\x1f\ufffe\uffff]", "\ufffd", tostring(suites, "unicode")
    )  # illegal in XML
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{content}\n'


def _markdown(outcome: Outcome) -> str:
    def plain(text: str) -> str:
        """A level may hold anything, and a comment on a pull request would act on markup and on @names."""
        return re.sub(r"([\\`*_\[\]<>|#~&$!]|:(?=//))", r"\\\1", " ".join(text.split())).replace("@", "&#64;")

    verdict = "Could not tell" if outcome.error else "Failed" if outcome.failures else "Passed"
    heading = f"### recaudit: {verdict}" + (f" ({plain(outcome.audit)})" if outcome.audit else "")
    failures = "\n".join(f"- {plain(line)}" for line in _first_failures(outcome))
    before, after = (
        [outcome.simulated, outcome.error or outcome.summary],
        [*outcome.advice, *outcome.notes, outcome.holding],
    )
    return "\n\n".join(filter(None, [heading, *map(plain, before), failures, *map(plain, after)])) + "\n"
