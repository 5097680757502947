"""`cprm serve`."""

from typing import Annotated

from typer import Option, Typer

from cprm.cli.models import Knowledge
from cprm.extras import extra
from cprm.limits.server import IDLE_SECONDS, SECONDS

app = Typer()


@app.command()
def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A further name that it is reached by. Repeatable.")
    ] = None,
    knowledge: Knowledge = None,
    workers: Annotated[int, Option(min=1, help="Processes that answer.")] = 2,
    timeout: Annotated[float, Option(min=0.1, max=86400, help="Seconds for one request.")] = SECONDS,
    expire: Annotated[float, Option(min=0.1, help="Seconds that an unused session lasts.")] = IDLE_SECONDS,
) -> None:
    """Serve the explorer and the JSON API."""
    for module in ("fastapi", "uvicorn"):
        extra(module, "serve")
    from cprm.server import Settings, run

    run(host, port, Settings(tuple(allow_host or ()), tuple(knowledge or ()), workers, timeout, expire))
