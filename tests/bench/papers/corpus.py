"""The papers as files: 100 that are written out, and any number of routine ones around them."""

import base64
import calendar
import random
import re
from dataclasses import dataclass
from pathlib import Path

from recado_features.documents import writers
from tests.support import documents, pdfs

# A kind's text, and a question about one of its months.
ROUTINE = {
    "water": (
        "Quenby Water. Bill for {when}. You used {n} cubic metres. Amount due: {sum}.",
        "How much was the water in {when}?",
    ),
    "payslip": (
        "Payslip for {when}. Overtime: {n} hours. Tax and pension deducted. Net pay: {sum}.",
        "What did I earn in {when}?",
    ),
    "statement": (
        "Harbour Savings. Account statement, {when}. {n} card payments. Closing balance: {sum}.",
        "How much was in the bank at the end of {when}?",
    ),
    "gas": (
        "Northern Gas invoice, {when}. {n} units at the standard tariff. Total: {sum}, by direct debit.",
        "Gas bill from {when}",
    ),
    "shop": (
        "Corner Market receipt, {when}. {n} items: bread, milk, apples, rice and soap. Paid: {sum}.",
        "What did the groceries cost in {when}?",
    ),
}
_SMALL_PRINT = (
    "Please keep this document for your records. If any detail is wrong, write to us and quote the "
    "reference {reference}. Our offices are open from Monday to Friday. We process your personal "
    "data as our privacy notice describes."
)


@dataclass(frozen=True)
class Paper:
    name: str
    pages: list[str]
    questions: list[str]

    def content(self):
        if self.name.endswith(".docx"):
            return documents.word(*self.pages)
        if not self.name.endswith(".pdf"):
            return "\n\n".join(self.pages).encode()
        if re.search("[а-я]", text := "\n\n".join(self.pages)):  # Helvetica has no Cyrillic
            return base64.b64decode(writers.pdf(text.encode(), title=""))
        return pdfs.prose(*self.pages)


def written():
    for block in Path(__file__).with_name("papers.txt").read_text().split("\n\n")[1:]:
        name, text, *questions = block.strip().split("\n")
        yield Paper(name, text.split(" // "), [line.removeprefix("? ") for line in questions])


def routine(count):
    """Monthly bills and the like, which differ only in their dates and figures."""
    chance = random.Random(1)
    for number in range(count):
        months, kind = divmod(number, len(ROUTINE))
        text, question = list(ROUTINE.values())[kind]
        when = f"{calendar.month_name[12 - months % 12]} {2026 - months // 12}"
        figures = {
            "when": when,
            "n": chance.randint(2, 60),
            "sum": f"{chance.uniform(20, 2000):.2f}",
        }
        pages = [text.format(**figures), _SMALL_PRINT.format(reference=chance.getrandbits(24))]
        is_asked = number < 100 and number % 7 == 0
        yield Paper(f"scan_{2000 + number}.pdf", pages, [question.format(when=when)] * is_asked)


def papers(count):
    return [*(own := list(written())), *routine(count - len(own))]
