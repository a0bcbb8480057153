"""`playchain htp`: a Hex engine for HexGui and other controllers."""

import sys
from contextlib import closing, redirect_stdout
from typing import Annotated

import typer

from playchain.cli.options import ORIGIN, Set, WorkspaceFolder, overrides
from playchain.cli.terminal import compiling_shown

Agent = Annotated[str, typer.Option(metavar="NAME", help="Who plays.")]


def htp(agent: Agent = "hex_mcts", assignments: Set = None, workspace: WorkspaceFolder = None) -> None:
    """Play Hex through the Hex Text Protocol. Black is first, and the opening is free unless it is set."""
    from playchain.interop.htp_agents import AgentPlayer
    from playchain.interop.htp_server import HtpServer

    settings = {"opening_rule": "free", **overrides(assignments)}
    replies = sys.stdout
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    # A behavior that prints must not break the protocol.
    with (
        redirect_stdout(sys.stderr),
        compiling_shown(),
        closing(AgentPlayer(agent, settings, workspace=workspace, origin=ORIGIN)) as player,
    ):
        HtpServer(player, player.plan.settings["size"], player.plan.settings["opening_rule"]).serve(sys.stdin, replies)
