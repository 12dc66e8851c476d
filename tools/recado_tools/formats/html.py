"""From HTML to all that a person would read in it. For a page's article, see `web.extract`."""

from dataclasses import dataclass

_UNSEEN = (
    "//script | //style | //template | //noscript | //svg | //iframe | //*[@hidden] | //nav"
    " | //footer[not(ancestor::article or ancestor::main)]"
    " | //*[contains(translate(@style, ' ', ''), 'display:none')]"
)
_BLOCKS = (
    "address article aside blockquote br button dd details div dl dt figcaption form h1 h2 h3 h4 "
    "h5 h6 header hr li main ol option p pre section summary table tr ul"
)
_BREAK = "\ue000"


@dataclass(frozen=True)
class Visible:
    lines: list[str]
    has_scripts: bool  # they may add to it


def visible_text(markup: str) -> Visible:
    """Read a page line by line, with its buttons and side panels."""
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
    try:
        tree = lxml.html.document_fromstring(markup.encode(errors="replace"), parser)
    except lxml.etree.ParserError:  # there is nothing in it
        return Visible([], has_scripts=False)
    has_scripts = bool(tree.xpath("//script[@src or contains(., 'document')]"))
    for unseen in tree.xpath(_UNSEEN):
        if unseen.tag not in ("html", "body"):  # some pages hide all until they have loaded
            unseen.drop_tree()
    for element in tree.iter("title", *_BLOCKS.split()):
        element.text = _BREAK + (element.text or "")
        element.tail = _BREAK + (element.tail or "")
    for cell in tree.iter("td", "th"):
        cell.tail = " | " if cell.getnext() is not None else ""
    for button in tree.xpath("//input[@type='submit' or @type='button']"):
        button.tail = f" {button.get('value', '')} {button.tail or ''}"
    lines = (" ".join(part.split()) for part in tree.text_content().split(_BREAK))
    return Visible([line for line in lines if line], has_scripts)


def without_html(markup: str, chars: int) -> str:
    """Give the start of a snippet's text, on one line."""
    return " ".join(visible_text(markup[: 20 * chars]).lines)[:chars]
