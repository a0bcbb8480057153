"""`playchain htp`: a Hex engine for HexGui and other controllers."""

import io
import sys
from contextlib import closing, redirect_stdout
from typing import Annotated

import typer

from playchain.cli.options import ORIGIN, Set, WorkspaceFolder, overrides
from playchain.cli.terminal import compiling_shown, try_compiler_ahead

Agent = Annotated[str, typer.Option(metavar="NAME", help="Who plays.")]


def htp(agent: Agent = "hex_mcts", assignments: Set = None, workspace: WorkspaceFolder = None) -> None:
    """Play Hex through the Hex Text Protocol. Black is first, and the opening is free unless it is set."""
    try_compiler_ahead()
    from playchain.hex.htp.server import HtpServer
    from playchain.hex.player import AgentPlayer

    settings = {"opening_rule": "free", **overrides(assignments)}
    commands, replies = sys.stdin, sys.stdout
    if isinstance(commands, io.TextIOWrapper):
        # A thread may be waiting on it when we exit, and Python aborts if that holds the lock of stdin's buffer.
        commands = io.TextIOWrapper(io.FileIO(commands.fileno(), closefd=False), commands.encoding, "replace")
    # A behavior that prints must not break the protocol.
    with (
        redirect_stdout(sys.stderr),
        compiling_shown(),
        closing(AgentPlayer(agent, settings, workspace=workspace, origin=ORIGIN)) as player,
    ):
        player.compile_ahead()
        HtpServer(player, player.plan.settings["size"], player.plan.settings["opening_rule"]).serve(commands, replies)
