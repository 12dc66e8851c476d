"""Which sections a digest has. Those that are left out are stored, so a new feature's appears."""

import re
from collections.abc import Collection, Iterable

from recado_core.brief import BriefSection
from recado_core.errors import BadSchedule
from recado_core.feature import features
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import label, means
from recado_core.text.markdown import shorten
from recado_features.digest.contents import contents_of, with_contents

NEWS = BriefSection(name="news", icon="📰", order=10_000, in_groups=True)


def possible(digest: Schedule) -> list[BriefSection]:
    every = [*(section for feature in features() for section in feature.brief), NEWS]
    is_private = digest.origin.chat.private
    allowed = (one for one in every if (one.in_private if is_private else one.in_groups))
    return sorted(allowed, key=lambda one: one.order)


def chosen(digest: Schedule) -> list[BriefSection]:
    left_out = contents_of(digest).left_out
    return [one for one in possible(digest) if one.name not in left_out]


def with_only(digest: Schedule, wanted: Collection[BriefSection]) -> Schedule:
    left_out = [one.name for one in possible(digest) if one not in wanted]
    return with_contents(digest, left_out=tuple(left_out), not_chosen=False)


def title(section: BriefSection, language: str) -> str:
    return label(f"brief_{section.name}", language)


def named(digest: Schedule, typed: Iterable[str], language: str) -> list[BriefSection]:
    """Find the sections that were typed. Raises `BadSchedule`."""
    known = possible(digest)

    def by_name(word: str) -> list[BriefSection]:
        return [
            one
            for one in known
            if means("all", word)
            or word.casefold() in (one.name, title(one, language).casefold())
            or means(f"brief_{one.name}", word)
        ]

    found = []
    for phrase in (one.strip() for entry in typed for one in re.split(r"[,;\n]", entry)):
        for word in [phrase] if by_name(phrase) else phrase.split():
            if not (by_name(word) or means("digest_and", word)):
                names = ", ".join(title(one, language) for one in known)
                raise BadSchedule.of("digest_section_unknown", given=shorten(word, 40), names=names)
            found += by_name(word)
    return found
