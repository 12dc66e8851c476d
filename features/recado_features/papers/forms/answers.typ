// Draws each answer on a page of its box's size. Its strings are shown as they are, and never evaluated.
#let given = json(bytes(sys.inputs.answers))
#let paint(parts) = {
  if parts.len() == 1 { luma(parts.at(0) * 100%) }
  else if parts.len() == 3 { rgb(..parts.map(part => part * 100%)) }
  else if parts.len() == 4 { cmyk(..parts.map(part => part * 100%)) }
}

#set text(font: given.fonts, top-edge: "ascender", bottom-edge: "descender")
#set par(leading: 0.1em)

#for one in given.answers {
  let (width, height) = (one.width * 1pt, one.height * 1pt)
  let room = calc.max(width - 4pt, 1pt)
  let written(size) = text(size: size, one.text)
  let fits(size) = if one.many_lines { measure(written(size), width: room).height <= height - 2pt }
    else { measure(written(size)).width <= room and size <= height }
  page(width: width, height: height, margin: 0pt, fill: paint(one.background), context {
    let size = one.size * 1pt
    while size > 2pt and not fits(size) { size *= 0.95 }
    if one.border != () { place(rect(width: 100%, height: 100%, stroke: paint(one.border))) }
    if one.cells > 0 {
      place(horizon, grid(
        columns: (width / one.cells,) * one.cells,
        align: center,
        ..one.text.clusters().map(letter => text(size: size, letter)),
      ))
    } else {
      let side = (left, center, right).at(one.side, default: left)
      let level = if one.many_lines { top } else { horizon }
      place(level, dx: 2pt, block(width: room, align(side, written(size))))
    }
  })
}
