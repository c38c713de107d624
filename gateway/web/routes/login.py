"""Logging in and out."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from gateway.accounts.logins import BROWSER_KNOWN_FOR, LoginSession, WrongLogin
from gateway.accounts.passwords import LONGEST
from gateway.accounts.roles import Caller, Role
from gateway.accounts.users import LONGEST_NAME, Users
from gateway.model.times import iso
from gateway.model.wording import text
from gateway.web.context import Anyone, Context, WebContext
from gateway.web.guard import address_of
from gateway.web.refusals import HttpError

routes = APIRouter(tags=["login"])

Password = Annotated[str, Field(max_length=LONGEST)]
NEEDS_NO_LOGIN: dict[str, list[str]] = {"security": []}


class LoginForm(BaseModel):
    name: str = Field(max_length=LONGEST_NAME)
    password: Password


class PasswordChange(BaseModel):
    current: Password
    new: Password


class Me(BaseModel):
    name: str
    role: Role | None = Field(description="Null for the command line.")
    may_operate: bool
    may_annul: bool
    may_update: bool
    expires: str | None


@routes.post("/login", openapi_extra=NEEDS_NO_LOGIN)
async def log_in(given: LoginForm, request: Request, response: Response, context: Context) -> Me:
    """Sets the session's cookie."""
    browser = request.cookies.get(context.credentials.browser_cookie, "")
    try:
        session = await context.logins.log_in(
            given.name.strip(), given.password, address_of(request), browser
        )
    except WrongLogin:
        raise HttpError(401, context.logins.why_no_login() or text("account.wrong_login")) from None
    _set_cookies(context, request, response, session)
    return describe_caller(session.caller)


@routes.get("/login", status_code=303, response_class=RedirectResponse, openapi_extra=NEEDS_NO_LOGIN)
async def follow_link(request: Request, context: Context, key: str = "") -> Response:
    """Where the links that `demo` prints lead. With any other key it opens the page, not logged in."""
    response = RedirectResponse("/", 303)
    if session := await context.logins.accept_invitation(key, address_of(request)):
        _set_cookies(context, request, response, session)
    return response


@routes.post("/logout", status_code=204)
async def log_out(request: Request, response: Response, context: Context, caller: Anyone) -> None:
    if secret := request.cookies.get(context.credentials.session_cookie):
        await context.logins.log_out(secret, caller)
        response.delete_cookie(context.credentials.session_cookie)


@routes.get("/me")
async def me(caller: Anyone) -> Me:
    return describe_caller(caller)


@routes.post("/password", status_code=204)
async def change_password(given: PasswordChange, request: Request, context: Context, caller: Anyone) -> None:
    """One's own. It logs the account out everywhere."""
    browser = request.cookies.get(context.credentials.browser_cookie, "")
    try:
        await context.logins.check(caller.name, given.current, address_of(request), browser)
    except WrongLogin:
        raise HttpError(403, text("account.wrong_password")) from None
    await asyncio.to_thread(Users(context.gateway.folder, caller).set_password, caller.name, given.new)


def describe_caller(caller: Caller) -> Me:
    expires = None if caller.expires is None else iso(caller.expires)
    rights = {
        "may_operate": caller.may_operate,
        "may_annul": caller.may_annul,
        "may_update": caller.may_update,
    }
    return Me(name=caller.name, role=caller.role, **rights, expires=expires)


def _set_cookies(context: WebContext, request: Request, response: Response, session: LoginSession) -> None:
    is_tls = request.scope["scheme"] == "https"
    for name, secret, age in (
        (context.credentials.session_cookie, session.secret, (session.caller.expires or 0) - time.time()),
        (context.credentials.browser_cookie, session.browser, BROWSER_KNOWN_FOR),
    ):
        if secret:
            response.set_cookie(name, secret, round(age), secure=is_tls, httponly=True, samesite="strict")
