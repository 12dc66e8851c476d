"""Mail servers that refuse, and what the person is then told."""

import pytest

from recado_features.mail import judging
from tests.standins.imap import Exchange, ICloud
from tests.standins.model import call, say
from tests.support.mail_servers import PASSWORD, letter


@pytest.fixture
def mailbox():
    with Exchange() as server:
        yield server


@pytest.fixture
def hosted_by(recado, mailbox, smtp, tmp_path):
    """Have the mailbox's servers be those of a provider that Recado knows."""

    async def hosted_by(name):
        servers = f'imap = "{mailbox.url}"\nsmtp = "{smtp.url}"\ndomains = ["home.test"]'
        (file := tmp_path / f"{name}.toml").write_text(f"[{name}]\n{servers}")
        allowed = f"127.0.0.1:{mailbox.port},127.0.0.1:{smtp.port}"
        await recado.restart(mail_providers_file=file, fetch_allow=allowed)

    return hosted_by


async def test_a_watch_outlasts_too_many_connections(clock, recado, mailbox, use, ada):
    await use(ada, call("watch_mail", name="School", queries=["from:school"]))
    mailbox.refuses["SIGN-IN"] = "NO [ALERT] This account has all the sessions that it may have"
    mailbox.gets(letter("Trip"))
    await clock.passes(300, recado)
    assert len(ada.texts) == 1
    assert "too many connections" in await use(ada, call("search_mail"))
    mailbox.refuses.clear()
    await clock.passes(300, recado)
    assert "Trip" in ada.texts[-1] and not any("password" in text for text in ada.texts)


async def test_a_watch_that_fails_says_so_once(clock, recado, mailbox, use, ada):
    await use(ada, call("watch_mail", name="School", queries=["from:school"]))
    mailbox.refuses["FETCH"] = "NO the store is locked"
    mailbox.gets(letter("Trip"))
    await clock.passes(300, recado)
    await clock.passes(300, recado)
    mailbox.refuses.clear()
    await clock.passes(300, recado)
    failure, news = ada.texts[1:]
    assert "the store is locked" in failure and "Trip" in news


async def test_outlook_says_where_imap_is_switched_on(hosted_by, mailbox, use, ada):
    await hosted_by("outlook")
    mailbox.refuses["*"] = "BAD User is authenticated but not connected."
    await use(ada, call("search_mail"))
    told = await ada.sees("IMAP seems to be switched off")
    assert "Settings, Mail, Forwarding and IMAP" in told.text


async def test_sending_that_is_switched_off_is_not_blamed_on_the_password(
    hosted_by, model, smtp, ada
):
    await hosted_by("microsoft365")
    smtp.turns_away = "535 5.7.139 Authentication unsuccessful"
    model.will(call("send_mail", to=["a@b.test"], subject="Hi", body="x"), say("Not sent."))
    ada.says("send it")
    await ada.approves("a@b.test")
    await ada.sees("Not sent.")
    assert "SMTP is switched off" in model.last.results[-1]
    assert "Manage email apps" in model.last.results[-1]


async def test_gmx_names_its_switch_before_the_password_and_after(hosted_by, mailbox, bea):
    await hosted_by("gmx")
    await bea.asks(f"/connect {mailbox.address}", "IMAP switched off at first")
    mailbox.refuses["SIGN-IN"] = "NO authentication failed"
    await bea.asks(f"/connect {mailbox.address} {PASSWORD}", "also refuses a right password")


async def test_a_directorys_page_about_the_switch_is_shown(recado, site, bea):
    server = "<{0} type='{1}'><hostname>h.test</hostname><port>1</port><socketType>SSL</socketType></{0}>"
    servers = server.format("incomingServer", "imap") + server.format("outgoingServer", "smtp")
    site.page("/far.test", f"<c>{servers}<enable visiturl='https://far.test/on'/></c>", "text/xml")
    await recado.restart(mail_directory_url=site.url)
    await bea.asks("/connect bea@far.test", "switch it on: https://far.test/on")


async def test_icloud_is_signed_in_to_by_login(recado, use, ada):
    with ICloud("ada@home.test", "made-up-app-password") as server:
        server.gets(letter("Hello"))
        await recado.restart(mail_imap_url=server.url, mail_password=server.password)
        assert "Hello" in await use(ada, call("search_mail"))


async def test_mail_that_was_not_searched_is_never_called_no_match(mailbox, use, ada, monkeypatch):
    monkeypatch.setattr(judging, "_MOST_READ", 100)
    monkeypatch.setattr(judging, "_REREAD", 100)
    mailbox.gets(letter("Old", "Оплата"), *(letter("Other") for _ in range(110)))
    result = await use(ada, call("search_mail", query="оплата"))
    assert "in what was searched" in result and "11 older mails in INBOX were not" in result
