"""A report as one HTML file that needs nothing else."""

import base64
from html import escape

from recaudit.report.document import SIGNATURE_LINES, Block, Document
from recaudit.report.rich_text import MARK_STYLES, Line, Run

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #c9d0d9 } img { max-width: 100% }
.lead { font-weight: 600 } .aside, .caption { color: #566070; font-size: .875rem }
.banner { background: #fdeee0; color: #8a3c00; font-weight: 600; padding: .5rem 1rem; position: sticky; top: 0 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #f2f4f7; padding: .75rem; font-size: .8rem }
table { border-collapse: collapse; font-size: .8rem; width: 100%; margin: 1rem 0 }
th, td { text-align: left; vertical-align: top; padding: .2rem .5rem; border-bottom: 1px solid #e1e5ea }
td { overflow-wrap: break-word } .long, .sides td { overflow-wrap: anywhere }
th { background: #f2f4f7 } .number { text-align: right; white-space: nowrap }
.facts { font-size: .9rem } .facts th { width: 11rem }
.sides { table-layout: fixed; font-size: .85rem }
.sides > * > tr > * { border: 1px solid #c9d0d9; padding: .4rem .6rem }
.sides p { margin: .3rem 0; white-space: pre-wrap } .sides table { margin: .3rem 0; font-size: .75rem }
.sides .heading { font-weight: 700 } .sides .label { color: #566070; font-size: .75rem; font-weight: 600 }
.quote { border-left: 3px solid #c9d0d9; padding-left: .5rem } sup { color: #566070; margin-left: 2px }
.signature { border-top: 1px solid; margin-top: 3rem; width: 22rem; max-width: 100%; font-size: .8rem }
.page { break-after: page } @media print { .fills { max-height: 3.6in } * { print-color-adjust: exact } }
""" + "".join(
    f"mark.{name} {{ color: inherit; background: #{fill}; text-decoration: underline {line} }}\n"
    for name, (fill, line) in MARK_STYLES.items()
)
_TAGS = {"subsection": "h3", "verbatim": "pre"}
_LONG_WORD = 30


def as_html(document: Document) -> bytes:
    banner = f'<p class="banner">{escape(document.banner)}</p>' if document.banner else ""
    body = "\n".join(_block(block, place, document) for place, block in enumerate(document.blocks))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(document.title)}</title><style>{_STYLE}</style></head><body>\n"
        f'{banner}<h1>{escape(document.title)}</h1><p class="aside">{escape(document.byline)}</p>\n'
        f"{body}\n</body></html>\n"
    ).encode()


def _block(block: Block, place: int, document: Document) -> str:
    match block.kind:
        case "section":
            return f'<h2 id="part-{place}">{escape(block.text)}</h2>'
        case "picture":
            source = f"data:image/png;base64,{base64.b64encode(block.png).decode()}"
            return f'<img class="{"fills" * block.fills_page}" alt="{escape(block.text)}" src="{source}">'
        case "bullets":
            return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in block.items)}</ul>"
        case "table":
            body = "".join(_row("td", row, block.numeric) for row in block.rows)
            return f"<table>{_row('th', block.items, block.numeric)}{body}</table>"
        case "facts":
            rows = (f"<tr><th>{escape(label)}</th>{_cell('td', text)}</tr>" for label, text in block.rows)
            return f'<table class="facts">{"".join(rows)}</table>'
        case "sides":
            rows = (
                "<tr>" + "".join(f"<td>{''.join(map(_line, side))}</td>" for side in row) + "</tr>\n"
                for row in block.sides
            )
            return (
                f"<table "
                f'class="sides"><tr>{"".join(_cell("th", each) for each in block.items)}</tr>{"".join(rows)}</table>'
            )
        case "contents":
            links = (
                f'<a href="#part-{number}">{escape(each.text)}</a>'
                for number, each in enumerate(document.blocks)
                if each.kind == "section"
            )
            return f'<nav><p class="lead">Contents</p>{"<br>".join(links)}</nav>'
        case "signature":
            return "".join(f'<p class="signature">{label}</p>' for label in SIGNATURE_LINES)
    tag = _TAGS.get(block.kind, "p")
    return f'<{tag} class="{block.kind}">{escape(block.text)}</{tag}>'


def _row(tag: str, cells: tuple[str, ...], numeric: tuple[bool, ...]) -> str:
    return f"<tr>{''.join(_cell(tag, *each) for each in zip(cells, numeric, strict=True))}</tr>\n"


def _cell(tag: str, text: str, is_number: bool = False) -> str:
    style = (
        "number" if is_number else "long" if max(map(len, text.split()), default=0) > _LONG_WORD else "text"
    )
    return f'<{tag} class="{style}">{escape(text)}</{tag}>'


def _line(line: Line) -> str:
    if line.kind == "rule":
        return "<hr>"
    if line.kind == "table":
        rows = (
            "".join(f"<td>{_runs(cell)}</td>" if place else f"<th>{_runs(cell)}</th>" for cell in row)
            for place, row in enumerate(line.cells)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
    indent = f"margin-left:{1.2 * line.depth:.1f}em;text-indent:{-1.1 * bool(line.marker):.1f}em"
    marker = f"{escape(line.marker)} " if line.marker else ""
    return f'<p dir="auto" class="{line.kind}" style="{indent}">{marker}{_runs(line.runs)}</p>'


def _runs(runs: tuple[Run, ...]) -> str:
    parts = []
    for run in runs:
        text = escape(run.text)
        for tag, is_used in (("b", run.bold), ("i", run.italic), ("code", run.code), ("sup", run.raised)):
            text = f"<{tag}>{text}</{tag}>" if is_used else text
        parts.append(f'<mark class="{run.mark}">{text}</mark>' if run.mark else text)
    return "".join(parts)
