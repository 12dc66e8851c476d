"""The morning brief, and the news services as tools."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType, NoArguments
from recado_core.people import Role
from recado_features.digest import data
from recado_features.digest.settings import NewsSettings

DIGEST = Command("digest", Role.GUEST, order=120)
TODAY = Command("today", Role.GUEST, order=110)
SHOW_DAY = JobType("digest.day", NoArguments)
OFFER = JobType("digest.offer", NoArguments)
SEND_NEWS = JobType("digest.news", NoArguments, shown_as="digest_name")
SEND = JobType("digest.send", NoArguments, shown_as="digest_name")
FEATURE = Feature(
    "digest",
    about=__doc__,
    requires=["accounts", "schedules"],
    settings=NewsSettings,
    data=[data.DATA],
    folders=[data.FOLDER],
    commands=[DIGEST, TODAY],
    jobs=[SEND, SEND_NEWS, SHOW_DAY, OFFER],
    schedule_kinds=[data.KIND],
    migrations={2: data.name_the_contents},
)
