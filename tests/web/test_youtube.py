import pytest

from recado_tools.web.errors import WebError
from recado_tools.web.youtube import video_id
from tests.standins.model import call, say
from tests.standins.youtube import VIDEO, YouTube


@pytest.fixture
async def youtube():
    async with YouTube() as server:
        yield server


@pytest.fixture
def more_settings(youtube):
    return {"youtube_url": youtube.url}


def test_any_form_of_link():
    for form in [
        *("{}", " <https://youtu.be/{}?si=abc&t=4> ", "youtube.com/watch?app=desktop&amp;v={}#t=1"),
        *("https://m.youtube.com/shorts/{}", "https://music.youtube.com/watch?v={}&list=PL1"),
        *("//www.youtube-nocookie.com/embed/{}", "HTTPS://WWW.YOUTUBE.COM/live/{}/"),
        "https://www.youtube.com/attribution_link?u=%2Fwatch%3Fv%3D{}%26feature%3Dshare",
    ]:
        assert video_id(form.format(VIDEO)) == VIDEO
    for form in [
        *("", "http://[", "https://youtube.com.site.test/watch?v={}", "https://youtu.be/{}x"),
        *("https://youtube.com/playlist?list={}", "https://youtube.com/embed/videoseries?list=1"),
    ]:
        with pytest.raises(WebError, match="not a link to one"):
            video_id(form.format(VIDEO))


async def test_details_and_a_transcript_or_a_plain_reason(recado, model, youtube, ada):
    async def watch(url=f"https://youtu.be/{VIDEO}", **more):
        model.will(call("youtube_video", url=url, **more), say("Watched."))
        await ada.asks(f"what is in {url}", "Watched.")
        return model.last.results[-1]

    bare = await watch()
    assert "Title: Bread & salt\nChannel: The Oven\nDuration: 1:02:05\nViews: 12345" in bare
    assert "Thumbnail: https://i.ytimg.test/640.jpg" in bare
    assert "no transcript: the video has no subtitles" in bare

    youtube.tracks = {("ja", False): ["パン"], ("de", True): ["Mehl", "& Salz", "backen"]}
    assert (await watch()).endswith("de, automatic\n\n[0:00] Mehl & Salz\n[0:40] backen")
    youtube.tracks |= {("en", True): ["flower"], ("en-GB", False): ["flour " * 4000, "the end"]}
    assert "call again with start=20000" in await watch()
    assert (await watch(start=20_000)).endswith("flour the end")
    assert "パン" in await watch(language="ja")

    youtube.refusal = ("LOGIN_REQUIRED", "This video is private")
    assert "will not play it (This video is private)" in await watch()
    youtube.refusal = ("LOGIN_REQUIRED", "Sign in to confirm you’re not a bot")
    blocked = await watch()
    assert "Title: Bread & salt" in blocked
    assert "YouTube blocks requests" in blocked
    assert "does not exist" in await watch("https://youtu.be/00000000000")
    youtube.refusal, youtube.rate_limited = None, True
    assert "YouTube blocks requests" in await watch()
