"""The HTTP application: its routes, its errors and its description."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.responses import JSONResponse

from gateway.monitor.discovery import command_parser
from gateway.web.context import WebContext
from gateway.web.guard import Guard
from gateway.web.pacing import Pacing
from gateway.web.page import serve_page
from gateway.web.refusals import ANSWERED, refuse
from gateway.web.routes import (
    accounts,
    alerts,
    commands,
    exposure,
    ground,
    handover,
    inspection,
    login,
    look_back,
    metrics,
    readings,
    reports,
    risk,
    settlement,
    site,
    stream,
)


def create_app(context: WebContext, names: list[str]) -> FastAPI:
    """`names` are those that the gateway goes by, beside its addresses."""
    gateway = context.gateway
    app = FastAPI(
        title="Tunnelguard", version=version("tunnelguard"), openapi_url=None, redirect_slashes=False
    )
    app.state.context = context
    app.add_middleware(Guard, credentials=context.credentials, names=names)
    app.add_middleware(Pacing)
    for error in ANSWERED:
        app.add_exception_handler(error, refuse)
    description = cache(lambda: _describe(app, context.credentials.session_cookie))

    @app.get("/healthz", tags=["metrics"], openapi_extra=login.NEEDS_NO_LOGIN)
    async def health() -> JSONResponse:
        """200 while the gateway's own probes make the round trip through the broker, else 503."""
        status = "ok" if gateway.is_healthy else "no probe has come back through the broker"
        return JSONResponse({"status": status, **gateway.tally.counts}, 200 if gateway.is_healthy else 503)

    @app.get("/api/openapi.json", tags=["site"])
    def openapi() -> dict[str, Any]:
        """This description."""
        return description()

    for topic in (
        login,
        site,
        alerts,
        stream,
        commands,
        exposure,
        look_back,
        readings,
        inspection,
        reports,
        accounts,
        settlement,
        ground,
        handover,
    ):
        app.include_router(topic.routes, prefix="/api")
    app.include_router(risk.routes, prefix="/api")
    app.include_router(metrics.routes)
    serve_page(app)
    return app


def _describe(app: FastAPI, cookie: str) -> dict[str, Any]:
    description = app.openapi()
    schemas = description["components"]["schemas"]
    command = command_parser().json_schema(ref_template="#/components/schemas/{model}")
    for name, schema in command.pop("$defs").items():
        if "by" in schema["required"]:
            schema["required"] = ["do", *(key for key in schema["required"] if key != "by")]
        schemas.setdefault(name, schema)
    schemas["Command"] = command
    del schemas["ValidationError"]
    schemas["HTTPValidationError"] = {"type": "object", "properties": {"detail": {"type": "string"}}}
    description["components"]["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer"},
        "session": {"type": "apiKey", "in": "cookie", "name": cookie},
    }
    return description | {"security": [{"token": []}, {"session": []}]}
