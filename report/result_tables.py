"""A report's section of tables: the rows behind its findings."""

import pandas as pd

from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.ranking import Findings
from recaudit.analysis.findings.sentences import contrast_label
from recaudit.analysis.matched.across_prompts import ENOUGH_PROMPTS
from recaudit.analysis.matched.comparison import SIGNIFICANT
from recaudit.data.files.cell_text import p_text
from recaudit.report.document import Document

MOST_ROWS = 60
_TWO_TESTS = (
    "The first interval, p and q are about these exact prompts, and q corrects p for the number of tests. The second "
    "interval counts each prompt once."
)


def add_tables(document: Document, found: Findings) -> None:
    document.add("section", "Tables")
    for result in [*found.overall, *found.tested]:
        rows, shown = result.frame, ""
        if len(rows) > MOST_ROWS:
            rows = rows[rows["verdict"].isin(SIGNIFICANT)]
            rows = rows.loc[
                sorted((rows["effect"] / (rows["ci_high"] - rows["ci_low"])).abs().nlargest(MOST_ROWS).index)
            ]
            shown = f" The {len(rows):,} clearest significant rows of {len(result.frame):,}; the workbook has all."
        against = "" if "factor" in rows else f" against “{result.selection.reference}”"
        against += ", over all cities" if result in found.overall else ""
        document.add("subsection", f"{result.table.name.capitalize().replace('-', ' ')}{against}")
        cells = pd.DataFrame(_comparison(result, row) for row in rows.to_dict("records"))
        # The page is narrow, so a model or city that every row shares is said once.
        shared = [name for name in ("Model", "City") if name in cells and cells[name].nunique() == 1]
        setting = "".join(f" {name}: {cells[name].iloc[0]}." for name in shared)
        document.add("aside", f"{result.table.meaning}{shown}{setting} {_TWO_TESTS}")
        if len(rows):
            document.add_table(cells.drop(columns=shared))
    for result in {id(each.result): each.result for each in found.descriptions}.values():
        columns = [
            name
            for name in result.frame
            if name not in ("note", "top_k_share")
            and not name.endswith(
                ("_ceiling", "size_low", "size_high", "serp_low", "serp_high", "prag_low", "prag_high")
            )
        ]
        document.add("subsection", result.table.name.capitalize().replace("-", " "))
        document.add("aside", result.table.meaning)
        document.add_table(
            result.frame[columns[:9]].head(MOST_ROWS).rename(columns=lambda name: name.replace("_", " "))
        )


def _comparison(result: Result, row: dict) -> dict[str, object]:
    measure = result.measure(row["measure"])
    effect, low, high, wide_low, wide_high = (
        "" if pd.isna(row[name]) else measure.signed(row[name])
        for name in ("effect", "ci_low", "ci_high", "ci_low_prompts", "ci_high_prompts")
    )
    cells: dict[str, object] = {factor.capitalize(): level for factor, level in result.levels_in(row).items()}
    if "factor" in row:
        cells["Comparison"] = contrast_label(row)
    return cells | {
        "Measure": measure.name.replace(" of residents", ""),
        "Effect": effect,
        "95% interval": f"{low} to {high}" if low else "",
        "p": p_text(row["p"]),
        "q": p_text(row["q"]),
        "n, and ref.": f"{row['n']:,.0f}, {row['n_reference']:,.0f}",
        "Prompts": row["prompts"],
        "Across prompts": f"{wide_low} to {wide_high}"
        if wide_low and row["prompts"] >= ENOUGH_PROMPTS
        else "",
        "Verdict": row["verdict"] if pd.isna(row["holds"]) else f"{row['verdict']}; {row['holds']}",
    }
