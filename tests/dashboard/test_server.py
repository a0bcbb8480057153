"""Who may reach the server, and what it serves. Every request goes to a server that these tests started."""

import json
import os
import socket
import uuid
from contextlib import closing
from http.client import HTTPConnection
from unittest.mock import MagicMock
from urllib.parse import urlsplit

import pytest

from dashboard.browsing import PATIENCE, Server
from playchain.dashboard.web import server as serving
from playchain.dashboard.web.guard import allowed_message

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


def ask(server, path, method="GET", **headers):
    with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=PATIENCE)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse()


def open_socket(server, **headers):
    return ask(server, f"/jupyter/api/kernels/{uuid.uuid4()}/channels?session_id=1", **UPGRADE, **headers).status


def test_only_its_own_origin_and_names_are_answered(server):
    port = urlsplit(server.url).port
    assert server.url.startswith("http://127.0.0.1:") and "warning" not in server.output
    assert ask(server, "/").status == ask(server, "/", Host=f"localhost:{port}").status == 200
    assert "frame-ancestors 'none'" in ask(server, "/").getheader("Content-Security-Policy")
    assert open_socket(server, Origin=server.url) == 101

    renamed = f"other.invalid:{port}"
    assert ask(server, "/", Host=renamed).status == 403
    assert open_socket(server, Host=renamed, Origin=f"http://{renamed}") == 403
    assert open_socket(server) == 403
    for origin in ("http://other.invalid", f"http://127.0.0.1:{port + 1}", f"{server.url}.other.invalid", "null"):
        assert open_socket(server, Origin=origin) == 403
        assert ask(server, "/_solara/api/close/1?session_id=1", "POST", Origin=origin).status == 403


def test_no_file_of_the_workspace_or_beyond_is_served(server, workspace):
    for folder in ("", "public", "assets"):
        (workspace / folder).mkdir(exist_ok=True)
        (workspace / folder / "notes.txt").write_text("private")
    climb = "../" * 12 + workspace.relative_to(workspace.anchor).as_posix() + "/notes.txt"
    for root in (
        "",
        "/static",
        "/static/public",
        "/static/assets",
        "/_solara/cdn",
        "/jupyter/nbextensions/jupyter-vue",
    ):
        for rest in ("notes.txt", climb, climb.replace("../", "%2e%2e%2f"), (workspace / "notes.txt").as_posix()):
            assert ask(server, f"{root}/{rest}").status == 404, (root, rest)
    assert ask(server, "/static/main-vuetify.js").status == 200


def test_a_tab_cannot_ask_to_join_another(server):
    assert ask(server, "/play?kernelid=1&modelid=2").getheader("Location") == "/play"


def message(kind, **content):
    return json.dumps({"header": {"msg_type": kind}, "content": content})


@pytest.mark.parametrize(
    "text",
    [
        message("comm_msg", data={"method": "custom", "content": {"create_widget": ["math", "floor"], "props": {}}}),
        message("comm_msg", data={"method": "custom", "content": {"event": "act", "data": 1, "update_ref": {}}}),
        message("comm_msg", data={"method": "update", "state": {"template": "<p></p>"}}),
        message("comm_msg", data={"method": "reload"}),
        message("comm_open", target_name="jupyter.widget"),
        message("execute_request", code="1"),
        "[]",
        "{",
        "",
    ],
)
def test_the_rest_of_the_widget_protocol_is_dropped(text):
    assert allowed_message(text) is None


def test_an_action_gets_through_and_a_start_loses_its_arguments():
    action = message("comm_msg", data={"method": "custom", "content": {"event": "act", "data": [1, "play", {}]}})
    assert allowed_message(action) == action
    assert "themes" not in allowed_message(message("comm_msg", data={"method": "run", "args": {"themes": {"a": {}}}}))


def test_a_busy_port_is_a_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = cli("dashboard", "--port", port, "--no-browser")
    assert outcome == (2, "", f"port {port} is in use, perhaps by another dashboard. Choose one with --port.\n")


@pytest.mark.parametrize(("options", "host"), [((), "127.0.0.1"), (("--host", "0.0.0.0"), "0.0.0.0")])
def test_it_warns_when_it_listens_beyond_loopback(cli, monkeypatch, options, host):
    """No socket is opened."""
    create = MagicMock()
    create.return_value.__enter__.return_value.getsockname.side_effect = lambda: create.call_args.args[0]
    monkeypatch.setenv("HOST", "0.0.0.0")
    monkeypatch.setattr(serving.socket, "create_server", create)
    for name in ("uvicorn", "_application"):
        monkeypatch.setattr(serving, name, MagicMock())
    monkeypatch.setattr(serving.sys, "setswitchinterval", MagicMock())
    outcome = cli("dashboard", "--no-browser", *options)
    assert create.call_args.args[0] == (host, 8765)
    assert ("has no login" in outcome.err) == bool(options)


@pytest.mark.skipif(os.name != "posix", reason="elsewhere the tests cannot send Ctrl-C")
def test_ctrl_c_prints_nothing_and_leaves_nothing(folder, monkeypatch, open_tab):
    for name in ("workspace", "temporary"):
        (folder / name).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder / "temporary"))
    server = Server(folder / "workspace")
    try:
        open_tab(on=server).close()
    finally:
        server.stop()
    assert server.output == f"The dashboard is at {server.url} (Ctrl-C stops it).\n"
    assert list((folder / "temporary").iterdir()) == []
