"""The numbers of a document's lists and clauses."""

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_ALPHABETS = {"a": "abcdefghijklmnopqrstuvwxyz", "а": "абвгдежзиклмнопрстуфхцчшщыэюя"}
_LARGEST_SPELLED = 4000


def numeral(number: int, like: str) -> str:
    """Write a number in the style whose first is `like`: 1, 01, a, A, i, I, or a Cyrillic letter."""
    style = like.lower()
    if not 0 < number < _LARGEST_SPELLED or style not in ("i", *_ALPHABETS):
        return str(number).zfill(len(like))
    if style == "i":
        written = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            written += letters * times
    else:
        rounds, place = divmod(number - 1, len(_ALPHABETS[style]))
        written = _ALPHABETS[style][place] * (rounds + 1)
    return written.upper() if like.isupper() else written
