import pytest

from recado_core.settings.envfile import read_env_file
from tests.features.accounts.test_connecting import autoconfig
from tests.support import calendar_server
from tests.support.connections import calendar, dovecot, mailbox, radicale, smtp
from tests.support.mail_servers import PASSWORD
from tests.support.terminal import Terminal
from tests.support.web import site

__all__ = ["calendar", "dovecot", "mailbox", "radicale", "site", "smtp"]


@pytest.mark.slow
async def test_mail_and_a_calendar_are_checked_and_saved(
    installation, mailbox, smtp, calendar, site
):
    async def change(what, *answers):
        terminal = Terminal(installation, {"TERM": "dumb"}, "init")
        await terminal.answers(("change", (await terminal.sees(rf"(\d+)\. {what}"))[1]), *answers)
        assert await terminal.status() == 0
        return terminal.screen.getvalue()

    site.page("/home.test", autoconfig(mailbox.server.port, smtp.port), "text/xml")
    installation.values["mail_directory_url"] = site.url
    (file := installation.folder / ".env").write_text("RECADO_LOG_LEVEL=info\n")
    tries = [
        pair
        for password in ("wrong", PASSWORD)
        for pair in (
            ("address", mailbox.address),
            ("Password", password),
            ("IMAP", ""),
            ("SMTP", ""),
        )
    ]
    screen = await change("Mail", *tries)
    assert "refused the password" in screen and PASSWORD not in screen
    login = [("User name", calendar.user), ("Password", calendar_server.PASSWORD)]
    assert "It works" in await change("Calendar", ("Its URL", calendar.server.url), *login)
    saved = read_env_file(file)
    assert saved["RECADO_MAIL_PASSWORD"] == PASSWORD and saved["RECADO_MAIL_SMTP_URL"] == smtp.url
    assert saved["RECADO_CALENDAR_USER"] == calendar.user
