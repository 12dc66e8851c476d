"""Keeping a group's research and its votes among its memories, so that they can be recalled."""

from recado_core.mailbox.messages import Origin
from recado_core.storage.store import Batch
from recado_features.research.data import ResearchAnswer
from recado_memory import shelves
from recado_memory.memories import new_memory
from recado_memory.memory import MemoryKind


def keep_report(batch: Batch, origin: Origin, turn: str, question: str, answer: str) -> None:
    _keep(batch, origin, turn, question, answer, speaker=origin.name)


def keep_tally(batch: Batch, origin: Origin, vote: ResearchAnswer) -> None:
    """Keep one memory for a vote, which each new ballot replaces."""
    ballots = list(vote.votes.values())
    tally = "; ".join(f"{option}: {ballots.count(n)}" for n, option in enumerate(vote.options))
    asked = f"Which option won the group's vote on this? {vote.question}"
    _keep(
        batch, origin.but(account=vote.account), f"vote{vote.id}", asked, f"Votes so far: {tally}"
    )


def _keep(
    batch: Batch, origin: Origin, name: str, question: str, answer: str, speaker: str = ""
) -> None:
    # Pages shaped the answer, so it comes back only by `recall`, with its mark.
    episode = new_memory(
        origin,
        MemoryKind.EPISODE,
        question,
        id=name,
        speaker=speaker,
        answer=answer,
        thread="research",
        untrusted=True,
    )
    shelves.put(batch, [episode])
