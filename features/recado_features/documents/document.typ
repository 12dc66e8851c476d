// Lays out the tree of outline.py. Its strings are shown as they are, and never evaluated.
#let given = json(bytes(sys.inputs.document))
#let narrow = given.for_phone

#set document(title: given.title)
#set page(
  ..if narrow { (width: 108mm, height: 200mm, margin: (x: 7mm, y: 11mm)) } else { (margin: 22mm) },
  numbering: "1",
)
#set text(font: given.fonts, size: if narrow { 10pt } else { 11pt }, dir: if given.leftwards { rtl } else { ltr })
#set par(leading: 0.7em)
#show heading: set block(above: 1.3em, below: 0.8em)
#show link: set text(fill: rgb("#1558b0"))
#show raw: set text(font: ("DejaVu Sans Mono", ..given.fonts))

// A long word, such as an address, may break where it would run off the page.
#show regex("[!-~]{28,}"): word => word.text.clusters().join(sym.zws)

#let sides = (left: left, center: center, right: right)
#let lay(node) = {
  let parts = node.children.map(lay)
  let inner = parts.sum(default: [])
  let kind = node.kind
  if kind == "text" { text(node.text) }
  else if kind in ("softbreak", "hardbreak") { linebreak() }
  else if kind == "paragraph" { inner + parbreak() }
  else if kind == "heading" { heading(level: node.number, inner) }
  else if kind == "strong" { strong(inner) }
  else if kind == "em" { emph(inner) }
  else if kind == "s" { strike(inner) }
  else if kind == "link" and node.link != "" { link(node.link, inner) }
  else if kind == "image" and node.picture in given.pictures {
    let picture = given.pictures.at(node.picture)
    block(breakable: false, {
      layout(room => image(picture.file, width: calc.min(room.width, picture.millimetres * 1mm)))
      text(size: 0.85em, fill: luma(70), inner)
    })
  }
  else if kind == "code_inline" { raw(node.text) }
  else if kind in ("fence", "code_block") {
    block(fill: luma(244), inset: 6pt, width: 100%, raw(node.text.trim(at: end), block: true))
  }
  else if kind == "bullet_list" { list(spacing: 0.9em, ..parts) }
  else if kind == "ordered_list" { enum(spacing: 0.9em, start: node.number, ..parts) }
  else if kind == "blockquote" {
    block(stroke: (left: 2pt + luma(200)), inset: (x: 7pt, y: 2pt), text(fill: luma(60), inner))
  }
  else if kind == "hr" { line(length: 100%, stroke: luma(200)) }
  else if kind == "table" {
    let (head, ..rows) = node.children.map(row => row.children.map(lay))
    let room = if narrow { 3 } else { 6 }
    set text(size: calc.max(6pt, 9pt * calc.min(1, calc.sqrt(room / head.len()))), hyphenate: true)
    table(
      columns: head.len(),
      align: node.children.first().children.map(cell => sides.at(cell.align, default: start)),
      inset: 4pt,
      stroke: 0.5pt + luma(190),
      fill: (_, y) => if y == 0 { luma(238) },
      table.header(..head.map(strong)),
      ..rows.flatten(),
    )
  }
  else { inner }
}

#lay(given.tree)
