"""A YouTube video's details and transcript. It blocks, and imports its libraries when called."""

import contextlib
import logging
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

from recado_core.text.markdown import shorten
from recado_tools.web.errors import WebError

log = logging.getLogger(__name__)

_HOME = "https://www.youtube.com"
_HOST = re.compile(r"(?:[\w-]+\.)*(?:youtube(?:-nocookie)?\.com|youtu\.be)")
_ID = r"([\w-]{11})(?![\w-])"
_IN_LINK = re.compile(
    rf"(?:[?&]vi?=|youtu\.be/|/(?:shorts|embed|live|v|vi|e|watch)/)(?!videoseries|live_stream){_ID}",
    re.ASCII | re.IGNORECASE,
)
_BLOCKED = "YouTube blocks requests from this machine's address, as it does for most servers"
_REASONS = {
    "TranscriptsDisabled": "the video has no subtitles",
    "RequestBlocked": _BLOCKED,
    "IpBlocked": _BLOCKED,
    "PoTokenRequired": "YouTube gives this video's subtitles only to its own player",
    "AgeRestricted": "the video is age-restricted, and needs a login",
    "VideoUnavailable": "the video does not exist, or was removed",
    "YouTubeRequestFailed": "YouTube answered with an error",
}


@dataclass
class Video:
    details: dict[str, str] = field(default_factory=dict)
    transcript: str = ""
    problem: str = ""  # why there is no transcript


def video_id(link: str) -> str:
    """Read a video's id from its link. Raises `WebError`."""
    link = unquote(link.strip().strip("<>")).replace("&amp;", "&")
    if re.fullmatch(_ID, link, re.ASCII):
        return link
    with contextlib.suppress(ValueError):  # it is no URL at all
        host = urlsplit(link if re.match(r"\w+://|//", link) else f"//{link}").hostname
        if _HOST.fullmatch(host or "") and (found := _IN_LINK.search(link)):
            return found[1]
    raise WebError("that is not a link to one YouTube video")


def look_up(base: str, video: str, languages: list[str]) -> Video:
    """Fetch a video's details and subtitles.

    `languages` are in order of preference. Failing those, any will do.
    """
    import requests
    import youtube_transcript_api as library

    found = Video()
    with requests.Session() as session:
        session.trust_env = False
        request = session.request

        def routed(method: str, url: str, **options: Any) -> Any:
            # The library has no setting for the address or a timeout, and drops the details.
            parts = urlsplit(url)
            response = request(method, f"{base}{parts.path}?{parts.query}", **options, timeout=15)
            if parts.path.endswith("/player") and response.ok:
                found.details |= _details(response.json().get("videoDetails") or {})
            return response

        session.request = routed
        try:
            _transcribe(
                found,
                list(library.YouTubeTranscriptApi(http_client=session).list(video)),
                languages,
            )
        except library.VideoUnplayable as error:
            found.problem = (
                f"YouTube will not play it ({shorten(error.reason or 'no reason', 200)})"
            )
        except (requests.ConnectionError, requests.Timeout):
            found.problem = "YouTube could not be reached"
            return found
        except (library.YouTubeTranscriptApiException, SyntaxError, ValueError, KeyError) as error:
            log.info("No transcript: %s", type(error).__name__)
            found.problem = _REASONS.get(type(error).__name__, "YouTube's answer could not be read")
        if not found.details:  # this still answers an address that is blocked
            try:
                brief = session.get(
                    f"{_HOME}/oembed?format=json&url={_HOME}/watch?v={video}"
                ).json()
                names = {"Title": "title", "Channel": "author_name", "Thumbnail": "thumbnail_url"}
                found.details = {name: str(brief[key]) for name, key in names.items()}
            except (requests.RequestException, KeyError, TypeError) as error:
                log.info("No details either: %s", type(error).__name__)
    return found


def _details(given: dict[str, Any]) -> dict[str, str]:
    pictures = given.get("thumbnail", {}).get("thumbnails") or [{}]
    seconds = int(given.get("lengthSeconds") or 0)
    details = {
        "Title": given.get("title"),
        "Channel": given.get("author"),
        "Duration": "live" if given.get("isLive") else seconds and _clock(seconds),
        "Views": given.get("viewCount"),
        "Thumbnail": max(pictures, key=lambda one: one.get("width", 0)).get("url"),
        "Description": shorten(given.get("shortDescription") or "", 600),
    }
    return {name: str(value) for name, value in details.items() if value}


def _transcribe(found: Video, tracks: list[Any], languages: list[str]) -> None:
    if not tracks:
        found.problem = _REASONS["TranscriptsDisabled"]
        return
    spoken = [track.language_code for track in tracks if track.is_generated]
    wanted = [code.lower() for code in (*languages, *spoken) if code]

    def rank(track: Any) -> tuple[int, bool, bool]:
        code = track.language_code.lower()
        alike = (n for n, one in enumerate(wanted) if one.split("-")[0] == code.split("-")[0])
        return next(alike, len(wanted)), track.is_generated, code not in wanted

    chosen = min(tracks, key=rank)
    found.details["Languages"] = ", ".join(dict.fromkeys(track.language_code for track in tracks))
    lines, next_at = [], 0.0
    for snippet in chosen.fetch():
        if snippet.start >= next_at:
            lines.append(f"[{_clock(int(snippet.start))}]")
            next_at = snippet.start + 30
        lines[-1] += " " + " ".join(snippet.text.split())
    found.details["Transcript"] = chosen.language_code + (", automatic" * chosen.is_generated)
    found.transcript = "\n".join(lines)
    found.problem = "" if lines else "its subtitles are empty"


def _clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{seconds % 60:02}"
