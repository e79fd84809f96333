"""For a load balancer or a monitor. It needs no account, and tells nothing of the records."""

from starlette.requests import Request

from taskorder.api.replies import Reply
from taskorder.errors import StorageError
from taskorder.workspace import people


def check(request: Request) -> Reply:
    try:
        people.identify(request.scope["workspace"], None)
    except StorageError:
        return Reply({"status": "The database cannot be reached."}, 503)
    return Reply({"status": "ok"})
