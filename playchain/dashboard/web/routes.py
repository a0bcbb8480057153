"""All that the server serves. Solara's own routes would also fetch from a CDN, and serve folders beside the package."""

import json
import secrets
import threading
from pathlib import Path

from solara.server import server as solara_server
from solara.server import settings as solara_settings
from solara.server import starlette as solara_routes
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from playchain.analysis.palette import COLOURS
from playchain.dashboard.page import MAX_UPLOAD_BYTES, THREAD_NAME
from playchain.dashboard.pages import PAGES
from playchain.errors import PlaychainError

_DASHBOARD = Path(__file__).parent.parent
WIDGET_LIBRARIES = ("jupyter-vue", "jupyter-vuetify")


def application() -> Starlette:
    routes: list[BaseRoute] = [
        *(Route(f"/{path}", _page) for path in ("", *(page.path for page in PAGES))),
        Route("/playchain.js", _script),
        Route("/playchain.css", _stylesheet),
        Route("/health", _health),
        Route("/jupyter/api/kernels/{id}", _kernel),
        WebSocketRoute("/jupyter/api/kernels/{kernel_id}/{name}", solara_routes.kernel_connection),
        Route("/_solara/api/close/{kernel_id}", solara_routes.close, methods=["POST"]),
        Mount("/_solara/cdn", _files([solara_settings.assets.proxy_cache_dir], "requirejs@2.3.6", within=False)),
        Route("/static/assets/favicon.{ending}", lambda _: FileResponse(_DASHBOARD / "static" / "icon.svg")),
        Route("/static/assets/theme-{variant}.css", lambda _: Response(media_type="text/css")),
        Route("/static/main-vuetify.js", _solaras_script),
        Mount("/static", _files([solara_server.solara_static.parent], "static")),
    ]
    for name in WIDGET_LIBRARIES:
        routes.append(Mount(f"/jupyter/nbextensions/{name}", _files(solara_server.nbextensions_directories, name)))
    return Starlette(routes=routes, lifespan=solara_routes.lifespan)


def _files(places: list[Path], name: str, *, within: bool = True) -> StaticFiles:
    for place in places:
        if (place / name).is_dir():
            # Some installers link a package's files into place.
            return StaticFiles(directory=place / name if within else place, follow_symlink=True)
    raise PlaychainError(f"the dashboard's files ({name}) are not installed. Install playchain again.")


async def _page(request: Request) -> Response:
    # With a query, Solara's page can join the kernel of another tab.
    if request.url.query:
        return RedirectResponse(request.url.path)
    extensions = {"nbextensions": [f"{name}/extension" for name in WIDGET_LIBRARIES]}
    response = HTMLResponse(solara_server.read_root("/", render_kwargs={"ours": extensions}, use_nbextensions=False))
    session = request.cookies.get(solara_server.COOKIE_KEY_SESSION_ID) or secrets.token_hex(16)
    response.set_cookie(solara_server.COOKIE_KEY_SESSION_ID, session, httponly=True)
    return response


async def _script(_: Request) -> Response:
    templates = {path.stem.replace("_", "-"): path.read_text(encoding="utf-8") for path in _sources("html")}
    facts = json.dumps({"templates": templates, "maxUploadBytes": MAX_UPLOAD_BYTES, "colours": COLOURS})
    scripts = [f"(() => {{\n{path.read_text(encoding='utf-8')}}})();" for path in _sources("js")]
    return Response(
        "\n".join([f"const playchain = {facts};", *scripts, "playchain.start();"]), media_type="text/javascript"
    )


async def _solaras_script(_: Request) -> Response:
    """After a dropped connection it gives a busy server only half a second, and then reloads, which loses the run."""
    script = (solara_server.solara_static / "main-vuetify.js").read_text(encoding="utf-8")
    return Response(
        script.replace("status timeout')), 500)", "status timeout')), 20000)"), media_type="text/javascript"
    )


async def _stylesheet(_: Request) -> Response:
    return Response("\n".join(path.read_text(encoding="utf-8") for path in _sources("css")), media_type="text/css")


def _sources(ending: str) -> list[Path]:
    return [path for folder in ("static", "pages") for path in sorted((_DASHBOARD / folder).rglob(f"*.{ending}"))]


async def _health(_: Request) -> Response:
    # As a thread ends, Solara's bookkeeping makes Python list a "Dummy" in its place, which is no thread.
    names = [thread.name for thread in threading.enumerate() if not thread.name.startswith("Dummy-")]
    return JSONResponse({"tabs": names.count(THREAD_NAME), "threads": len(names)})


async def _kernel(request: Request) -> Response:
    return JSONResponse({"id": request.path_params["id"], "name": "playchain"})
