"""The types of providers.toml, which holds all that Recado knows about each provider."""

import tomllib
from importlib import resources
from typing import Literal

from pydantic import ConfigDict, Field

from recado_core.storage.records import Value


class _Strict(Value):
    model_config = ConfigDict(extra="forbid")


class ModelProvider(_Strict):
    title: str = ""  # the set-up offers those that have one
    base: str = ""
    list_path: str = "/models"
    list_headers: dict[str, str] = Field(default={"Authorization": "Bearer {key}"})
    keys_page: str = ""
    suggested: tuple[str, ...] = ()  # patterns, best first. The newest match of each is offered
    local: bool = False  # free, and told what size of context to use
    resells: bool = False  # its models are named maker/model
    reports_cost: bool = False  # in `usage.cost`
    call_id: str = ".+"  # the pattern of a tool call's id
    # Whether an assistant's message has this field when it is sent back.
    reasoning_content: Literal["required", "accepted", "refused"] = "accepted"
    user_may_follow_tool: bool = True


class FailureRule(_Strict):
    kind: str
    statuses: tuple[int, ...] = ()
    says: str = ""  # a pattern, whose line breaks do not count
    unless: tuple[int, ...] = ()


class Thinking(_Strict):
    marks: tuple[tuple[str, str], ...]
    opened_by_template: str


class Knowledge(_Strict):
    providers: dict[str, ModelProvider]
    failures: tuple[FailureRule, ...]
    finishes: dict[str, str]
    thinking: Thinking


KNOWN = Knowledge.model_validate(
    tomllib.loads(resources.files(__package__).joinpath("providers.toml").read_text("utf-8"))
)


def about(provider: str) -> ModelProvider:
    return KNOWN.providers.get(provider) or ModelProvider()
