"""The page as a web application, which also answers what the file has no room for."""

import secrets
import threading
from collections.abc import Callable
from functools import lru_cache
from http import HTTPStatus
from typing import Any

import flask
import msgspec

from langvar.errors import LangvarError, UnreadableRun
from langvar.report.answers import Answers
from langvar.report.sites import Site, Sites, ViewFlags
from langvar.store.stored_run import StoredRun

HOST = "127.0.0.1"
_REMEMBERED_ANSWERS = 64
_NO_VIEW = ViewFlags()


def application(
    run: StoredRun, token: str, first: ViewFlags = _NO_VIEW, join: str | None = None
) -> flask.Flask:
    """It only reads the run, and serves no file. Every address must have `?token=`.

    A cookie would not do: browsers send it to every port of this machine, whoever listens there.
    An address may also have the flags of a view. The page for the `first` is made at once.
    """
    app = flask.Flask(__name__, static_folder=None)
    # Another site could otherwise point a name of its own at this machine, and read the corpus.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    sites = Sites(run, join)
    sites.of(first)

    # An answer may read all the tokens, with the memory that this takes.
    one_at_a_time = threading.Lock()

    def site(flags: ViewFlags) -> Site:
        with one_at_a_time:
            return sites.of(flags)

    @lru_cache(_REMEMBERED_ANSWERS)
    def encoded(flags: ViewFlags, question: Callable[..., Any], *arguments: str) -> bytes:
        answers = site(flags).answers
        with one_at_a_time:
            return msgspec.json.encode(question(answers, *arguments))

    def answer(question: Callable[..., Any], *names: str) -> flask.Response:
        body = encoded(_asked_view(), question, *(flask.request.args[name] for name in names))
        return flask.Response(body, mimetype="application/json")

    @app.errorhandler(LangvarError)
    def refuse(error: LangvarError) -> flask.Response:
        """A word that the run lacks is no fault of the request: the answer is then a `refusal`."""
        return _refusal(str(error))

    @app.before_request
    def admit() -> flask.Response | None:
        if not secrets.compare_digest(flask.request.args.get("token", "").encode(), token.encode()):
            reason = "Open the whole address that langvar serve printed, with its token."
            return _refusal(reason, HTTPStatus.FORBIDDEN)
        try:
            run.check_unchanged()
        except UnreadableRun as error:
            return _refusal(str(error), HTTPStatus.CONFLICT)
        return None

    app.add_url_rule("/", "page", lambda: site(_asked_view()).page)
    # The page asks first whether a view can be made, so that it can show a refusal in its form.
    app.add_url_rule("/view", "view", lambda: answer(lambda _: {}))
    app.add_url_rule("/word", "word", lambda: answer(Answers.word, "text"))
    app.add_url_rule("/pair", "pair", lambda: answer(Answers.pair, "a", "b"))
    return app


def _asked_view() -> ViewFlags:
    given = (flask.request.args.getlist(name) for name in ViewFlags._fields)
    return ViewFlags(*(tuple(filter(str.strip, values)) for values in given))


def _refusal(reason: str, status: HTTPStatus = HTTPStatus.OK) -> flask.Response:
    """As text in place of the page, and otherwise as the JSON that the page shows."""
    if flask.request.endpoint == "page":
        return flask.Response(reason, status, mimetype="text/plain")
    body = msgspec.json.encode({"refusal": reason})
    return flask.Response(body, status, mimetype="application/json")
