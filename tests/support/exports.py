"""Exports that are small enough to be looked at whole."""

from taskorder.tables import writing
from taskorder.workspace import exporting, records


def content_of(table, ending=".csv"):
    return b"".join(writing.WRITERS[ending]([table]))


def table_of(workspace, form_id, selection=records.EVERY, **options):
    [whole] = exporting.Table(workspace, form_id, selection, **options)
    return whole


def file_of(workspace, form_id, table, ending=".csv", **wishes):
    return b"".join(exporting.written(workspace, form_id, [table], ending, exporting.Wishes(**wishes)))
