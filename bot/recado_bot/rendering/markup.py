"""Writing styled text in an app's own markup, with everything else escaped."""

import html
import re
from collections.abc import Callable

from recado_bot.rendering.styled import Styled, StyledSpan

_Escape = Callable[[str], str]
_Wrap = Callable[[StyledSpan, str, str], str]  # from a span, its markup so far, and its bare text

_DEPTH = {"quote": -1, "code": 1, "block": 1}  # among spans over the same text
_DISCORD_MARKS = {"bold": "**", "italic": "*", "strike": "~~"}
# An escape inside a URL would become part of it.
_DISCORD_SYNTAX = re.compile(r"(https?://[^\s<>\[\]`*|]+)|[\\*_~|`\[\]<>#]|^-", re.MULTILINE)
# Escapes do not work in a link's label, and Discord does not mask a link whose label has a URL.
_UNFIT_FOR_A_LABEL = re.compile(r"[\\*`\[\]<\n]|~~|\|\||__|\b_|://")
_HTML_TAGS = {"bold": "strong", "italic": "em", "strike": "del", "quote": "blockquote"}


def as_discord(body: Styled) -> str:
    return _write(body, _escape_for_discord, _wrap_for_discord)


def as_html(body: Styled) -> str:
    return _write(body, lambda text: html.escape(text).replace("\n", "<br>"), _wrap_in_html)


def as_plain(body: Styled) -> str:
    def wrap(span: StyledSpan, inner: str, _: str) -> str:
        return f"{inner} ({span.value})" if span.style == "link" and inner != span.value else inner

    return _write(body, str, wrap)


def _write(body: Styled, escape: _Escape, wrap: _Wrap) -> str:
    spans = sorted(body.spans, key=lambda s: (s.start, -s.end, _DEPTH.get(s.style, 0)))[::-1]

    def between(at: int, end: int) -> str:
        pieces = []
        while spans and spans[-1].start < end:
            span = spans.pop()
            inner = between(span.start, span.end)
            pieces += [escape(body.text[at : span.start])]
            pieces += [wrap(span, inner, body.text[span.start : span.end])]
            at = span.end
        return "".join(pieces) + escape(body.text[at:end])

    return between(0, len(body.text))


def _escape_for_discord(text: str) -> str:
    return _DISCORD_SYNTAX.sub(lambda found: found[1] or f"\\{found[0]}", text)


def _wrap_for_discord(span: StyledSpan, inner: str, bare: str) -> str:
    # Discord has no longer fences, so a run of backticks is broken by a space of no width.
    unfenced = re.sub("`(?=`|$)", "`\u200b", bare)
    match span.style:
        case "block":
            return f"```{span.value}\n{unfenced}\n```"
        case "code":
            return f"`` {unfenced} ``" if "`" in bare else f"`{bare}`"
        case "quote":
            return "\n".join(f"> {line}" for line in inner.split("\n"))
        case "mention":
            return f"<@{span.value}>"
        case "link":
            url = span.value.replace("(", "%28").replace(")", "%29")
            if bare == span.value:
                return f"<{url}>"
            return f"{inner} (<{url}>)" if _UNFIT_FOR_A_LABEL.search(bare) else f"[{bare}](<{url}>)"
    mark, core = _DISCORD_MARKS[span.style], inner.strip()
    return inner.replace(core, f"{mark}{core}{mark}", 1) if core else inner


def _wrap_in_html(span: StyledSpan, inner: str, bare: str) -> str:
    match span.style:
        case "block":
            language = f' class="language-{html.escape(span.value)}"' if span.value else ""
            return f"<pre><code{language}>{html.escape(bare)}</code></pre>"
        case "code":
            return f"<code>{html.escape(bare)}</code>"
        case "link":
            return f'<a href="{html.escape(span.value)}">{inner}</a>'
        case "mention":
            return f'<a href="https://matrix.to/#/{html.escape(span.value)}">{inner}</a>'
    return f"<{_HTML_TAGS[span.style]}>{inner}</{_HTML_TAGS[span.style]}>"
