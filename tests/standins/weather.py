"""A loopback stand-in for Open-Meteo's forecast API."""

from aiohttp import web

from tests.standins.server import LoopbackServer

_DAILY = {"weather_code": 80, "temperature_2m_min": 11.4, "temperature_2m_max": 18.6}


class OpenMeteo(LoopbackServer):
    """It rains from 15:00."""

    def __init__(self):
        super().__init__()
        self.down = False
        self.asked = []
        self.app.router.add_get("/forecast", self._forecast)

    async def _forecast(self, request):
        if self.down:
            raise web.HTTPBadGateway
        self.asked.append(query := request.query)
        wanted = query["daily"].split(",")
        if not set(wanted) <= set(_DAILY) or query["hourly"] != "precipitation_probability":
            return web.json_response({"error": True, "reason": "Invalid value"}, status=400)
        day = query["start_date"]
        hourly = {
            "time": [f"{day}T{hour:02}:00" for hour in range(24)],
            "precipitation_probability": [None, *[5] * 14, 45, 70, *[10] * 7],
        }
        daily = {"time": [day], **{name: [_DAILY[name]] for name in wanted}}
        return web.json_response({"timezone": query["timezone"], "daily": daily, "hourly": hourly})
