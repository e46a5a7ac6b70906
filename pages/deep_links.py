"""Serving a screen's address: in any letter case, and without the browser's search for the server."""

import re
from collections.abc import Iterable
from importlib.resources import files

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

# Without this, the page first looks for the server under /steering/, and logs two 404s.
_SERVER_IS_HERE = '<script>window.__streamlit = {BACKEND_BASE_URL: new URL(".", location).href}</script>'


def route_of_screens(paths: Iterable[str]) -> Route:
    class ScreenPath(StringConvertor):
        regex = f"(?i:{'|'.join(map(re.escape, paths))})"

    register_url_convertor("screen", ScreenPath())
    return Route("/{path:screen}", _open_screen)


def _open_screen(request: Request) -> Response:
    path = request.path_params["path"]
    if path != path.lower():
        return RedirectResponse(f"{path.lower()}?{request.url.query}".removesuffix("?"))
    page = files("streamlit").joinpath("static", "index.html").read_text(encoding="utf-8")
    return HTMLResponse(
        page.replace("</head>", f"{_SERVER_IS_HERE}</head>"), headers={"Cache-Control": "no-cache"}
    )
