"""From the coordinator's last message to a short answer and a report."""

import re

from recado_core.text import urls
from recado_core.text.catalogue import label
from recado_core.transcript import Provenance

DIVIDER = "===REPORT==="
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
