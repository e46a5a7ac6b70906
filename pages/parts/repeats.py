"""The caution that goes with intervals over nearly identical repeats."""

from recaudit.pages.parts.context import Context
from recaudit.pages.parts.text import aside


def mention_identical_repeats(context: Context) -> None:
    for row in context.table("repeats", []).frame.itertuples():
        if row.nearly_identical:
            aside(
                f"The repeats are nearly identical for {row.nearly_identical:,} of {row.prompts:,} prompts, "
                f"counting each model's apart. {row.note}"
            )
