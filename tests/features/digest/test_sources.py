import pytest

from tests.standins.model import call
from tests.standins.news import GITHUB_TOKEN, rss

ATOM = """\ufeff
<feed xmlns="http://www.w3.org/2005/Atom"><title>Notas</title>
<entry><title>Map&lt;K,V&gt; en España</title><link href="/nuevo"/>
<updated>2026-10-22T10:00:00Z</updated></entry>
<entry><title>Script</title><link href="javascript:alert(1)"/></entry></feed>"""


@pytest.mark.slow
async def test_hacker_news_leaves_out_what_is_no_story(use, ada, hacker_news, site):
    hacker_news.post("Vec<T> & you", site.url + "/vec")
    hacker_news.post("We are hiring", type="job")
    hacker_news.post("Spam", dead=True)
    hacker_news.post("Ask HN: why?", text="<p>I&#x27;m <i>curious</i>")
    result = await use(ada, call("hacker_news"))
    assert f"1. Vec<T> & you\n{site.url}/vec" in result
    assert "2. Ask HN: why?\nhttps://news.ycombinator.com/item?id=4" in result
    assert result.endswith("I'm curious")
    hacker_news.down = True
    assert "Hacker News answered 503" in await use(ada, call("hacker_news"))


async def test_github_shows_only_what_is_public(clock, use, ada, github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", GITHUB_TOKEN)
    github.create("acme/rocket.rs", "# Rocket\r\nDéploie vite")
    github.create("acme/bare", language="C++")
    github.create("acme/secret", "The plans", private=True)
    result = await use(ada, call("github_trending", days=3, language="rust"))
    assert "acme/rocket.rs" in result and "bare" not in result and "secret" not in result
    assert "created:>=2026-10-20" in github.requests[0].query["q"]
    for given, expected in {
        "https://github.com/acme/rocket.rs.git": "# Rocket\nDéploie vite",
        "acme/bare": "no README",
        "acme/secret": "no public repository",
        "acme/missing": "no public repository",
        "acme/..": "owner/name",
    }.items():
        await ada.asks("/new", "New conversation")
        assert expected in await use(ada, call("github_repository", repository=given))
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    assert "check GITHUB_TOKEN" in await use(ada, call("github_trending"))


async def test_githubs_limit_is_explained_and_obeyed(use, ada, github):
    github.remaining = 0
    for _ in range(2):
        result = await use(ada, call("github_trending"))
        assert "rate limit is used up for the next 1" in result and "GITHUB_TOKEN" in result
    assert len(github.requests) == 1


async def test_feeds_as_sites_really_serve_them(use, ada, site):
    old = '<?xml version="1.0" encoding="ISO-8859-1"?>' + rss("Café", ("Año", site.url + "/a", 1e9))
    site.page("/atom", ATOM, "application/atom+xml")
    page = (
        '<html><head><link rel="alternate" type="application/atom+xml" href="/atom"></head></html>'
    )
    for url, expected in {
        site.page(
            "/rss", old.encode("latin-1"), "text/xml"
        ): f"Año\n{site.url}/a\n2001-09-09\nAbout it",
        site.page("/blog", page): f"1. Map<K,V> en España\n{site.url}/nuevo\n2026-10-22",
        site.page("/plain", "<html><p>Hello</p></html>"): "not an RSS or Atom feed, and names none",
        site.page("/busy", status=429): "429 Too Many Requests",
    }.items():
        await ada.asks("/new", "New conversation")
        assert (await use(ada, call("read_feed", url=url))).endswith(expected)
    await ada.asks("/new", "New conversation")
    assert "rate limit" in await use(ada, call("read_feed", url=site.url + "/rss"))
