"""The routes, and the server's life from its socket to its clean end."""

import asyncio
import mimetypes
import os
import secrets
import signal
import socket
import threading
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from bayescut.app.extras import EXTRAS
from bayescut.app.guard import HOST, Guard
from bayescut.app.jobs import Jobs
from bayescut.app.pages import HOME
from bayescut.app.uploads import Uploads
from bayescut.app.views import ROUTES
from bayescut.cli.printing import note
from bayescut.core.errors import Argument, InputError


def serve(file: Path | None, port: int, opens_browser: bool) -> None:
    """Print the address, and answer there until a signal says to stop. Then delete every file."""
    key = secrets.token_hex(16)
    with _listen(port) as listener, TemporaryDirectory(prefix="bayescut-") as folder:
        port, application = listener.getsockname()[1], _application(key, Path(folder))
        server = _server(Guard(application, port, key))
        query = f"?file={application.state.uploads.copy(file).token}" if file else ""
        address = f"http://{HOST}:{port}/{key}/{query}"
        print(address, flush=True)
        note("Open that address in a browser on this computer. Press Ctrl-C here to stop.")
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        asyncio.run(_run(server, listener, application.state.jobs))


async def _run(server: uvicorn.Server, listener: socket.socket, jobs: Jobs) -> None:
    answering = asyncio.create_task(server.serve([listener]))
    tending = asyncio.create_task(jobs.tend())
    while not (server.should_exit or answering.done()):
        await asyncio.sleep(0.1)
    # An upload or a page that waits for news would otherwise hold up the end.
    for connection in list(server.server_state.connections):
        connection.transport.abort()
    tending.cancel()
    await asyncio.wait([tending])
    await answering


def _server(application: Guard) -> uvicorn.Server:
    config = uvicorn.Config(
        application,
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",  # a log of requests would hold the key, and names from the data
        proxy_headers=False,
        server_header=False,
        h11_max_incomplete_event_size=2**21,  # an address may list many columns
    )
    server = uvicorn.Server(config)
    # Uvicorn raises each signal again when it has stopped, which must not cut the clearing short.
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), server.handle_exit)
    return server


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        fix = "Leave out ", Argument("port"), " to take a free one."
        raise InputError(f"Cannot listen on port {port}: {cause}. ", *fix) from error
    # Without this, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _application(key: str, folder: Path) -> Starlette:
    # Windows' registry may call these plain text, which a browser would then refuse.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    routes = [
        *ROUTES,
        Mount("/static", StaticFiles(directory=HOME / "static")),
        *(Mount(f"/{extra.path}", routes=extra.routes) for extra in EXTRAS),
    ]
    application = Starlette(routes=[Mount(f"/{key}", routes=routes)])
    application.state.root, application.state.extras = f"/{key}", EXTRAS
    application.state.uploads, application.state.jobs = Uploads(folder), Jobs(folder)
    return application
