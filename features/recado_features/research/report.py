"""From the coordinator's last message to a short answer and a report."""

import re

from recado_core.text import urls
from recado_core.text.catalogue import label
from recado_core.text.markdown import shorten
from recado_core.transcript import Provenance
from recado_features.research.citing.findings import MARK
from recado_features.research.citing.quotes import without_markup

DIVIDER = "===REPORT==="
OPTIONS = "OPTIONS:"
_OPTIONS = re.compile(rf"(?m)^\W*{OPTIONS}\W*?(.*)\n?")
_MOST_OPTIONS = 6
_LONGEST_ANSWER = 1500


def mark_unverified(markdown: str, provenance: Provenance, language: str) -> str:
    """Mark each link that no tool returned and no person gave."""
    found, retrieved = set(provenance.urls_found), set(provenance.urls_retrieved)
    marked, position = [], 0
    for start, end in urls.spans(markdown):
        url = markdown[start:end]
        in_label = markdown[end : end + 2] == "]("
        given = {urls.exact(url), urls.exact(url.partition("#")[0])} & found
        if urls.is_link(url) and not (in_label or given or urls.loose(url) in retrieved):
            closing = re.match(r'(?: "[^"]*")?\)|>', markdown[end:])
            end += closing.end() if closing else 0
            marked += [markdown[position:end], f" ({label('link_unverified', language)})"]
            position = end
    return "".join([*marked, markdown[position:]])


def split(written: str) -> tuple[str, str]:
    """The answer and the report. Models do not always keep to the form."""
    answer, _, report = (part.strip() for part in written.partition(DIVIDER))
    answer = answer or report
    report = f"{answer}\n\n{report}" if report and report != answer else answer
    if len(answer) > _LONGEST_ANSWER:
        cuts = (answer.rfind(gap, 200, _LONGEST_ANSWER) for gap in ("\n", ". ", " "))
        answer = (
            answer[: next((cut + 1 for cut in cuts if cut > 0), _LONGEST_ANSWER)].rstrip() + " …"
        )
    return answer, report


def take_options(written: str) -> tuple[str, list[str]]:
    """The text without its line of options, and those, if there is a choice."""
    found = _OPTIONS.search(written)
    names = (without_markup(MARK.sub("", name)) for name in (found[1] if found else "").split("|"))
    options = list(dict.fromkeys(shorten(name, 40) for name in names if name))[:_MOST_OPTIONS]
    return _OPTIONS.sub("", written), options if len(options) > 1 else []


def titled(report: str, question: str) -> tuple[str, str]:
    """Split a report into its title and the rest.

    The title is its one top heading, or else the question.
    """
    headings = re.findall(r"(?m)^# +(.+)$", report)
    if len(headings) != 1:
        return shorten(question, 100), report
    rest = re.sub(r"(?m)^# +.+\n*", "", report)
    return shorten(without_markup(MARK.sub("", headings[0])), 100), rest
