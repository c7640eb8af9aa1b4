"""The page's web application. All that reaches the browser is listed field by field in this file."""

import mimetypes
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import flask
import jsonschema
from werkzeug.exceptions import HTTPException

from humourkit.errors import InputError
from humourkit.labelling.answers import Answer
from humourkit.labelling.review.form import LONGEST_NOTE, PAGE, answer_from, fields_of, gloss_of
from humourkit.labelling.review.ledger import Ledger, Showing, positions_of
from humourkit.labelling.review.summary import labels_command
from humourkit.languages import LANGUAGES
from humourkit.prompts import Taxonomy

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_Json = dict[str, Any]


def create_app(
    book: Ledger, lock: AbstractContextManager[Any], identity: str, language: str | None
) -> flask.Flask:
    """Return the page's application for a ledger, which `lock` guards.

    `identity` tells this review from another that later takes its port.
    """
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries call it plain text.
    app = flask.Flask(__name__, static_folder=PAGE, static_url_path="/page")
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1 << 18)
    app.before_request(_refuse_other_origins)
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    for trouble in (sqlite3.Error, OSError, InputError):
        app.register_error_handler(trouble, lambda error: ({"error": str(error)}, 500))
    form = {"allOf": [book.configuration.schema, {"properties": {"note": {"maxLength": LONGEST_NOTE}}}]}
    keys = {"answer": form, "revision": {"type": "integer"}}
    submission = jsonschema.Draft202012Validator({"type": "object", "required": [*keys], "properties": keys})

    @contextmanager
    def this_review() -> Iterator[None]:
        if flask.request.headers.get("X-Review") != identity:
            flask.abort(410, "This address now serves another review.")
        with lock:
            book.catch_up()
            yield

    def screen(showing: Showing | None) -> _Json:
        asked = book.showings()
        answered = sum(each.answer is not None for each in asked)
        return {"total": len(asked), "answered": answered, "joke": showing and _joke(showing, book)}

    def open_after(position: int) -> Showing | None:
        return next((each for each in book.showings() if each.position > position and not each.answer), None)

    def before(position: int) -> Showing | None:
        earlier = [each for each in book.showings() if each.position < position]
        return earlier[-1] if earlier else book.at(position)

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    @app.get("/api/review")
    def review() -> _Json:
        return {"identity": identity, "language": language, "longestNote": LONGEST_NOTE, **_about(book)}

    @app.get("/api/resume")
    def resume() -> _Json:
        with this_review():
            # A dispute that is asked again lies among those that are answered.
            answered = [showing.position for showing in book.showings() if showing.answer and book.blind]
            return screen(open_after(max(answered, default=0)))

    @app.get("/api/<any(at, before, 'open-after'):move>/<int(max=1000000000):position>")
    def go(move: str, position: int) -> _Json:
        with this_review():
            return screen({"at": book.at, "before": before, "open-after": open_after}[move](position))

    @app.get("/api/ending")
    def ending() -> _Json:
        # Apart from the rest, since a folder's name may tell where the jokes come from.
        with this_review():
            return {"command": labels_command(book), "beyondSample": book.catch_up().beyond_sample}

    @app.put("/api/answers/<code>")
    def save(code: str) -> tuple[_Json, int]:
        sent = flask.request.get_json()
        try:
            submission.validate(sent)
            answer = answer_from(sent["answer"], book.taxonomy)
        except jsonschema.ValidationError as error:
            flask.abort(400, error.message[-200:])
        except InputError as error:
            flask.abort(400, str(error))
        with this_review():
            if not (showing := next((each for each in book.showings() if each.code == code), None)):
                return overtaken(code, answer), 409
            # An equal answer is a retry after a lost reply, and is no conflict.
            if answer != showing.answer:
                if sent["revision"] != showing.revision:
                    return screen(showing), 409
                book.save([(showing, answer)], "page")
            return screen(open_after(showing.position)), 200

    def overtaken(code: str, ruling: Answer) -> _Json:
        """The ruling is on answers that have changed. It is kept, and counts only if they change back."""
        turns = book.turns()
        turn = next((each for each in turns if each.code == code), None)
        if turn is None:
            flask.abort(404, "This review has no such joke.")
        if not turn.answer:
            book.save([(turn, ruling)], "page")
        position = positions_of(turns)[turn.text]
        current = book.at(position)
        return screen(current if current and current.position == position else open_after(position))

    return app


def _refuse_other_origins() -> None:
    request = flask.request
    own = request.host_url.removesuffix("/")
    # A link from elsewhere may open the page, which holds no data.
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
    if foreign or request.headers.get("Origin", own) != own:
        flask.abort(403, "Requests from other origins are refused.")


def _with_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_HEADERS)
    return response


def _joke(showing: Showing, book: Ledger) -> _Json:
    return {
        "position": showing.position,
        "code": showing.code,
        "text": showing.text,
        "answer": showing.answer and fields_of(showing.answer),
        "revision": showing.revision,
        "others": [{"source": source, **answer} for source, answer in showing.others.items()],
        # Only a dispute is ever asked again, and a blind repeat must look like any other joke.
        **({} if book.blind else {"askedAgain": showing.key[1] > 1 and not showing.answer}),
    }


def _about(book: Ledger) -> _Json:
    return {
        "annotator": book.configuration.model,
        "blind": book.blind,
        "taxonomy": book.taxonomy.title,
        "reconstruction": book.taxonomy.origin == "reconstruction",
        "mechanisms": [mechanism.id for mechanism in book.taxonomy.mechanisms],
        "bonuses": [bonus.id for bonus in book.taxonomy.bonuses],
        "worded": {language.code: _worded(book.taxonomy, language.code) for language in LANGUAGES},
    }


def _worded(taxonomy: Taxonomy, reader: str) -> _Json:
    """What a reader of one language is shown, which is in another if the taxonomy has no words in theirs."""
    taxonomy = taxonomy.in_language(reader)
    return {
        "language": taxonomy.language,
        "guidance": {name: taxonomy.guidance[name].strip() for name in ("mechanisms", "bonuses")},
        "categories": {
            category.id: {name: getattr(category, name) for name in ("name", "definition", "example")}
            | {"gloss": gloss_of(category, taxonomy, reader)}
            for category in taxonomy.categories
        },
    }
