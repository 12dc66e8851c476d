"""Code gives a claim its number, where a finding bears it out as the model finally worded it."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from recado_core.text import urls
from recado_features.research.citing import claims, figures
from recado_features.research.citing.findings import MARK, Finding, ids_in

OWN = "†"
_CODE = re.compile(r"(?ms)(^ *(?:```|~~~).*?(?:^ *(?:```|~~~)|\Z))")
# A number in brackets that the model wrote would pass for one of ours.
_IMITATION = r"\[(?:\\?\[)?\^?\d{1,3}(?:[,–-] ?\d{1,3})*(?:\\?\])?\]|\\\[\d{1,3}\\?\]|\[#\w{1,12}\]"
_MARKS = re.compile(rf"((?: ?(?:{MARK.pattern}|(?:{_IMITATION})(?!\()))+)")
_IMITATED_LINK = re.compile(rf"(?:{_IMITATION})\((\S+?)\)(?![^\s(]*\))")
_SENTENCE_END = re.compile(rf"[.!?](?:{_MARKS.pattern})?(?= +[^\s\[(a-z\d])|。(?!\[)")
_LEAD = re.compile(r"\s*(?:(?:[-*+>]|\d+[.)]) +)*")


@dataclass(frozen=True)
class Dispute:
    one: Finding
    other: Finding


class Numbering:
    """Use one for an answer and its report, so that their numbers agree."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = findings
        self.numbered: list[Finding] = []
        self.has_own = False  # some claim was marked as the model's

    def cited(self, finding: Finding) -> str:
        if finding not in self.numbered:
            self.numbered.append(finding)
        return f"[\\[{self.numbered.index(finding) + 1}\\]]({finding.link})"

    def all_in_order(self) -> list[Finding]:
        return [*self.numbered, *(one for one in self.findings if one not in self.numbered)]

    def apply(self, markdown: str) -> str:
        parts = _CODE.split(markdown)
        parts[::2] = ("\n".join(map(self._line, part.split("\n"))) for part in parts[::2])
        return "".join(parts)

    def _line(self, line: str) -> str:
        line = _IMITATED_LINK.sub(r"(\1)", line)
        if line.lstrip().startswith("#"):
            return _MARKS.sub("", line)
        if line.lstrip().startswith("|"):
            cells = re.split(r"(?<!\\)\|", line)
            # A column of sources speaks for its whole row.
            if any(cell.strip() and not _words(cell).strip() for cell in cells):
                return self._sentence(line.rstrip().removesuffix("|")) + "|"
            return "|".join(map(self._sentence, cells))
        lead = _LEAD.match(line)
        start = lead.end() if lead else 0
        ends = [start, *(end.end() for end in _SENTENCE_END.finditer(line, start)), len(line)]
        return line[:start] + "".join(
            self._sentence(line[a:b]) for a, b in itertools.pairwise(ends)
        )

    def _sentence(self, sentence: str) -> str:
        """A mark speaks for the words between it and the mark before it."""
        *marked, rest = _MARKS.split(sentence)
        done = ""
        for words, marks in zip(marked[::2], marked[1::2], strict=True):
            named = [one for one in self.findings if one.id in ids_in(marks)]
            done += words + self._signs(named if _bear_out(named, words or rest) else [])
        if not _words(rest).strip(" .,;:!?|*()"):
            return done + rest
        links = list(filter(urls.is_link, urls.find(rest)))
        at_hand = [one for one in self.findings if not links or any(map(one.is_at, links))]
        alike = [one for one in at_hand if claims.repeats(_words(rest), one.claim)]
        found = alike if _bear_out(alike, rest) else []
        if not (found or links or figures.of(_words(rest))):
            return done + rest
        kept = rest.rstrip()
        gap = (
            " " if links and kept.endswith(links[-1]) and not found else ""
        )  # or it joins the link
        return done + kept + gap + self._signs(found) + rest[len(kept) :]

    def _signs(self, found: Sequence[Finding]) -> str:
        self.has_own |= not found
        return " " + "".join(map(self.cited, found)) if found else OWN

    def disputes(self) -> list[Dispute]:
        """Pairs from two pages that say the same thing with other figures, or one with a "not"."""
        return [
            Dispute(one, other)
            for one, other in itertools.combinations(self.findings, 2)
            if one.url != other.url and claims.disagree(one.claim, other.claim)
        ]


def _words(markdown: str) -> str:
    """Without its marks and addresses, whose digits are no figures."""
    for url in filter(urls.is_link, urls.find(markdown)):
        markdown = markdown.replace(url, "")
    return re.sub(r"\\|\(\)", "", _MARKS.sub("", markdown))


def _bear_out(findings: Sequence[Finding], words: str) -> bool:
    said, quotes = _words(words), "\n; ".join(one.quote for one in findings)
    claimed = "; ".join(one.claim for one in findings)  # in the answer's language
    return bool(findings) and not (
        figures.missing(said, quotes) or claims.reverses(said, f"{quotes}; {claimed}")
    )
