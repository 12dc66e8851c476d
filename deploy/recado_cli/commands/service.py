"""recado service"""

import typer

from recado_cli.commands import app, enter_the_checkout
from recado_core.settings import load_settings

service_app = typer.Typer(no_args_is_help=True, help="Run Recado whenever this machine does.")
app.add_typer(service_app, name="service")


@service_app.command()
def install() -> None:
    """Start Recado now and at every boot, as the present user."""
    from recado_cli import service

    enter_the_checkout()
    print(service.install(load_settings()))


@service_app.command()
def remove() -> None:
    """Stop the service and remove it. No data is touched."""
    from recado_cli import service

    print(service.remove())
