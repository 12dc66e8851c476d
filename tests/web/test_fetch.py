import asyncio
import gzip
import io
import ssl
import subprocess

import pypdf
import pytest
from aiohttp import web
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from recado_tools.web import addresses, client
from recado_tools.web.extract import decode
from recado_tools.web.fetch import FailedFetch, Page, fetch
from tests.standins.web import TINYFISH_KEY, article
from tests.support.waiting import needs

PROSE = "The ferry leaves the north quay at nine, and takes about forty minutes in calm water. " * 4


def pdf(text, password=None):
    writer, content, file = pypdf.PdfWriter(), DecodedStreamObject(), io.BytesIO()
    page = writer.add_blank_page(300, 300)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})
    fonts = DictionaryObject({NameObject("/F1"): font})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content.set_data(f"BT /F1 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()


async def test_pages_are_read_as_they_are_really_served(resources, site):
    linked = article("Ferries", PROSE, f"{PROSE} See <a href='fares'>the fares</a> too.")
    site.page("/boats/times", gzip.compress(linked.encode()), Content_Encoding="gzip")
    russian = article("Паром", "Паром отходит в девять.", head="<meta charset=windows-1251>")
    spanish = article("Año", "El niño pagó 5 €.", head="<meta charset=utf-8>")
    moved, by_meta, by_header, document, data = await fetch(
        resources,
        [
            site.page("/old", status=301, Location="/boats/times"),
            site.page("/ru", russian.encode("cp1251"), "text/html"),
            site.page("/es", spanish.encode("cp1252"), "text/html; charset=ISO-8859-1"),
            site.page("/file", pdf("Return fare: 12 euros"), "application/octet-stream"),
            site.page("/data", '{"a": "<b>"}', "application/json"),
        ],
    )
    assert (moved.url, moved.title) == (f"{site.url}/boats/times", "Ferries")
    assert f"[the fares]({site.url}/boats/fares)" in moved.text
    assert "Cookie" not in moved.text and "Sign in" not in moved.text
    assert "Паром отходит в девять." in by_meta.text
    assert "El niño pagó 5 €." in by_header.text
    assert document.text == "[Page 1]\nReturn fare: 12 euros"
    assert data.text == '{"a": "<b>"}'


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", [None, "nonsense", "hex"])
def test_text_with_no_usable_label_is_still_decoded(charset, label):
    text = "El niño pidió un café en la estación, y mañana volverá a por más."
    assert decode(text.encode(charset), label) == text


@pytest.mark.settings(fetch_max_mb=1)
async def test_each_failure_is_named_and_spoils_no_other(resources, site, monkeypatch):
    monkeypatch.setattr("recado_tools.browser.remote._PROGRAMS", [])  # no browser is found

    async def endless(request):
        await (response := web.StreamResponse()).prepare(request)
        while True:
            await response.write(b"x" * 2**16)

    shell = "<html><body><div id=root></div><script src=app.js></script></body></html>"
    expected = {
        f"{site.url}/missing": "404",
        site.page("/big", b"x" * 2**21): "larger than 1 MB",
        site.page("/endless", endless): "larger than 1 MB",
        site.page("/packed", gzip.compress(bytes(2**24)), Content_Encoding="gzip"): "larger than",
        site.page("/loop", status=302, Location="/loop"): "redirects more than",
        site.page("/ftp", status=302, Location="ftp://site.test/"): "only http",
        site.page("/empty", ""): "no text",
        site.page("/app", shell): "JavaScript",
        site.page("/photo", b"\x89PNG\0\0", "image/png"): "image/png",
        site.page("/broken", b"%PDF-1.7 and no more"): "damaged",
        site.page("/scan", pdf("")): "may be a scan",
        site.page("/locked", pdf("Hush", "password")): "needs a password",
        "https://nowhere.test/": "no such host",
        "file:///made/up": "only http",
        "http://[": "not a valid URL",
        "": "not a valid URL",
    }
    *failures, good = await fetch(resources, [*expected, site.page("/good", "Fine", "text/plain")])
    for failure, (url, reason) in zip(failures, expected.items(), strict=True):
        assert reason in failure.reason, url
    assert good.text == "Fine"


@pytest.mark.settings(fetch_timeout_seconds=0.3)
async def test_a_page_that_drips_is_given_up(resources, site):
    async def drip(request):
        await (response := web.StreamResponse()).prepare(request)
        while True:
            await response.write(b".")
            await asyncio.sleep(0.05)

    [failure] = await fetch(resources, [site.page("/drip", drip)])
    assert failure.reason == "it took more than 0.3 s"


async def test_private_addresses_are_refused_by_any_name_on_any_hop(resources, site, private_site):
    port = private_site.url.rpartition(":")[2]
    urls = [private_site.url, f"http://site.test:{port}/", f"https://localhost:{port}/"]
    urls += [site.page(f"/hop{n}", status=302, Location=url) for n, url in enumerate(urls)]
    for failure in await fetch(resources, urls):
        assert "private address" in failure.reason and "RECADO_FETCH_ALLOW" in failure.reason
    assert (len(site.visits), private_site.visits) == (3, [])


async def test_no_cookie_outlives_its_download(resources, site):
    url = site.page("/", "Hello", "text/plain", Set_Cookie="visitor=ada")
    for _ in range(2):
        await client.download(resources, url)
    assert [visit.headers.get("Cookie") for visit in site.visits] == [None, None]


@needs("openssl")
async def test_https_is_tunnelled_and_its_certificate_checked(resources, site, monkeypatch):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
    make += " -out cert -subj /CN=site.test -addext subjectAltName=DNS:site.test"
    subprocess.run(make.split(), check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain("cert", "key")
    await web.TCPSite(site._runner, "127.0.0.1", 0, ssl_context=tls).start()
    place = f"site.test:{site._runner.addresses[-1][1]}"
    resources.settings.fetch_allow.append(place)
    site.page("/", "Over TLS", "text/plain")

    assert "certificate" in (await fetch(resources, [place]))[0].reason
    monkeypatch.setattr(client, "_tls", lambda: ssl.create_default_context(cafile="cert"))
    assert (await fetch(resources, [place]))[0].text == "Over TLS"


async def test_tinyfish_reads_public_pages_only(resources, site, tinyfish, names, monkeypatch):
    monkeypatch.setenv("TINYFISH_API_KEY", TINYFISH_KEY)
    names["public.test"] = "127.0.0.2"
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.2")
    public = [f"https://public.test/{name}" for name in ("good", "empty", "slow")]
    tinyfish.pages = {public[0]: "# Ferries", public[1]: None}
    ours = site.page("/", "At home", "text/plain")
    assert await fetch(resources, [*public, ours]) == [
        Page(public[0], "A title", "# Ferries"),
        FailedFetch(public[1], "the page has no text"),
        FailedFetch(public[2], "TinyFish reports: timeout"),
        Page(ours, "", "At home"),
    ]
    assert tinyfish.fetched == public


async def test_when_tinyfish_fails_pages_are_read_directly(
    resources, site, tinyfish, monkeypatch, caplog
):
    monkeypatch.setenv("TINYFISH_API_KEY", TINYFISH_KEY)
    monkeypatch.setattr(addresses, "is_public", lambda _: True)
    tinyfish.failures.append((402, {}))
    [page] = await fetch(resources, [site.page("/", "Still here", "text/plain")])
    assert page.text == "Still here"
    assert "out of credit" in caplog.text
