"""One line of forecast, from Open-Meteo. It is sent only the town's coordinates and the zone."""

import asyncio
import logging
from datetime import datetime

import httpx
from pydantic import BaseModel, Field, ValidationError

from recado_core.brief import Day, Unavailable, supplies
from recado_core.text.catalogue import label, text
from recado_core.text.places import Town, find_town
from recado_features.weather import WEATHER, WeatherSettings
from recado_tools.web.client import service_client
from recado_workers.runtime.jobs import JobContext

log = logging.getLogger(__name__)

# By the first of the WMO's codes that each word covers.
_SKIES = {0: "clear", 2: "some_cloud", 3: "cloudy", 45: "fog", 51: "drizzle", 56: "ice"}
_SKIES |= {61: "rain", 66: "ice", 71: "snow", 80: "showers", 85: "snow", 95: "storms"}
_IN_FAHRENHEIT = {"US", "BS", "BZ", "KY", "PR", "PW"}
_LIKELY = 40  # per cent


class _Daily(BaseModel):
    weather_code: list[int] = Field(min_length=1)
    temperature_2m_min: list[float] = Field(min_length=1)
    temperature_2m_max: list[float] = Field(min_length=1)


class _Hourly(BaseModel):
    time: list[datetime]
    precipitation_probability: list[float | None]


class _Forecast(BaseModel):
    daily: _Daily
    hourly: _Hourly


@supplies(WEATHER)
async def weather(ctx: JobContext, day: Day) -> list[str]:
    language = ctx.origin.language
    if not (day.town and (town := await asyncio.to_thread(find_town, day.town, day.zone.key))):
        return []
    try:
        forecast = await _ask(ctx, town, day)
    except (httpx.HTTPError, ValidationError) as error:
        log.warning("No forecast came: %s", type(error).__name__)
        raise Unavailable(label("weather_unavailable", language)) from None
    daily, hourly = forecast.daily, forecast.hourly
    sky = _SKIES[max((code for code in _SKIES if code <= daily.weather_code[0]), default=0)]
    line = text(
        "weather_line",
        language,
        town=town.name,
        sky=label(f"weather_{sky}", language),
        low=round(daily.temperature_2m_min[0]),
        high=round(daily.temperature_2m_max[0]),
        unit="°F" if town.country in _IN_FAHRENHEIT else "°C",
    )
    wet = [
        (at, chance)
        for at, chance in zip(hourly.time, hourly.precipitation_probability, strict=False)
        if chance and chance >= _LIKELY and at.hour >= day.now.hour
    ]
    if not wet:
        return [line]
    chance, start = round(max(chance for _, chance in wet)), f"{wet[0][0]:%H:%M}"
    return [f"{line} · {text('weather_wet', language, chance=chance, time=start)}"]


async def _ask(ctx: JobContext, town: Town, day: Day) -> _Forecast:
    wanted = {
        "latitude": f"{town.latitude:.2f}",
        "longitude": f"{town.longitude:.2f}",
        "daily": ",".join(_Daily.model_fields),
        "hourly": "precipitation_probability",
        "temperature_unit": "fahrenheit" if town.country in _IN_FAHRENHEIT else "celsius",
        "timezone": day.zone.key,
        "start_date": day.date.isoformat(),
        "end_date": day.date.isoformat(),
    }
    root = ctx.settings.section(WeatherSettings).weather_url
    async with service_client(10) as client:
        answer = await client.get(f"{root}/forecast", params=wanted)
    return _Forecast.model_validate_json(answer.raise_for_status().content)
