from string import Formatter

from recado_core.texts import LANGUAGES, catalogue


def test_every_message_has_every_language_with_the_same_blanks():
    for key, entry in catalogue().items():
        blanks = [{name for _, name, _, _ in Formatter().parse(entry[code])} for code in LANGUAGES]
        assert all(found - {None} == blanks[0] - {None} for found in blanks), key
