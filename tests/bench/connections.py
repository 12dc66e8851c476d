"""A search of 20,000 mails, 5,000 events and 2,000 contacts, on a real Dovecot and Radicale.

python -m tests.bench.connections
"""

import asyncio
import contextlib
import random
import shutil
import statistics
from datetime import datetime, timedelta

from tests.bench.staging import staged
from tests.standins.model import call, say
from tests.standins.web import Site
from tests.support import calendar_server, mail_servers
from tests.support.calendar_server import card, event, ics
from tests.support.connections import calendar_settings, ids_in, mail_settings
from tests.support.phone import Phone

MAILS, EVENTS, CONTACTS, ROUNDS = 20_000, 5000, 2000, 6
DAY = call("list_events", start="2026-06-10", end="2026-06-11")


def fill_mailbox(mailbox):
    """Written as Maildir files, which is far quicker than IMAP. Returns their size."""
    chance, size = random.Random(1), 0
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=6)) for _ in range(5000)]
    mailbox.holds()  # which makes its folders
    folder = mailbox.server.root / "mail" / mailbox.address / "Maildir/cur"
    for number in range(MAILS):
        lines = [" ".join(chance.choices(words, k=10)) for _ in range(30)]
        lines.append("the xylophone is yours" if number == 17 else "regards")
        at = datetime(2024, 1, 1) + timedelta(hours=number)  # noqa: DTZ001
        head = f"From: p{number % 300}@a.test\nSubject: {lines[0]}\nDate: {at:%d %b %Y %H:%M} +0000"
        file = folder / f"{1_700_000_000 + number}.bench:2,S"
        size += file.write_text("\n".join([head, "", *lines]))
        shutil.chown(file, folder.stat().st_uid)
    mailbox.gets(mail_servers.letter("Last"))  # which has Dovecot list the files
    return size


def events():
    """Five a day, and one in a hundred is weekly."""
    for number in range(EVENTS):
        start = datetime(2024, 6, 1, 8) + timedelta(number // 5, hours=2 * (number % 5))  # noqa: DTZ001
        times = (f"{one:%Y%m%dT%H%M}" for one in (start, start + timedelta(hours=1)))
        yield event(number, f"Event {number}", *times, *["RRULE:FREQ=WEEKLY"] * (number % 100 == 0))


@contextlib.asynccontextmanager
async def counted(port):
    """A relay to that port. Gives its own port, and a list of the sizes of what came back."""
    sizes = []

    async def pipe(reader, writer, noted):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while chunk := await reader.read(2**16):
                noted.append(len(chunk))
                writer.write(chunk)

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pipe(reader, far_writer, []), pipe(far_reader, writer, sizes))

    async with await asyncio.start_server(relay, "127.0.0.1") as server:
        yield server.sockets[0].getsockname()[1], sizes


async def measure(stage, name, asking, sizes, *, is_there=True):
    """From the model's call to the request that carries its result."""
    seconds, model = [], stage.model
    for _ in range(ROUNDS):
        sizes.clear()
        model.will(asking, say("Used."))
        await Phone(stage.telegram, 1).asks("go", "Used.")
        seconds.append(model.requests[-1].at - model.requests[-2].at)
        found = len(ids_in(model.last.results[-1])) or model.last.results[-1].count("5551999")
        assert bool(found) == is_there, model.last.results[-1]
        await Phone(stage.telegram, 1).asks("/new", "New conversation")
    print(
        f"{name}: first {seconds[0]:.2f} s, then median {statistics.median(seconds[1:]):.2f} s; "
        f"{found} results, {sum(sizes) / 1000:.0f} kB downloaded"
    )


async def main():
    with mail_servers.dovecot() as dovecot, calendar_server.radicale() as radicale:
        mailbox, calendar = dovecot.mailbox("ada"), radicale.calendar()
        print(f"{MAILS} mails of {fill_mailbox(mailbox) / 10**6:.0f} MB in all")
        calendar.ask("PUT", "", feed := ics(*events()))
        calendar.knows(*(card(f"Person {n}", f"TEL:555{n:04}") for n in range(CONTACTS)))
        async with (
            mail_servers.Smtp() as smtp,
            counted(dovecot.port) as (imap, from_imap),
            counted(radicale.port) as (dav, from_dav),
        ):
            values = mail_settings(mailbox, smtp) | calendar_settings(calendar)
            values |= {"mail_imap_url": f"imap://127.0.0.1:{imap}", "max_messages_per_minute": 999}
            async with staged(**values | {"calendar_url": f"http://127.0.0.1:{dav}/"}) as stage:
                await stage.warm()
                for name, query in {"one old mail": "xylophone", "every mail": "regards"}.items():
                    asking = call("search_mail", query=query)
                    await measure(stage, f"A word in {name}", asking, from_imap)
                asking = call("search_mail", query="zeppelin")
                await measure(stage, "A word in no mail", asking, from_imap, is_there=False)
                await measure(stage, "The latest mail", call("search_mail"), from_imap)
                await measure(stage, "A day, by CalDAV", DAY, from_dav)
                asking = call("find_contact", name="Person 1999")
                await measure(stage, f"One of {CONTACTS} contacts", asking, from_dav)
    async with Site() as site, staged(calendar_url=site.page("/all.ics", feed)) as stage:
        await stage.warm()
        await measure(stage, f"A day, from a feed of {len(feed) / 1000:.0f} kB", DAY, [])


if __name__ == "__main__":
    asyncio.run(main())
