"""Bounds on what a JSON body may cost. Its bytes say little: `[[],[],…]` takes hundreds of times its size to refuse."""

import json
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any

import anyio
from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError

MAX_VALUES = 200_000
_MOST_FAULTS_LISTED = 1_000
_SMALL_BYTES = 20_000
_ARRIVAL_SECONDS = 120
_large_bodies = anyio.Semaphore(4)
_uploads = anyio.Semaphore(4)


class BoundedRoute(APIRoute):
    """A route that measures a large body before FastAPI parses it, and holds only a few such bodies at once."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def bounded(request: Request) -> Response:
            if self.body_field is None or int(request.headers.get("content-length", 0)) <= _SMALL_BYTES:
                return await handle(request)
            async with _large_bodies:
                self._check(await _body_of(request))
                return await handle(request)

        return bounded

    @cached_property
    def _shape(self) -> TypeAdapter[Any]:
        annotation: Any = self.body_field and self.body_field.field_info.annotation
        return TypeAdapter(annotation)

    def _check(self, body: bytes) -> None:
        text = body.decode(json.detect_encoding(body), errors="replace")  # as json.loads will read it
        if _count_values(text) > MAX_VALUES:
            raise HTTPException(413, f"That body has more than {MAX_VALUES:,} values. Send it in smaller parts.")
        if (faults := self._count_faults(text)) > _MOST_FAULTS_LISTED:
            raise HTTPException(422, f"That body has {faults:,} faults. See /api/v1/openapi.json for its shape.")

    def _count_faults(self, text: str) -> int:
        """Count a body's faults without listing them, as FastAPI would at a kilobyte each."""
        try:
            self._shape.validate_python(json.loads(text))
        except ValidationError as error:
            return error.error_count()
        except (ValueError, RecursionError):  # FastAPI says what is wrong with it
            return 1
        return 0


@asynccontextmanager
async def uploaded(request: Request) -> AsyncIterator[bytes]:
    """Give a body that is a file, and hold one of the few places for those meanwhile."""
    async with _uploads:
        yield await _body_of(request)


async def _body_of(request: Request) -> bytes:
    with anyio.move_on_after(_ARRIVAL_SECONDS):  # or a stalled sender would keep its place for good
        return await request.body()
    raise HTTPException(408, f"The body did not arrive within {_ARRIVAL_SECONDS} seconds. Send it again.")


def _count_values(text: str) -> int:
    """Count the values in JSON without parsing it, as far as is needed to tell that they are too many.

    >>> _count_values('{"a": [1, "2, [3]"], "b": null}')
    5
    """
    most_quotes = 4 * MAX_VALUES + 4  # a value and its name have four
    pieces = text.replace("\\\\", "").replace('\\"', "").split('"', most_quotes)
    if len(pieces) > most_quotes:
        return MAX_VALUES + 1
    outside_texts = "".join(pieces[::2])
    return 1 + sum(map(outside_texts.count, ",[{"))
