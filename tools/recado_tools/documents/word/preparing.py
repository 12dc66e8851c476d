"""Writing out as plain runs of text what mammoth would pass over, before it reads a Word file."""

import io
import re
import zipfile
from collections.abc import Iterable
from typing import Any

from recado_tools.documents import drawings, equations, notation
from recado_tools.documents.packages import Package, attribute, tag
from recado_tools.documents.word.numbering import Numbering

_TEXT_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes|comments)\.xml")
_MARGINS = re.compile(r"word/(header|footer)\d*\.xml")
_STRUCK = ("{*}strike", "{*}dstrike")


def prepared(package: Package) -> io.BytesIO:
    """Give a copy of a Word file that has only its XML, with everything in it spelled out."""
    import lxml.etree

    with zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
        for name in package.names:
            if _TEXT_PARTS.fullmatch(name):
                root = _Part(package, name).spelled_out()
                if (body := root.find("{*}body")) is not None:
                    body.extend(_margins(package))
                archive.writestr(name, lxml.etree.tostring(root))
            elif name.endswith((".xml", ".rels")):
                archive.writestr(name, package.archive.read(name))
    return copy


def _margins(package: Package) -> list[Any]:
    """Give the paragraphs and tables of each different header and footer, under a heading."""
    blocks = {}
    for name in package.names:
        if kind := _MARGINS.fullmatch(name):
            part = _Part(package, name)
            root = part.spelled_out()
            if text := "".join(root.itertext()).strip():
                blocks[text] = [part.paragraph(f"[Page {kind[1]}]"), *root]
    return [element for block in blocks.values() for element in block]


