from typing import Annotated

from pydantic import AfterValidator, Field, FilePath, SecretStr

from recado_core.settings.fields import HttpUrl, Section
from recado_features.accounts.addresses import calendar_url, mail_address, server_url

_Address = Annotated[str, AfterValidator(mail_address)]
_Imap = Annotated[str, AfterValidator(lambda url: server_url(url, "imap"))]
_Smtp = Annotated[str, AfterValidator(lambda url: server_url(url, "smtp"))]
_Calendar = Annotated[
    SecretStr, AfterValidator(lambda url: SecretStr(calendar_url(url.get_secret_value())))
]


class ConnectionSettings(Section):
    """Mail and calendars"""

    mail_address: _Address | None = None
    """The first owner's mailbox. Anyone else uses `/connect`."""
    mail_password: SecretStr | None = None
    """Its password. Gmail, iCloud, Yahoo and Fastmail want an app password."""
    mail_imap_url: _Imap | None = None
    """Found from the address when unset. `imaps://host`, or `imap://host`, which needs STARTTLS
    except on loopback. For a user name that is not the address, write `imaps://name@host`."""
    mail_smtp_url: _Smtp | None = None
    """Likewise, with `smtps://` or `smtp://`."""
    mail_check_minutes: int = Field(2, ge=1, le=30)
    """How often a new watch on an inbox looks for mail."""
    mail_directory_url: HttpUrl = "https://autoconfig.thunderbird.net/v1.1"
    """Where the servers of an unknown mail domain are looked up. It is sent only the domain."""
    mail_providers_file: FilePath | None = None
    """A TOML file that adds to or corrects [what Recado knows of providers](connections.md#providers)."""
    calendar_url: _Calendar | None = None
    """The first owner's calendar: a CalDAV server's root, or an iCalendar feed."""
    calendar_user: str | None = None
    """The user name for that server."""
    calendar_password: SecretStr | None = None
    """Its password."""
    google_client_id: str | None = None
    """The id of your OAuth client at Google, for a calendar that refuses the app password."""
    google_client_secret: SecretStr | None = None
    """That client's secret."""
    outlook_client_id: str | None = None
    """The id of your app registration at Microsoft, which Outlook's sign-in needs."""
    outlook_login_url: HttpUrl = "https://login.microsoftonline.com/common"
    """Microsoft's sign-in service. End it with your tenant if the registration is only for that."""
