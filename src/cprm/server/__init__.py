"""The explorer and the JSON API. This process only guards and routes; workers do the jobs."""

import ipaddress
import socket
import sys
from typing import NamedTuple

from cprm.errors import Error, warn
from cprm.limits.server import CONNECTIONS, IDLE_SECONDS, SECONDS


class Settings(NamedTuple):
    hosts: tuple[str, ...] = ()
    """The names that it answers to, beside those of loopback."""
    knowledge: tuple[str, ...] = ()
    workers: int = 2
    seconds: float = SECONDS
    idle_seconds: float = IDLE_SECONDS


def run(host: str, port: int, settings: Settings) -> None:
    """Serve until interrupted."""
    import asyncio
    from contextlib import suppress

    import uvicorn

    from cprm.server.app import create_app
    from cprm.server.workers import Workers

    async def serving(listener: socket.socket) -> None:
        async with Workers(settings) as workers:
            app = create_app(settings._replace(hosts=(host, *settings.hosts)), workers)
            options = uvicorn.Config(
                app,
                log_level="warning",
                ws="none",
                lifespan="off",
                proxy_headers=False,
                server_header=False,
                limit_concurrency=CONNECTIONS,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=2,
            )
            _announce(*listener.getsockname()[:2])
            await uvicorn.Server(options).serve([listener])
            await asyncio.sleep(0)  # Ctrl-C cancels this task. Let that come before the workers are stopped.

    with _listening(host, port) as listener, suppress(KeyboardInterrupt):
        asyncio.run(serving(listener))


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=CONNECTIONS)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise Error(f"cannot listen on {host}, port {port} ({reason})", "Choose another --port.") from None
    # Otherwise a reply's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(address: str, port: int) -> None:
    parsed = ipaddress.ip_address(address)
    if not parsed.is_loopback:
        warn("there is no login, so whoever can reach this address can use it.")
    name = "localhost" if parsed.is_unspecified else f"[{address}]" if parsed.version == 6 else address
    print(f"cprm: serving at http://{name}:{port}/ (Ctrl-C stops it)", file=sys.stderr, flush=True)
