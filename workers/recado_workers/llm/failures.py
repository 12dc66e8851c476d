"""Reading an error from litellm: its kind, the provider's own words, and how long to wait."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from email.utils import parsedate_to_datetime
from time import time

import httpx

from recado_core.text.markdown import shorten
from recado_tools.formats.html import without_html
from recado_workers.llm.errors import ModelError
from recado_workers.llm.providers import KNOWN

_RULES = [(rule, re.compile(rule.says.replace("\n", ""), re.I | re.S)) for rule in KNOWN.failures]
_NO_ANSWER = (httpx.TransportError, OSError)
_LONGEST_ERROR = 4000
_MESSAGE = re.compile(r"""["'](?:message|error|detail)["']:\s*(["'])(.+?)(?<!\\)\1""", re.S)
_WAIT = re.compile(r"(?:again in|retry in|retry after|retryDelay)\W+((?:[\d.]+ ?[hms]+)+)", re.I)
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def classify(error: Exception, model: str, redact: Callable[[str], str]) -> ModelError:
    if isinstance(error, TimeoutError):
        return ModelError("model_silent", status=408)
    chain = list(_with_causes(error))
    # litellm rewords some errors, and gives others a status of its own.
    statuses = (getattr(one, "status_code", None) for one in reversed(chain))
    status = next((s for s in statuses if isinstance(s, int) and s >= 400), 500)
    detail = redact("\n".join(f"{one} {getattr(one, 'body', None) or ''}" for one in chain))
    detail = detail[:_LONGEST_ERROR]
    kinds = (
        rule.kind
        for rule, says in _RULES
        if status in rule.statuses
        or (rule.says and status not in rule.unless and says.search(detail))
    )
    said = _own_words(redact(str(error))[:_LONGEST_ERROR])
    return ModelError(
        next(kinds, "model_rejected"),
        said=detail,
        status=None if any(isinstance(one, _NO_ANSWER) for one in chain) else status,
        wait=_wait(chain, detail),
        model=model,
        detail=shorten(said, 200),
    )


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(6):
        if error is None:
            return
        yield error
        error = getattr(error, "original_exception", None) or error.__cause__ or error.__context__


def _own_words(error: str) -> str:
    """litellm wraps the provider's sentence in its own prefixes, JSON, and the repr of bytes."""
    if found := _MESSAGE.search(error):
        error = found[2].replace("\\\\", "\\").replace("\\'", "'")
        with contextlib.suppress(ValueError):  # it has no JSON escapes to undo
            error = json.loads(f'"{error}"')
    else:
        error = re.sub(r"^.*?Exception\w*( \w+)?( -|:) (b['\"])?", "", error, flags=re.S)
        error = without_html(error, 2000)  # a proxy's own error page
    return " ".join(error.split())


def _wait(chain: list[BaseException], detail: str) -> float | None:
    for error in chain:
        response = getattr(error, "response", None)
        for holder, name in (
            (error, "litellm_response_headers"),
            (error, "headers"),
            (response, "headers"),
        ):
            if (seconds := _from_headers(getattr(holder, name, None) or {})) is not None:
                return max(seconds, 0)
    if found := _WAIT.search(detail):
        parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", found[1].lower())
        return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
    return None


def _from_headers(headers: Mapping[str, str]) -> float | None:
    given = {name.lower(): value for name, value in headers.items()}
    with contextlib.suppress(KeyError, ValueError):  # each form is tried in turn
        return float(given["retry-after-ms"]) / 1000
    with contextlib.suppress(KeyError, ValueError):
        return float(given["retry-after"])
    with contextlib.suppress(KeyError, ValueError):
        return parsedate_to_datetime(given["retry-after"]).timestamp() - time()
    return None
