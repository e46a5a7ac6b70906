// The layout of every PDF report. Its text comes in as data, so none of it can act as markup.
#let report = json("report.json")
#let grey = rgb("#566070")
#let pale = rgb("#f2f4f7")
#let rule = 0.3pt + rgb("#c9d0d9")
// A chance to break inside very long words, such as hashes, which would otherwise leave the page.
#let breakable(words) = words.replace(regex("\S{32}"), found => found.text + "\u{200b}")
#set document(title: report.title)
#set text(font: "DejaVu Sans", size: 9pt, lang: "en", fill: rgb("#1c2430"), ligatures: false)
#set par(leading: 0.7em, spacing: 1.1em)
#set table(stroke: (x: none, y: rule), inset: (x: 4pt, y: 3pt))
#set page(
  paper: "us-letter",
  margin: (x: 0.85in, y: 0.8in),
  header: text(weight: "bold", fill: rgb("#8a3c00"), report.banner),
  footer: context text(7.5pt, fill: grey)[#report.title #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#show heading.where(level: 1): it => block(above: 1.7em, below: 0.9em, sticky: true, text(13pt, it.body))
#show heading.where(level: 2): it => block(above: 1.6em, below: 0.8em, sticky: true, text(10pt, it.body))

#let caption(words) = block(above: 0.6em, breakable: false, text(7pt, fill: grey, words))

#let styled(runs) = for run in runs {
  let words = text(
    weight: if run.bold { "bold" } else { "regular" },
    style: if run.italic { "italic" } else { "normal" },
    font: if run.code { "DejaVu Sans Mono" } else { "DejaVu Sans" },
    breakable(run.text),
  )
  if run.raised { super(typographic: false, size: 0.7em, text(fill: grey, run.text)) }
  else if run.mark == "" { words }
  else {
    let (fill, dash) = report.marks.at(run.mark)
    highlight(fill: rgb(fill), underline(stroke: (thickness: 0.5pt, dash: dash), offset: 1.8pt, words))
  }
}

#let passage(lines) = for each in lines {
  set block(spacing: 0.75em)
  if each.kind == "rule" { line(length: 100%, stroke: rule) }
  else if each.kind == "table" {
    set text(6.5pt)
    let head = each.cells.first().map(cell => styled(cell.map(run => run + (bold: true))))
    let cells = each.cells.slice(1).join(default: ()).map(styled)
    let is-short = each.cells.flatten().map(run => run.text.len()).sum(default: 0) < 700
    block(breakable: not is-short, table(columns: head.len(), inset: 2.5pt, table.header(..head), ..cells))
  }
  else if each.kind == "heading" { block(sticky: true, styled(each.runs.map(run => run + (bold: true)))) }
  else if each.kind == "label" { block(sticky: true, text(6.5pt, fill: grey, styled(each.runs))) }
  else if each.kind == "quote" { block(stroke: (left: 1.5pt + grey), inset: (left: 5pt), styled(each.runs)) }
  else if each.depth == 0 { block(styled(each.runs)) }
  else { grid(columns: (calc.min(each.depth, 5) * 1.6em, 1fr), align(right, each.marker + " "), styled(each.runs)) }
}

#text(17pt, weight: "bold", report.title)

#text(fill: grey, report.byline)

#for (place, part) in report.blocks.enumerate() {
  let next = report.blocks.at(place + 1, default: (kind: "")).kind
  if part.kind == "section" { heading(level: 1, part.text) }
  else if part.kind == "subsection" { heading(level: 2, part.text) }
  else if part.kind == "lead" { block(sticky: true, strong(part.text)) }
  else if part.kind == "aside" { block(sticky: next not in ("page", ""), text(8pt, fill: grey, part.text)) }
  else if part.kind == "caption" { if not report.blocks.at(place - 1).fills_page { caption(part.text) } }
  else if part.kind == "bullets" { block(sticky: next == "picture", list(spacing: 0.9em, ..part.items)) }
  else if part.kind == "page" { pagebreak(weak: true) }
  else if part.kind == "contents" { strong[Contents]; outline(title: none, depth: 1) }
  else if part.kind == "signature" {
    block(breakable: false, inset: (top: 3em), grid(
      columns: (3fr, 3fr, 2fr),
      gutter: 1.5em,
      ..report.signature.map(label => block(width: 100%, stroke: (top: 0.5pt), inset: (top: 4pt), text(7.5pt, label))),
    ))
  }
  else if part.kind == "picture" {
    let picture(height) = align(center, image(part.file, width: 100%, height: height, fit: "contain", alt: part.text))
    if part.fills_page {
      block(height: 1fr, width: 100%, layout(room => {
        let words = caption(report.blocks.at(place + 1).text)
        picture(calc.min(calc.max(room.height - measure(words, width: room.width).height - 12pt, 0.5in), part.height * 1in))
        words
      }))
    } else { block(sticky: next == "caption", width: 100%, picture(part.height * 1in)) }
  }
  else if part.kind == "verbatim" {
    block(fill: pale, inset: 7pt, width: 100%, text(font: "DejaVu Sans Mono", size: 7.5pt, part.text))
  }
  else if part.kind == "facts" {
    set text(8pt)
    table(columns: (1.45in, 1fr), inset: 4pt, ..part.rows.map(((label, words)) => (strong(label), breakable(words))).flatten())
  }
  else if part.kind == "sides" {
    set text(7.5pt)
    set par(leading: 0.6em)
    table(
      columns: part.items.map(_ => 1fr),
      stroke: rule,
      inset: 5pt,
      fill: (x, y) => if y == 0 { pale },
      table.header(..part.items.map(strong)),
      ..part.sides.join().map(passage),
    )
  }
  else if part.kind == "table" {
    set text(7pt)
    block(breakable: part.rows.len() > 8, table(
      columns: part.widths.map(inches => inches * 1in),
      align: part.numeric.map(is-number => if is-number { right } else { left }),
      fill: (x, y) => if y == 0 { pale },
      table.header(..part.items.map(strong)),
      ..part.rows.flatten().map(breakable),
    ))
  }
  else { par(part.text) }
}
