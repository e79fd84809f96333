"""Requests generated from the OpenAPI document get the replies that it describes."""

import shutil
from contextlib import closing

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)
from starlette.applications import Starlette

from taskorder import api
from taskorder.api import public
from taskorder.api.site import Site
from taskorder.forms import edits
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import reference_to
from taskorder.workspace import Workspace, forms, people
from tests.support import papers

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
OPERATIONS = [(path, method) for path, methods in public.app.openapi()["paths"].items() for method in methods]
FIELDS = ["report", "system", "part", "symptoms", "crew"]


@pytest.fixture(scope="module")
def served(trained_home, tmp_path_factory):
    """The document as the app serves it, in this process, and the header that signs a request in."""
    with closing(Workspace(shutil.copytree(trained_home, tmp_path_factory.mktemp("openapi") / "home"))) as workspace:
        forms.edit_settings(workspace, forms.named(workspace, "repairs").id, retrain_after=0)
        forms.edit(workspace, 1, lambda form: edits.add_field(form, "ticket", Kind.ID))
        papers.upload(workspace, papers.bill())
        people.add(workspace, "admin", people.Role.ADMIN, "a password")
        headers = {"Authorization": f"Bearer {people.issue_token(workspace, 'admin', 'tests')}"}
        app = Starlette(routes=api.routes(), middleware=api.middleware(Site.of(workspace, "testserver")))
        yield schemathesis.openapi.from_asgi("/api/v1/openapi.json", app, headers=headers), headers


def aim_at_a_real_form(case):
    """Made-up names would all be refused before their values were looked at."""
    if "form" in case.path_parameters:
        case.path_parameters["form"] = "repairs"
    if "digest" in case.path_parameters:
        case.path_parameters["digest"] = reference_to(papers.bill(), "a.txt").partition("/")[0]
    if case.path.endswith("/documents"):
        case.query = {"name": "a.txt"}
    if isinstance(case.body, dict) and isinstance(values := case.body.get("values"), dict):
        case.body["values"] = dict(zip(FIELDS, values.values(), strict=False))


@pytest.mark.parametrize(("path", "method"), OPERATIONS)
def test_replies_are_as_documented(served, path, method):
    document, headers = served
    operation = document[path][method]
    modes = list(schemathesis.GenerationMode) if "{form}" in path else [schemathesis.GenerationMode.POSITIVE]
    statuses = set()

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]), st.booleans())
    def check(case, as_generated):
        if not as_generated:
            aim_at_a_real_form(case)
        statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

    check()
    assert statuses & {200, 201}
