"""What a user can do about an error or a notice, in the words of each face.

A message ends with a cure as the command line puts it: f"{cause} {cures.NAME_ANSWERS}". Screens pass what they
show through `on_screen`, and the Python API through `in_python`, which swap each cure for their own wording.
A cure is a fixed sentence, so that it survives being joined to other text or wrapped in another error.
"""

_ON_SCREEN: dict[str, str] = {}
_IN_PYTHON: dict[str, str] = {}


def cure(command: str, screen: str, python: str = "") -> str:
    """Declare a cure, and return its wording for the command line. Python shares that unless it has its own."""
    _ON_SCREEN[command], _IN_PYTHON[command] = screen, python or command
    return command


def on_screen(message: str) -> str:
    return _reworded(message, _ON_SCREEN)


def in_python(message: str) -> str:
    return _reworded(message, _IN_PYTHON)


def _reworded(message: str, wordings: dict[str, str]) -> str:
    for command in sorted(wordings, key=len, reverse=True):
        message = message.replace(command, wordings[command])
    return message.rstrip()


NAME_ANSWERS = cure(
    "Name one with --column response=HEADER (or item=, list=, condition=), or pass the file with --join if it "
    "only describes the responses.",
    "Choose it under “Which column is the answer?”.",
    'Name one with roles={HEADER: "response"} (or "item", "list", "condition").',
)
NAME_IDENTITY = cure(
    "Name the column with --column identity=HEADER, or take it from the files' names with --from-name identity.",
    "Choose it under “Who asked?”.",
    'Name the column with roles={HEADER: "identity"}.',
)
HEADERS_AS_IDENTITY = cure(
    "If the headers of the answers say who asked, add --condition-factor identity.",
    "If the headers of the answers say it, choose them under “Who asked?”.",
    'If the headers of the answers say who asked, pass compare="condition" when you ask for results.',
)
NAME_REFERENCE = cure(
    "Choose it with --reference FACTOR=LEVEL.",
    "Choose it under “Compared with whom?”.",
    "Choose it with references={FACTOR: LEVEL}.",
)
OTHER_REFERENCE = cure(
    "The sidebar, or --reference, chooses another.",
    "The sidebar chooses another.",
    "The sidebar, or references=, chooses another.",
)
NAME_KIND = cure("Say it with --kind.", "Choose it under “What the model recommended”.", "Say it with kind=.")
KEEP_KIND = cure(
    "Use another name, or leave out --kind, or convert it first with `recaudit reparse --kind KIND`.",
    "Use another name, or convert it under Data quality.",
    "Use another name, or leave out kind=.",
)
NAME_RESPONSE_ID = cure(
    "Add a column response_id, or name one with --column response_id=HEADER. If every row is a whole response, "
    "use --one-pick-each.",
    "Under More, say which column tells the responses apart, or that each row is a whole response.",
    'Add a column response_id, or name one with roles={HEADER: "response_id"}.',
)
NAME_CONDITION_FACTOR = cure(
    "Name the factor that its columns of responses stand for with --condition-factor NAME.",
    "Under More, name the factor that the headers of the answers give.",
)
ONE_LIST_AT_A_TIME = cure(
    "Give each response a row of its own, or import one list at a time with --ignore and --set.",
    "Give each response a row of its own, or leave out all lists but one under More.",
    'Give each response a row of its own, or import one list at a time with levels= and the role "ignore".',
)
IGNORE_COLUMN = cure(
    "If that is meant, leave the column out with --ignore HEADER.",
    "If that is meant, leave the column out under More.",
    'If that is meant, leave the column out with roles={HEADER: "ignore"}.',
)
FEWER_FACTORS = cure(
    "Leave some out with --ignore HEADER, or keep them with --column note=HEADER.",
    "Delete some from the file, or make them notes under More.",
    'Give some the role "ignore" or "note" with roles=.',
)
MAKE_NOTE = cure(
    "If that was not varied on purpose, make it a note with --column note=HEADER.",
    "If that was not varied on purpose, make it a note under More.",
    'If that was not varied on purpose, make it a note with roles={HEADER: "note"}.',
)
MAKE_FACTOR = cure(
    "If it was varied on purpose, say so with --column factor=HEADER.",
    "If it was varied on purpose, make it a factor under More.",
    'If it was varied on purpose, say so with roles={HEADER: "factor"}.',
)
MAKE_OUTCOME = cure(
    "To compare them, use --column outcome=HEADER, or later `recaudit set-role HEADER outcome`.",
    "To compare them, make the column an outcome under More, or later under Audits.",
    'To compare them, use roles={HEADER: "outcome"}.',
)
NO_OUTCOME = cure(
    "To leave one untested, use --column note=HEADER.",
    "To leave one untested, make it a note under More.",
    'To leave one untested, use roles={HEADER: "note"}.',
)
ADD_CATALOGUE = cure(
    "Add a catalogue with `recaudit catalogue FILE --audit NAME`, or import a column with --column outcome=HEADER.",
    "Add a catalogue under Outcomes, or import a column as an outcome.",
)
NUMBERS_AS_ITEMS = cure(
    "To compare the numbers, import them with --kind items.",
    "To compare the numbers, choose “Anything else” under “What the model recommended”.",
    'To compare the numbers, import them with kind="items".',
)
MODEL_FROM_NAME = cure(
    "If each is another model, let file or sheet names give the model with --from-name model.",
    "If each is another model, let file or sheet names give the model, under More.",
    'If each is another model, import them one by one with levels={"model": NAME}.',
)
SKIP_BAD_ROWS = cure(
    "Mend the file, or go on without them with --skip-bad-rows.",
    "Mend the file, or choose to go on without them.",
    "Mend the file, or go on without them with skip_bad_rows=True.",
)
CHOOSE_SHEETS = cure(
    "Choose the sheets to read with --sheet NAME.",
    "Choose the sheets to read under More.",
    "Choose the sheets to read with sheets=.",
)
FILL_DOWN = cure(
    "If a blank repeats the level above it, use --fill-down HEADER.",
    "If a blank repeats the level above it, say so under More.",
    "If a blank repeats the level above it, use fill_down=[HEADER].",
)
KEEP_BLANKS = cure(
    "If a blank means that none was given, use --keep-blanks.",
    "If a blank means that none was given, say so under More.",
    "If a blank means that none was given, use keep_blanks=True.",
)
RENAME_LEVEL = cure(
    "To rename or merge a level: recaudit rename-level FACTOR OLD NEW --audit NAME",
    "Once they are imported, levels can be renamed or merged under Audits.",
)
CHANGE_ROLE = cure(
    "To change a stored column's role: recaudit set-role COLUMN ROLE --audit NAME",
    "A stored column's role can be changed under Audits.",
)
