"""Recall quality, through the real `recado memory import` and `recado memory search`.

    python -m tests.bench.recall FOLDER

docs/performance.md describes the folder. RECADO_CACHE_DIR and RECADO_EMBEDDER apply as usual.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from tests.support.installation import COMMAND


def found_shares(conversation, home, person):
    """For each question, the share of its evidence in the first 5 results, and in the first 10."""

    def recado(*arguments, typed=None):
        command = [COMMAND, "memory", *arguments, "--person", person]
        own = {"RECADO_HOME": str(home), "RECADO_REDIS_URL": "", "RECADO_CHROMA_URL": ""}
        env = os.environ | own
        return subprocess.check_output(command, input=typed, env=env, cwd=home, text=True)

    lines = home / "messages.jsonl"
    lines.write_text("".join(json.dumps(message) + "\n" for message in conversation["messages"]))
    recado("import", lines)
    questions = conversation["questions"]
    typed = "".join(" ".join(q["question"].split()) + "\n" for q in questions)
    answers = recado("search", "-", "--limit", "10", "--json", typed=typed).splitlines()
    for question, answer in zip(questions, answers, strict=True):
        ids, wanted = [hit["id"] for hit in json.loads(answer)], set(map(str, question["evidence"]))
        yield [len(wanted & set(ids[:k])) / len(wanted) for k in (5, 10)]


def report(name, shares):
    at_5, at_10 = (100 * fmean(column) for column in zip(*shares, strict=True))
    print(f"{name:<16} {len(shares):>5} questions   @5 {at_5:.1f}   @10 {at_10:.1f}", flush=True)


def main():
    if len(sys.argv) != 2 or not (files := sorted(Path(sys.argv[1]).glob("*.json"))):
        sys.exit("Name a folder of conversations: python -m tests.bench.recall FOLDER")
    everything = []
    with tempfile.TemporaryDirectory() as home:
        for number, file in enumerate(files, 1):
            conversation = json.loads(file.read_bytes())
            shares = list(found_shares(conversation, Path(home), f"telegram:{number}"))
            report(file.stem, shares)
            everything += shares
    report("all", everything)


if __name__ == "__main__":
    main()
