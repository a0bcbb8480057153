"""`playchain dashboard`."""

from contextlib import suppress
from typing import Annotated

import typer

from playchain.cli import options


def dashboard(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="Let no page write a file.")] = False,
    workspace: options.WorkspaceFolder = None,
) -> None:
    """Watch agents learn and compete in a browser, and play them."""
    with suppress(KeyboardInterrupt):
        from playchain.dashboard.web.server import serve
        from playchain.workspace.workspace import Workspace

        serve(Workspace(workspace).root, host, port, read_only=read_only, open_browser=not no_browser)
