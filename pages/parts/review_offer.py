"""The line that leads to the screen Review while any answer has a doubt."""

from recaudit.analysis.general.reading import is_doubtful
from recaudit.data.files.cell_text import counted
from recaudit.pages.parts.choices import recall
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.links import link_to

DOUBTFUL, SPOT_CHECK = "Doubtful answers", "Spot check"  # its sections


def offer_review(context: Context) -> None:
    if count := int(is_doubtful(context.snapshot)[context.rows].sum()):
        action = "See" if context.snapshot.store.read_only else "Review"
        layout = (
            {"layout": recall("layout")[0]} if recall("layout") else {}
        )  # the report stays as it was left
        link_to(
            "review",
            f"{action} {counted(count, 'answer')} that may be misread",
            context,
            review=DOUBTFUL,
            **layout,
        )
