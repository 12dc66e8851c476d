"""Numbering a text's claims: those whose figures are in a quote that was judged to support them."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from recado_core.text import urls
from recado_features.research.citing import figures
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
class Claim:
    """Words as the model finally wrote them, and the findings whose quotes have all their figures."""

    words: str
    line: str  # which a table's cell or half a sentence needs to make sense
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Verdict:
    supported: frozenset[Claim] = frozenset()
    disputes: tuple[tuple[Finding, Finding], ...] = ()


def claims_in(texts: Iterable[str], findings: Sequence[Finding]) -> list[Claim]:
    trial = Numbering(findings, Verdict())
    for markdown in texts:
        trial.apply(markdown)
    return list(dict.fromkeys(trial.claims))


class Numbering:
    """Use one for an answer and its report, so that their numbers agree."""

    def __init__(self, findings: Sequence[Finding], verdict: Verdict | None) -> None:
        """Prepare to number the sources.

        With no `verdict`, a claim links to its quote and is marked as not verified.
        """
        self.findings = findings
        self.verdict = verdict
        self.claims: list[Claim] = []
        self.numbered: list[Finding] = []
        self.verified: set[Finding] = set()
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
                return self._sentence(line.rstrip().removesuffix("|"), line) + "|"
            return "|".join(self._sentence(cell, line) for cell in cells)
        lead = _LEAD.match(line)
        start = lead.end() if lead else 0
        ends = [start, *(end.end() for end in _SENTENCE_END.finditer(line, start)), len(line)]
        return line[:start] + "".join(
            self._sentence(line[a:b], line) for a, b in itertools.pairwise(ends)
        )

    def _sentence(self, sentence: str, line: str) -> str:
        """A mark speaks for the words between it and the mark before it."""
        *marked, rest = _MARKS.split(sentence)
        done = ""
        for words, marks in zip(marked[::2], marked[1::2], strict=True):
            named = [one for one in self.findings if one.id in ids_in(marks)]
            done += words + self._signs(words or rest, line, named)
        links = list(filter(urls.is_link, urls.find(rest)))
        if not _words(rest).strip(" .,;:!?|*()") or not (links or figures.of(_words(rest))):
            return done + rest
        # A link, or figures that one quote has, may cite a finding as well as its mark would.
        at_hand = [one for one in self.findings if not links or any(map(one.is_at, links))]
        fitting = [one for one in at_hand if not figures.missing(_words(rest), one.quote)]
        kept, signs = rest.rstrip(), self._signs(rest, line, fitting[:1])
        would_join_the_link = links and kept.endswith(links[-1]) and signs == OWN
        return done + kept + (" " if would_join_the_link else "") + signs + rest[len(kept) :]

    def _signs(self, words: str, line: str, cited: Sequence[Finding]) -> str:
        claim = Claim(_words(words).strip(), _words(line).strip(), tuple(cited))
        if cited and not figures.missing(claim.words, "\n; ".join(one.quote for one in cited)):
            self.claims.append(claim)
            if self.verdict is None:
                self.has_own = True
                return " " + "".join(map(self.cited, cited)) + OWN
            if claim in self.verdict.supported:
                self.verified.update(cited)
                return " " + "".join(map(self.cited, cited))
        self.has_own = True
        return OWN


def _words(markdown: str) -> str:
    """Give a claim without its marks and addresses, whose digits are no figures."""
    for url in filter(urls.is_link, urls.find(markdown)):
        markdown = markdown.replace(url, "")
    return re.sub(r"\\|\(\)", "", _MARKS.sub("", markdown))
