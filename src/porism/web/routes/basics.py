"""The first page, the static files, and what a host asks of the server itself."""

import os
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from porism import __version__
from porism.markup.html import stylesheet
from porism.prover.export.documents import graph_stylesheet
from porism.web.site import TheSite

router = APIRouter()

# Not `mimetypes`: on Windows it reads the registry, where scripts are often listed as plain text.
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@cache
def _static() -> dict[str, str]:
    folder = files("porism.web").joinpath("static")
    own = {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir() if file.name[0] != "."}
    return own | {"markup.css": stylesheet() + graph_stylesheet()}


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in _static():
        raise HTTPException(404)
    return Response(_static()[name], media_type=_TYPES[name.rpartition(".")[2]], headers={"cache-control": "no-cache"})


@router.get("/health")
async def health(site: TheSite) -> object:
    return {"ok": True, "app": "porism", "version": __version__, "vault": site.record.vault, "pid": os.getpid()}


@router.post("/shutdown")
async def shutdown(site: TheSite) -> object:
    site.stop()
    return {"ok": True}
