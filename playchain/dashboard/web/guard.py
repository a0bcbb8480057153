"""What stands between a browser and Solara: who may connect, and which messages get through."""

import ipaddress
import json
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY_VIOLATION = 1008
_CONTROL_CHANNELS = ("solara.control", "jupyter.widget.control")
_RUN = {"method": "run", "args": {"path": "/", "dark": False}}


class Guard:
    def __init__(self, app: ASGIApp, host_names: Collection[str]) -> None:
        self._app, self._host_names = app, {name.lower() for name in host_names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        refusal = self._refusal(headers, is_socket=scope["type"] == "websocket")
        if scope["type"] == "websocket":
            if refusal:
                return await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return await self._app(scope, _screened(receive), send)
        if refusal:
            return await PlainTextResponse(refusal, 403)(scope, receive, send)
        return await self._app(scope, receive, _with_policy(send, headers["host"]))

    def _refusal(self, headers: Headers, *, is_socket: bool) -> str:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host):
            return "This dashboard does not answer to that name. Use the address that it printed."
        # A browser names the origin of every websocket, so one with none is no page of ours.
        if (is_socket or origin is not None) and (origin or "").lower() not in (f"http://{host}", f"https://{host}"):
            return "A page from another origin may not use this dashboard."
        return ""

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but it cannot own an address."""
        try:
            address = urlsplit(f"//{host}")
            if address.netloc != host or address.username is not None:
                return False
            return address.hostname in self._host_names or bool(ipaddress.ip_address(address.hostname or ""))
        except ValueError:
            return False


def allowed_message(text: str) -> str | None:
    """A kernel message as it may go on, or None.

    The widgets' protocol is made for a notebook's owner: through it a browser can import any module and call what is
    in it. Only what starts the page, and the page's own actions, get through.
    """
    try:
        message = json.loads(text)
        kind, content = message["header"]["msg_type"], message["content"]
        if kind == "comm_msg" and content["data"].get("method") == "run":
            content["data"] = _RUN
            return json.dumps(message)
        return text if _is_harmless(kind, content) else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _is_harmless(kind: str, content: Any) -> bool:
    if kind == "comm_open":
        return content["target_name"] in _CONTROL_CHANNELS
    if kind != "comm_msg":
        return kind in ("kernel_info_request", "comm_info_request", "comm_close", "shutdown_request")
    data = content["data"]
    if data["method"] == "custom":
        return bool(data["content"].keys() == {"event", "data"} and data["content"]["event"] == "act")
    return data["method"] in ("app-status", "request_state", "request_states")


def _screened(receive: Receive) -> Receive:
    async def screened() -> Message:
        while (message := await receive())["type"] == "websocket.receive":
            if text := allowed_message(message.get("text") or ""):
                return {"type": message["type"], "text": text}
        return message

    return screened


def _with_policy(send: Send, host: str) -> Send:
    """The browser is told to load nothing from elsewhere, and to let no other page frame this one."""
    # Vue compiles the templates in the browser, and Solara's page has its scripts inline.
    policy = (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
        f"connect-src 'self' ws://{host} wss://{host}; frame-ancestors 'none'"
    )

    async def with_policy(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["Content-Security-Policy"], headers["X-Content-Type-Options"] = policy, "nosniff"
        await send(message)

    return with_policy
