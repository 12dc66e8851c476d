"""A loopback YouTube: the watch page, the player's API, subtitles and oEmbed."""

from html import escape

from aiohttp import web

from tests.standins.server import LoopbackServer

VIDEO = "aB3_dE6-gH9"
_KEY = "made-up-page-key"


class YouTube(LoopbackServer):
    """One video. `tracks` maps (language, automatic) to its lines, which are 20 s apart."""

    def __init__(self):
        super().__init__()
        self.tracks = {}
        self.refusal = None  # the player's (status, reason)
        self.rate_limited = False
        self.app.router.add_get("/watch", self._watch)
        self.app.router.add_post("/youtubei/v1/player", self._player)
        self.app.router.add_get("/api/timedtext", self._subtitles)
        self.app.router.add_get("/oembed", self._oembed)

    async def _watch(self, _):
        if self.rate_limited:
            raise web.HTTPTooManyRequests
        return web.Response(text=f'<script>ytcfg.set({{"INNERTUBE_API_KEY": "{_KEY}"}})</script>')

    async def _player(self, request):
        if request.query.get("key") != _KEY:
            raise web.HTTPBadRequest
        known = (await request.json())["videoId"] == VIDEO
        if refusal := self.refusal if known else ("ERROR", "This video is unavailable"):
            return web.json_response(
                {"playabilityStatus": {"status": refusal[0], "reason": refusal[1]}}
            )
        pictures = [{"url": f"https://i.ytimg.test/{w}.jpg", "width": w} for w in (120, 640, 320)]
        details = {
            "title": "Bread & salt",
            "author": "The Oven",
            "thumbnail": {"thumbnails": pictures},
        }
        details |= {"lengthSeconds": "3725", "viewCount": "12345"}
        tracks = [
            {
                "baseUrl": f"https://www.youtube.com/api/timedtext?track={number}&fmt=srv3",
                "name": {"runs": [{"text": language}]},
                "languageCode": language,
                **({"kind": "asr"} if automatic else {}),
            }
            for number, (language, automatic) in enumerate(self.tracks)
        ]
        captions = {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}} if tracks else {}
        return web.json_response(
            {"playabilityStatus": {"status": "OK"}, "videoDetails": details, "captions": captions}
        )

    async def _subtitles(self, request):
        lines = list(self.tracks.values())[int(request.query["track"])]
        body = "".join(
            f'<text start="{n * 20}">{escape(line)}</text>' for n, line in enumerate(lines)
        )
        return web.Response(text=f"<transcript>{body}</transcript>", content_type="text/xml")

    async def _oembed(self, request):
        if not request.query["url"].endswith(VIDEO):
            raise web.HTTPNotFound
        picture = "https://i.ytimg.test/480.jpg"
        return web.json_response(
            {"title": "Bread & salt", "author_name": "The Oven", "thumbnail_url": picture}
        )