class _Part:
    def __init__(self, package: Package, name: str) -> None:
        self._package, self._root = package, package.xml(name)
        self._targets = package.targets(name)
        self._namespace = self._root.tag.removesuffix(tag(self._root))
        self._styles = package.xml("word/styles.xml")

    def spelled_out(self) -> Any:
        self._choose_alternatives()
        self._write_numbers()
        self._write_equations()
        self._write_deletions()
        self._write_strikes()
        self._write_links()
        self._write_answers()
        self._write_drawings()
        self._write_pages()
        self._write_authors()
        for wrapper in self._all("fldSimple", "dir", "bdo", "ruby", "rubyBase", "rt"):
            _replace(wrapper, list(wrapper))
        for tab in self._all("ptab", "cr"):
            _replace(tab, [self._element("t", " ")])
        return self._root

    def paragraph(self, text: str) -> Any:
        paragraph = self._element("p")
        paragraph.append(self._run(text))
        return paragraph

    def _choose_alternatives(self) -> None:
        for alternatives in self._root.findall(".//{*}AlternateContent"):
            _replace(alternatives, list(alternatives[0]) if len(alternatives) else [])

    def _write_numbers(self) -> None:
        numbering = Numbering(self._package.xml("word/numbering.xml"), self._styles)
        for paragraph in self._all("p"):
            is_deleted = paragraph.find("{*}pPr/{*}rPr/{*}del") is not None
            if not is_deleted and (label := numbering.label(paragraph)):
                self._lead(paragraph, f"{label} ")

    def _write_equations(self) -> None:
        for name in ("oMathPara", "oMath"):
            for equation in self._root.findall(f".//{{*}}{name}"):
                text, before = equations.written(equation), equation.getprevious()
                if before is not None and "".join(before.itertext())[-1:].isdigit():
                    text = f" {text}"
                is_alone = tag(equation.getparent()) in ("body", "tc")
                _replace(equation, [self.paragraph(text) if is_alone else self._run(text)])

    def _write_deletions(self) -> None:
        for deletion in self._all("del", "moveFrom"):
            words = "".join(text.text or "" for text in deletion.iter("{*}delText"))
            said = [self._run(f"[deleted: {notation.struck(words)}]")] if words.strip() else []
            _replace(deletion, said)

    def _write_strikes(self) -> None:
        """Give each run the plain strike that its style, or a double one, stands for."""
        styles = self._styles.iterfind("{*}style")
        striking = {attribute(style, "styleId") for style in styles if _is_struck(style)}
        for run in self._all("r"):
            named = (run.find("{*}rPr/{*}rStyle"), run.find("../{*}pPr/{*}pStyle"))
            by_style = any(attribute(style, "val") in striking for style in named)
            if _is_struck(run) or (by_style and run.find("{*}rPr/{*}strike") is None):
                if (properties := run.find("{*}rPr")) is None:
                    run.insert(0, properties := self._element("rPr"))
                properties.insert(0, self._element("strike"))

    def _write_links(self) -> None:
        for link in self._all("hyperlink", "fldSimple"):
            field = re.match(r'\s*HYPERLINK\s+"([^"]+)"', attribute(link, "instr"))
            address = field[1] if field else self._targets.get(attribute(link, "id"), "")
            if address and (anchor := attribute(link, "anchor")):
                address += f"#{anchor}"
            is_news = address and address != "".join(link.itertext())
            _replace(link, [*link, self._run(f" ({address})")] if is_news else list(link))

    def _write_answers(self) -> None:
        """Write what is chosen in a form's lists, and mark a prompt that no one has answered."""
        for choice in self._all("ddList"):
            options = [attribute(option, "val") for option in choice.iterfind("{*}listEntry")]
            chosen = int(attribute(choice.find("{*}result"), "val", "0"))
            for run in choice.iterancestors("{*}r"):
                run.addprevious(self._run("".join(options[chosen : chosen + 1])))
                break
        for prompt in self._all("showingPlcHdr"):
            for text in prompt.findall("../../{*}sdtContent//{*}t")[:1]:
                text.text = f"[not filled in] {text.text or ''}"

    def _write_authors(self) -> None:
        for comment in self._all("comment"):
            comment.attrib.pop(f"{self._namespace}initials", None)  # they would join its number
            if (author := attribute(comment, "author")) and len(comment):
                self._lead(comment[0], f"({author}) ")

    def _write_drawings(self) -> None:
        for drawing in reversed(self._all("drawing", "pict", "object")):  # inner ones first
            boxes = drawing.findall(".//{*}txbxContent")
            lines = [*drawings.described(drawing, self._package, self._targets)]
            lines += [path.get("string", "") for path in drawing.iter("{*}textpath")]
            holder = next(drawing.iterancestors("{*}p"), drawing)
            for block in reversed(
                [*map(self.paragraph, lines), *(b for box in boxes for b in box)]
            ):
                holder.addnext(block)
            _replace(drawing, [])
        for imported in self._all("altChunk"):
            name = self._targets.get(attribute(imported, "id"), "").rpartition("/")[2]
            _replace(imported, [self.paragraph(notation.not_shown([f"the embedded file {name}"]))])

    def _write_pages(self) -> None:
        """Number the pages as they fell when Word last saved the file, if it was Word that did."""
        number, rows = 1, set()
        for page_break in self._all("lastRenderedPageBreak"):
            row = next(page_break.iterancestors("{*}tr"), page_break)  # each of its cells has one
            if row not in rows:
                rows.add(row)
                number += 1
                _replace(page_break, [self._element("t", f"[Page {number}] ")])
        if number > 1 and (body := self._root.find("{*}body")) is not None:
            body.insert(0, self.paragraph("[Page 1]"))

    def _all(self, *names: str) -> list[Any]:
        return list(self._root.iter(*(self._namespace + name for name in names)))

    def _lead(self, paragraph: Any, text: str) -> None:
        paragraph.insert(int(paragraph.find("{*}pPr") is not None), self._run(text))

    def _run(self, text: str) -> Any:
        run = self._element("r")
        run.append(self._element("t", text))
        return run

    def _element(self, name: str, text: str | None = None) -> Any:
        element = self._root.makeelement(self._namespace + name)
        element.text = text
        return element


def _is_struck(holder: Any) -> bool:
    strikes = (strike for name in _STRUCK for strike in holder.iterfind(f"{{*}}rPr/{name}"))
    return any(attribute(strike, "val") not in ("0", "false", "off") for strike in strikes)


def _replace(element: Any, others: Iterable[Any]) -> None:
    if (parent := element.getparent()) is not None:
        for other in others:
            element.addprevious(other)
        parent.remove(element)
