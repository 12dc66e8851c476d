"""/connect, and connections that stop working."""

import logging

import pytest

from recado_cli.doctor import Level
from recado_core.process.resources import Resources
from recado_features.accounts import checks
from recado_features.accounts.access import NotWorking
from recado_features.mail import mail_servers
from tests.memory.leftovers import keys_holding
from tests.standins.microsoft import CLIENT, Microsoft
from tests.standins.model import call
from tests.stored.test_contract import exported
from tests.support import calendar_server
from tests.support.connections import mail_settings
from tests.support.installation import free_port
from tests.support.mail_servers import PASSWORD, letter
from tests.support.phone import GROUP
from tests.support.waiting import until


@pytest.fixture
def more_settings(dovecot, radicale, smtp, site):
    ports = (dovecot.port, dovecot.tls_port, radicale.port, smtp.port)
    allowed = ",".join(f"127.0.0.1:{port}" for port in ports)
    return {"fetch_allow": allowed, "mail_directory_url": site.url}


def autoconfig(imap_port, smtp_port):
    def server(tag, kind, port):
        return (
            f'<{tag} type="{kind}"><hostname>127.0.0.1</hostname><port>{port}</port>'
            f"<socketType>STARTTLS</socketType><username>%EMAILADDRESS%</username></{tag}>"
        )

    both = server("incomingServer", "imap", imap_port) + server("outgoingServer", "smtp", smtp_port)
    return f"<clientConfig><emailProvider>{both}</emailProvider></clientConfig>"


async def findings(recado):
    async with Resources(recado.settings) as resources:
        return [finding async for finding in checks.check(resources)]


@pytest.mark.settings(allow=f"telegram:1002,telegram:{GROUP}")
async def test_a_member_connects_and_no_password_is_kept_in_the_clear(
    recado, model, mailbox, calendar, smtp, site, use, ada, bea, caplog
):
    for package in ("core", "tools", "workers", "features", "bot"):
        caplog.set_level(logging.DEBUG, f"recado_{package}")
    site.page("/home.test", autoconfig(mailbox.server.port, smtp.port), "text/xml")
    mailbox.gets(letter("Welcome", f"Your password is {PASSWORD}"))
    await bea.asks("/connect bea@gmail.com", "app password")
    bea.presses(await bea.sees_card("app password"), "Not now")
    await bea.sees("All right")
    await bea.asks("lasagne tonight", "You said")
    await bea.asks(f"/connect {mailbox.address}", "password")
    bea.presses(await bea.asks("where do I find it?", "your password?"), "No, answer it")
    await bea.sees("You said: where do I find it?")
    secrets = [bea.says("made-up-but wrong horse staple")]
    bea.presses(await bea.sees_card("your password?"), "Yes")
    await bea.sees("refused the password")
    secrets.append(bea.says(f"/connect {mailbox.address} {PASSWORD}"))
    await bea.sees("is connected")
    login = f"{calendar.server.url} {calendar.user} {calendar_server.PASSWORD}"
    secrets.append(bea.says(f"/connect {login}"))
    await bea.sees("Your calendar is connected")
    bea.telegram.is_administrator = True
    secrets.append(bea.in_group().says(f"/connect {login}"))
    await bea.in_group().sees("change the password")
    assert all(message.deleted for message in secrets)
    for message in secrets[:2]:  # as where the app could not delete it
        await bea.asks("did that work?", "You said", reply_to=message)

    assert "Welcome" in await use(bea, call("search_mail"))
    assert "has connected no" in await use(ada, call("search_mail"))
    export = await exported(bea)
    assert len(export["also"]["connections"]) == 2
    seen = [request.text() for request in (*model.requests, *model.aside_requests)]
    assert "made-up-" not in f"{seen} {export} {caplog.text}"
    assert keys_holding(recado, "made-up-") == []

    listed = await bea.asks("/connect", mailbox.address)
    await bea.asks("what is for dinner?", "You said")
    bea.presses(listed, "Disconnect ✉️")
    await bea.sees("is disconnected")
    assert "has connected no mail" in await use(bea, call("search_mail"))

    (recado.settings.home / "keys/sealing").unlink()
    await use(bea, call("list_events", start="2026-10-23", end="2026-10-24"))
    await bea.sees("the key that opens its stored password is gone")
    assert [finding.level for finding in await findings(recado)] == [Level.WARNING]


@pytest.mark.parametrize(
    "phrase",
    [
        "what a made-up-day?",
        "add made-up-salt to taste",
        "one two three four five six seven eight made-up-nine",
        "/madeup made-up-slash",
        "{address} what a made-up-day",
    ],
)
async def test_a_passphrase_that_reads_like_talk_is_asked_about(
    recado, model, mailbox, smtp, site, bea, phrase
):
    site.page("/home.test", autoconfig(mailbox.server.port, smtp.port), "text/xml")
    await bea.asks(f"/connect {mailbox.address}", "password")
    message = bea.says(phrase.format(address=mailbox.address))
    card = await bea.sees_card("your password?")
    assert keys_holding(recado, "made-up-") == [] and not message.deleted
    bea.presses(card, "Yes, connect")
    await bea.sees("refused the password")
    assert message.deleted and not model.requests and keys_holding(recado, "made-up-") == []


