"""What is wrong with a connection. Its person is told once, and `/status` shows it meanwhile."""

import contextlib
from typing import Literal

from recado_core.identity.people import Person
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.process import clock
from recado_core.settings import Settings
from recado_core.storage.declared import wordless
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Conflict, Store
from recado_core.text.catalogue import Phrase, label, text
from recado_core.text.markdown import Markdown
from recado_features.accounts import connection
from recado_features.accounts.connection import Connection

Reason = Literal[
    "refused",
    "signed_out",
    "key_lost",
    "unreachable",
    "certificate",
    "no_tls",
    "private",
    "no_servers",
    "no_calendar",
    "no_contacts",
    "too_large",
    "slow",
    "busy",
    "garbled",
    "imap_off",
    "smtp_off",
    "google_signed_out",
    "google_client",
]
_PATIENCE_SECONDS = 1800  # with a server that is away, while no one waits for it
_KEPT_SECONDS = 30 * 86_400  # since it was last seen


def in_words(reason: Reason, step: str = "") -> Phrase:
    """Word a reason. `step` is the key of a text that says what to do at their provider."""
    why = Phrase(f"connection_{reason}")
    return Phrase("connection_with_step", why=why, step=Phrase(step)) if step else why


class ConnectionProblem(Record):
    reason: Reason
    step: str = ""
    since: float
    told: bool = False

    @property
    def may_pass(self) -> bool:
        """Say whether trying again may work, and cannot get the account locked."""
        return self.reason in ("unreachable", "slow", "busy", "garbled", "imap_off")

    def explain(self, language: str) -> str:
        words = in_words(self.reason, self.step)
        return label(words.key, language, **words.values)


def _key(one: Connection) -> str:
    return f"connection-problem:{one.account}:{one.id}"


async def get(store: Store, one: Connection) -> ConnectionProblem | None:
    stored = await store.redis.get(_key(one))
    return ConnectionProblem.load(stored) if stored else None


async def note(
    store: Store, one: Connection, reason: Reason, step: str, to: Origin | None, *, patient: bool
) -> None:
    stored, batch = await store.redis.get(_key(one)), store.batch()
    known = (
        ConnectionProblem.load(stored)
        if stored
        else ConnectionProblem(reason=reason, since=clock.now())
    )
    problem = known.but(reason=reason, step=step)
    early = patient and problem.may_pass and clock.now() - problem.since < _PATIENCE_SECONDS
    if to and not (problem.told or early):
        mend = "connection_mend_settings" if one.by_operator else "connection_mend"
        mend = "connection_mend_google" if one.google == "sign_in" else mend
        advice = "connection_will_retry" if problem.may_pass else mend
        outbox.reply(batch, to, f"{line(one, problem, to.language)} {text(advice, to.language)}")
        problem = problem.but(told=True)
    batch.require("GET", _key(one), equals=stored)
    batch.add("SET", _key(one), problem.dump(), "EX", _KEPT_SECONDS)
    with contextlib.suppress(Conflict):  # another use has just noted it
        await batch.commit()


def clear(batch: Batch, one: Connection) -> None:
    batch.add("DEL", _key(one))


def line(one: Connection, problem: ConnectionProblem, language: str) -> Markdown:
    return text(f"{one.kind}_not_working", language, name=one.name, why=problem.explain(language))


async def lines(store: Store, settings: Settings, person: Person, language: str) -> list[Markdown]:
    """Write a line for each of a person's connections that is not working.

    Show them only in private.
    """
    theirs = await connection.of(store, settings, person)
    return [line(one, problem, language) for one in theirs if (problem := await get(store, one))]


DATA = wordless("connections that do not work", "connection-problem:*", lasts="until they do")
