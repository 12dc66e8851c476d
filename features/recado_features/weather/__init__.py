"""The day's weather, for the morning brief."""

from recado_core.brief import BriefSection
from recado_core.feature import Feature
from recado_core.settings.fields import HttpUrl, Section


class WeatherSettings(Section):
    """The weather"""

    weather_url: HttpUrl = "https://api.open-meteo.com/v1"
    """The root of Open-Meteo's API, which is free for non-commercial use, or of your own copy."""


WEATHER = BriefSection(name="weather", icon="🌤", order=500, in_groups=True, most=1, marks=())
FEATURE = Feature("weather", about=__doc__, settings=WeatherSettings, brief=[WEATHER])