async def test_talk_while_a_password_is_awaited_is_answered_once(
    recado, model, mailbox, smtp, site, bea
):
    site.page("/home.test", autoconfig(mailbox.server.port, smtp.port), "text/xml")
    await bea.asks(f"/connect {mailbox.address}", "password")
    card = await bea.asks("what is an app password?", "your password?")
    bea.presses(card, "No, answer it")
    bea.presses(card, "No, answer it")
    await bea.sees("You said: what is an app password?")
    await bea.sees("no longer hold")
    bea.presses(await bea.sees_card("no password"), "Stop connecting")
    await bea.sees("/connect begins again")
    await bea.asks("what is for dinner?", "You said")
    assert len(model.requests) == 2


@pytest.mark.settings(max_messages_per_minute=1)
async def test_a_refusal_does_not_quote_a_password(recado, bea):
    await bea.asks("hello", "You said")
    refusal = await bea.asks("/connect a@b.test made-up-password", "I did not take")
    assert "made-up-" not in refusal.text


@pytest.mark.settings(fetch_allow="")
async def test_an_address_given_in_the_chat_passes_the_filter(recado, mailbox, smtp, site, bea):
    await bea.asks(f"/connect {mailbox.address} {mailbox.url} {smtp.url} x", "private address")
    await bea.asks(f"/connect {site.url}/basic.ics", "private address")
    assert not site.visits and not smtp.ways


async def test_tls_is_checked(recado, dovecot, mailbox, smtp, bea, monkeypatch):
    smtp.offer_tls(dovecot.root)
    typed = f"/connect {mailbox.address} imaps://127.0.0.1:{dovecot.tls_port} {smtp.url} {PASSWORD}"
    await bea.asks(typed, "certificate is not valid")
    monkeypatch.setenv("SSL_CERT_FILE", str(dovecot.certificate))
    mail_servers._tls.cache_clear()
    try:
        assert "could not" not in (await bea.asks(typed, "is connected")).text
        assert smtp.ways == ["PLAIN"]
    finally:
        mail_servers._tls.cache_clear()


async def test_one_that_stops_working_is_reported_once(recado, mailbox, smtp, use, ada):
    await recado.restart(**mail_settings(mailbox, smtp) | {"mail_password": "made-up-old-one"})
    for _ in range(2):
        assert "refused the password" in await use(ada, call("search_mail"))
    assert sum("I cannot read the mail" in text for text in ada.texts) == 1
    assert "refused the password" in (await ada.asks("/status", "owner")).text
    [finding] = await findings(recado)
    assert finding.level is Level.FAULT and "recado init" in finding.fix

    await recado.restart(mail_password=PASSWORD, mail_smtp_url=f"smtp://127.0.0.1:{free_port()}")
    await use(ada, call("search_mail"))
    assert "cannot read" not in (await ada.asks("/status", "owner")).text
    assert "does not answer" in (await findings(recado))[0].what


async def test_outlook_signs_in_with_a_code(recado, model, mailbox, smtp, use, bea, tmp_path):
    (file := tmp_path / "providers.toml").write_text(
        f'[outlook]\ndomains = ["home.test"]\nimap = "{mailbox.url}"\nsmtp = "{smtp.url}"'
    )
    await recado.restart(mail_providers_file=file)
    mailbox.gets(letter("Hello"))
    await bea.asks(f"/connect {mailbox.address}", "RECADO_OUTLOOK_CLIENT_ID")
    async with Microsoft() as microsoft:
        await recado.restart(outlook_client_id=CLIENT, outlook_login_url=microsoft.url)
        await bea.asks(f"/connect {mailbox.address}", "ABCD1234")
        await until(lambda: microsoft.polls)
        microsoft.agreed = True
        assert "could not" not in (await bea.sees("is connected")).text
        for _ in range(2):  # each renews the token
            assert "Hello" in await use(bea, call("search_mail"))
        assert microsoft.renewed_with == microsoft.refresh_tokens[-2]
        model.will(call("send_mail", to=["a@b.test"], subject="Hi", body="x"))
        bea.says("send it")
        await bea.approves("a@b.test")
        await bea.sees("Sent to a@b.test")
        assert set(smtp.ways) == {"XOAUTH2"} and keys_holding(recado, "made-up-") == []
        microsoft.refresh_tokens.clear()
        await use(bea, call("search_mail"))
        await bea.sees("Microsoft wants a new sign-in")


def test_no_password_leaves_the_machine_in_the_clear():
    far = mail_servers._Server("mail.test", 143, ["192.0.2.1"], False, "ada", "secret", False)
    assert far.starts_tls(offered=True, can_do_without=True)
    with pytest.raises(NotWorking, match="no encryption"):
        far.starts_tls(offered=False, can_do_without=True)
