"""For a load balancer or a monitor. It needs no account, and tells nothing of the records."""

from starlette.requests import Request

from taskorder.api.replies import Reply
from taskorder.errors import StorageError
from taskorder.workspace import open_workspace, people


def check(request: Request) -> Reply:
    try:
        people.identify(open_workspace(), None)
    except StorageError:
        return Reply({"status": "The database cannot be reached."}, 503)
    return Reply({"status": "ok"})
