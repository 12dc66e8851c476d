"""The `mcpServers` file, as other MCP clients write it."""

import functools
import hashlib
import os
import re
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import from_json

from recado_core.process.resources import Resources
from recado_core.transcript import Mark
from recado_tools.tool import Colour, ToolError
from recado_tools.workspace import textfiles

CALLBACK = "http://127.0.0.1:4112/recado-sign-in"  # where a sign-in ends. Nothing listens there

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile("key|token|secret|password|auth|cookie", re.I)
# Editors allow comments and trailing commas. A string is matched first, so that it is kept whole.
_LENIENCIES = [
    re.compile(rf'("(?:\\.|[^"\\])*")|{extra}', re.S)
    for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])")
]


class OAuthClient(BaseModel):
    """An OAuth client, for a server that does not let clients register themselves."""

    model_config = ConfigDict(extra="forbid")

    issuer: str
    client_id: str
    client_secret: str | None = None


class Trust(BaseModel):
    """The operator's word on a server. What a server says of itself is never believed."""

    model_config = ConfigDict(extra="forbid")

    colour: Colour = Field(Colour.RED, validation_alias=AliasChoices("colour", "color"))
    tools: dict[str, Colour | Literal["off"]] = {}
    marks: frozenset[Mark] = frozenset(Mark)
    send_pictures: bool = True  # to the chat, as well as to the model
    oauth: OAuthClient | None = None
    scopes: list[str] | None = None


class McpServer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str
    description: str = ""
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = Field(None, validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    type: str = Field("", validation_alias=AliasChoices("type", "transport"))
    recado: Trust = Trust()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it needs either a command or a url")
        if self.url and urlsplit(self.url).scheme not in ("http", "https"):
            raise ValueError("its url must start with http:// or https://")
        return self

    @functools.cached_property
    def key(self) -> str:
        """It changes with anything that could make this another server."""
        connection = self.model_dump_json(exclude={"recado", "description"})
        return hashlib.sha256(connection.encode()).hexdigest()[:24]

    @property
    def may_sign_in(self) -> bool:
        return bool(self.url) and "authorization" not in map(str.lower, self.headers)

    def secrets(self) -> list[str]:
        named = [
            *self.env.items(),
            *self.headers.items(),
            *parse_qsl(urlsplit(self.url or "").query),
        ]
        values = [value for name, value in named if _SECRET_NAME.search(name)]
        if self.recado.oauth and self.recado.oauth.client_secret:
            values.append(self.recado.oauth.client_secret)
        return values + [value.rpartition(" ")[2] for value in values]  # without "Bearer"


class Config:
    """The file is read again whenever it changes. One bad server spoils no other."""

    def __init__(self, resources: Resources) -> None:
        self._file = resources.settings.mcp_file
        self._redact = resources.redact
        self._stamp: object = None
        self._servers: list[McpServer] = []
        self.problems: list[str] = []

    def servers(self) -> list[McpServer]:
        try:
            status = self._file.stat()
        except OSError as error:
            self._stamp, absent = None, isinstance(error, FileNotFoundError)
            self.problems = [] if absent else [f"{self._file.name}: {error.strerror}"]
            return []
        if (stamp := (status.st_ctime_ns, status.st_size)) != self._stamp:
            self._stamp, self._servers, self.problems = stamp, [], []
            try:
                entries = self._entries()
            except (OSError, ToolError, ValueError) as error:
                self.problems.append(f"{self._file.name}: {error}")
                return []
            for name, entry in entries.items():
                self._add(name, entry)
        return self._servers

    def _entries(self) -> dict[str, Any]:
        file = textfiles.decode(textfiles.read_bytes(self._file.resolve()))
        text = file.text if file else ""
        for leniency in _LENIENCIES:
            text = leniency.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
        whole = from_json(text)
        entries = whole.get("mcpServers", whole.get("servers")) if isinstance(whole, dict) else None
        if not isinstance(entries, dict):
            raise ValueError('it has no "mcpServers" object')
        return entries

    def _add(self, name: str, entry: Any) -> None:
        try:
            if not isinstance(entry, dict):
                raise ValueError("it must be an object")
            if entry.get("disabled") or entry.get("enabled") is False:
                return
            server = McpServer.model_validate(_expanded(entry) | {"name": name})
        except ValidationError as error:  # its own text would quote the values
            faults = (" ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
            self.problems.append(f"{name}: {'; '.join(faults).replace('Value error, ', '')}")
        except ValueError as error:
            self.problems.append(f"{name}: {error}")
        else:
            self._redact.add(server.secrets())
            self._servers.append(server)

    async def close(self) -> None:
        """Do nothing: nothing is held open."""


def _expanded(value: Any) -> Any:
    def variable(found: re.Match[str]) -> str:
        if (given := os.environ.get(found[1], found[2])) is None:
            raise ValueError(f"the variable {found[1]} is not set")
        return given

    if isinstance(value, dict):
        return {key: _expanded(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_expanded, value))
    return _VARIABLE.sub(variable, value) if isinstance(value, str) else value
