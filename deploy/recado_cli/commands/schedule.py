"""recado schedule preview"""

import itertools
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from recado_cli.commands import app
from recado_core.errors import SetupError
from recado_core.settings import load_settings
from recado_core.text.zones import find_zone, nearest_zone

schedule = typer.Typer(help="Check a schedule.", no_args_is_help=True)
app.add_typer(schedule, name="schedule")

_YEARS = range(1970, 3000)


@schedule.command()
def preview(
    cron: Annotated[str, typer.Argument(help='Five fields, in quotes: "30 8 * * 1-5".')],
    tz: Annotated[
        str | None, typer.Option(help="A zone or a city.", show_default="RECADO_TIMEZONE")
    ] = None,
    after: Annotated[
        str | None, typer.Option(help="A local time, as in 2030-01-31T09:00.", show_default="now")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=1000)] = 5,
) -> None:
    """Print the next runs of a cron line."""
    from recado_core.errors import BadSchedule
    from recado_core.schedules.cron import parse_cron, runs

    if (name := load_settings().timezone if tz is None else find_zone(tz)) is None:
        raise SetupError(f"“{tz}” is not a time zone. Try a name such as {nearest_zone(tz or '')}.")
    zone = ZoneInfo(name)
    try:
        line = parse_cron(cron)
    except BadSchedule as error:
        raise SetupError(str(error)) from None
    for at in itertools.islice(runs(line, name, _start(after, zone).timestamp()), count):
        print(datetime.fromtimestamp(at, zone).isoformat())


def _start(after: str | None, zone: ZoneInfo) -> datetime:
    from recado_core.errors import BadSchedule
    from recado_core.schedules.times import parse_moment

    if after is None:
        return datetime.now(zone)
    try:
        start = datetime.fromisoformat(after.strip())
    except ValueError:
        try:
            start = parse_moment(after, datetime.now(zone))
        except BadSchedule as error:
            raise SetupError(f"--after: {error}") from None
    if start.year not in _YEARS:
        raise SetupError(f"--after: the year must be from {_YEARS[0]} to {_YEARS[-1]}.")
    return start if start.tzinfo else start.replace(tzinfo=zone)
