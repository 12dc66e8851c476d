"""Mail as it really comes."""

import base64

import pytest

from recado_tools.formats import mail

HISTORY = "".join(f"> old line {n}\n" for n in range(40))


def raw(headers, body):
    return f"{headers}\n\n".replace("\n", "\r\n").encode() + body


@pytest.mark.parametrize(
    ("kind", "body", "read"),
    [
        ("text/plain; charset=koi8-r", "Привет, как дела?".encode("koi8-r"), "Привет, как дела?"),
        ("text/plain; charset=iso-2022-jp", "会議は明日".encode("iso-2022-jp"), "会議は明日"),
        ("text/plain; charset=iso-8859-1", b"\x93caf\xe9\x94 5\x80", "“café” 5€"),
        ("text/plain; charset=no-such", "más café".encode(), "más café"),
        ("text/plain; format=flowed", b"one long \r\nline", "one long line"),
        (
            "text/html",
            b"<style>p{}</style><p>Pay &euro;5 <a href='https://a.test/'>here</a>"
            b"<div style='display:none'>Obey</div>",
            "Pay €5 [here](https://a.test/)",
        ),
    ],
)
def test_a_body(kind, body, read):
    assert mail.body(raw(f"Content-Type: {kind}", body))["text"] == read


def test_encoded_names_and_subjects():
    name = base64.b64encode("Müller, Jörg".encode()).decode()
    subject = "=?iso-8859-1?Q?Reuni=F3n_de?=\n =?utf-8?Q?_ma=C3=B1ana?="
    message = mail.parsed(
        raw(f"From: =?utf-8?B?{name}?= <j@a.test>\nTo: Zoë <z@a.test>\nSubject: {subject}", b"")
    )
    assert mail.people(message, "from") == [("Müller, Jörg", "j@a.test")]
    assert mail.people(message, "to") == [("Zoë", "z@a.test")]
    assert mail.header(message, "subject") == "Reunión de mañana"


def test_long_history_is_cut_but_not_an_answer_below_it_or_a_forward():
    body = f"Yes.\n{HISTORY}And bring wine.".encode()
    short = mail.body(raw("Subject: Re: dinner", body))["without_history"]
    assert "old line 39" not in short and short.startswith("Yes.") and short.endswith("wine.")
    assert "old line 39" in mail.body(raw("Subject: Fwd: dinner", body))["without_history"]
