"""Starting the server."""

import atexit
import errno
import ipaddress
import os
import shutil
import socket
import sys
import threading
import webbrowser
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp

import uvicorn
from starlette.types import ASGIApp

from playchain.base.files import describe
from playchain.dashboard import rehearsal
from playchain.dashboard.page import MAX_UPLOAD_BYTES
from playchain.dashboard.web.guard import Guard
from playchain.errors import InputError
from playchain.native import kernels, toolchain

MAX_TABS = 200
_SOLARA_SETTINGS = {
    "SOLARA_APP": "playchain.dashboard.web.app",
    "SOLARA_MODE": "production",
    "SOLARA_ASSETS_PROXY": "true",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_TELEMETRY_SERVER_USER_ID": "none",
    "SOLARA_THEME_LOADER": "playchain",
    "SOLARA_THEME_TITLE": "playchain",
    # How long a tab that vanished without a word keeps its thread. Solara's default is a day.
    "SOLARA_KERNEL_CULL_TIMEOUT": "30s",
    "SOLARA_KERNEL_MAX_COUNT": str(MAX_TABS),
}
# A thread that wants the interpreter waits this long for a busy one, and a click changes threads several times.
_SWITCH_SECONDS = 0.001


@dataclass
class Options:
    root: Path = field(default_factory=Path.cwd)
    read_only: bool = False


options = Options()
"""Solara finds the application by name, so this is how it learns of them."""


def serve(root: Path, host: str, port: int, *, read_only: bool, open_browser: bool) -> None:
    """Serve until Ctrl-C. Port 0 takes any free one."""
    options.root, options.read_only = root, read_only
    with _listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_private = ipaddress.ip_address(address).is_loopback
        if not is_private:
            print(exposure_warning(host, read_only=read_only), file=sys.stderr, flush=True)
        toolchain.start_trial()
        machine = socket.gethostname()
        names = {"localhost", host} | (set() if is_private else {machine, f"{machine}.local"})
        config = uvicorn.Config(
            Guard(_application(), names),
            log_level="error",
            proxy_headers=False,
            ws_max_size=2 * MAX_UPLOAD_BYTES,
            ws_per_message_deflate=not is_private,
            timeout_graceful_shutdown=2,
        )
        url = _url(address, port)
        print(f"The dashboard is at {url} (Ctrl-C stops it).", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        kernels.compile_ahead(rehearsal.chores)
        # Mesa is slow to import. The browser starts meanwhile, and no click has to wait for it.
        import_module("playchain.model")
        sys.setswitchinterval(_SWITCH_SECONDS)
        uvicorn.Server(config).run([listener])


def exposure_warning(host: str, *, read_only: bool) -> str:
    writing = ", save runs and change globals.yaml (--read-only stops the writing)"
    can = "run simulations here" + ("" if read_only else writing)
    return f"warning: the dashboard has no login. Anyone who can reach {host} can see your results, {can}."


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use, perhaps by another dashboard. Choose one with --port.") from None
        raise InputError(f"cannot listen on {host}, port {port}: {describe(error).partition(' (')[0]}.") from None
    # Connections inherit this. Without it a small message can wait 40 ms for the last to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _application() -> ASGIApp:
    """Solara reads its settings from the environment as it is imported."""
    for name in [name for name in os.environ if name.upper().startswith("SOLARA_")]:
        del os.environ[name]
    # Solara and the IPython inside it would otherwise keep files in the home folder.
    scratch = mkdtemp()
    os.environ.update(_SOLARA_SETTINGS, SOLARA_HOME=scratch, IPYTHONDIR=scratch)
    # IPython writes there at exit. What is registered first runs last.
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    from playchain.dashboard.web.routes import application

    # Solara puts a stand-in there, which builds new mock classes for each message: a quarter of what a click costs.
    vars(import_module("IPython"))["get_ipython"] = import_module("IPython.core.getipython").get_ipython
    return application()


def _url(address: str, port: int) -> str:
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
