"""Serving HTTP in steps, so that however much is asked, an emergency waits for one step at most."""

from fastapi import Response
from starlette.background import BackgroundTask
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gateway.model.steps import empty_in_steps, json_in_steps, rows_of
from gateway.model.tasks import give_way, in_steps

PIECE = 128_000  # bytes of an answer that are sent in one step


class Pacing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_pieces(message: Message) -> None:
            if len(body := message.get("body", b"")) <= PIECE:
                await send(message)
                return
            for start in range(0, len(body), PIECE):
                await give_way()
                is_more = start + PIECE < len(body) or message.get("more_body", False)
                await send({**message, "body": body[start : start + PIECE], "more_body": is_more})

        await give_way()
        await self._app(scope, receive, send_in_pieces)


def json_answer(body: bytes) -> Response:
    return Response(body, media_type="application/json")


async def long_answer(content: object) -> Response:
    """For what grows with the site. FastAPI would check and encode it in one go."""
    answer = json_answer(await in_steps(json_in_steps(content)))
    answer.background = BackgroundTask(in_steps, empty_in_steps(rows_of(content)))
    return answer
