import pytest
from hypothesis import given
from hypothesis import strategies as st

from recado_bot.rendering.markdown import render
from recado_bot.rendering.splitting import split
from recado_bot.rendering.styled import Styled, utf16_length
from recado_core.text.markdown import code_block, literal

PIECES = ["**", "*", "_", "`", "```", "\n", "\n\n", " ", "word", "👩‍👩‍👧", "é", "> ", "- ", "1. "]
PIECES += ["[a](https://example.org)", "<b>", "# ", "|", "\\", "&amp;", "~~", "x" * 40]
markdown = st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


def inked(styled):
    """Each visible character, with its styles."""
    return [
        (character, {(s.style, s.value) for s in styled.spans if s.start <= at < s.end})
        for at, character in enumerate(styled.text)
        if not character.isspace()
    ]


@given(markdown, st.integers(10, 120))
def test_every_part_fits_and_no_character_or_style_is_lost(source, limit):
    def fits(part):
        return utf16_length(part.text) <= limit and len(part.spans) <= 20

    whole = render(source)
    parts = split(whole, fits)
    assert all(fits(part) and part.text.strip() for part in parts)
    assert [ink for part in parts for ink in inked(part)] == inked(whole)


@given(markdown)
def test_literal_text_and_code_come_out_as_they_went_in(source):
    assert render(literal(source)).text.split() == source.split()
    assert render(code_block(source)).text == source


def test_an_emoji_is_not_cut_in_two():
    parts = split(Styled("👩‍👩‍👧" * 5), lambda part: len(part.text) <= 12)
    assert [part.text.count("👩‍👩‍👧") for part in parts] == [2, 2, 1]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("2*3*4 in __init__.py", "2*3*4 in __init__.py"),
        ("- a\n  - b\n- c", "• a\n   • b\n• c"),
        ("3. a\n4. b", "3. a\n4. b"),
        ("|a|b|\n|-|-|\n|1|2|", "a | b\n1 | 2"),
        ("[notes](notes.txt)", "notes (notes.txt)"),
        ("[1]: https://example.org", "[1]: https://example.org"),
        (">" * 80 + " deep", ">" * 80 + " deep"),
    ],
)
def test_rendering(source, shown):
    assert render(source).text == shown
