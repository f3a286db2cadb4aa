"""`langvar serve`."""

import logging
import os
import secrets
import socket
from typing import Annotated
from urllib.parse import urlencode

from typer import Option

from langvar.cli import options as o
from langvar.errors import LangvarError


def serve(
    run: o.Run,
    port: Annotated[
        int,
        Option(metavar="N", min=0, max=65535, help="The port on 127.0.0.1; 0 for any free one."),
    ] = 8765,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
) -> None:
    """Show a run's report on this machine, with answers for any word, phrase, pair or view."""
    from werkzeug.serving import make_server

    from langvar.report.server import HOST, application
    from langvar.report.sites import ViewFlags

    stored = o.stored(run)
    flags = ViewFlags(*(tuple(given or ()) for given in (by, where, mentions)))
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise LangvarError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Give another --port."
        ) from None
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    token = secrets.token_hex(24)
    with listener:
        app = application(stored, token, flags, join)
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        query = urlencode({"token": token, **flags._asdict()}, doseq=True)
        address = f"http://{HOST}:{listener.getsockname()[1]}/?{query}"
        print(f"Open {address} in a browser. Ctrl-C stops it.", flush=True)
        server.serve_forever()
