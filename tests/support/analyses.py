"""Kept results without the wait for a process of their own."""

from taskorder.runtime.progress import silent
from taskorder.workspace import jobs, records
from taskorder.workspace.analysis import kept


def run_here(workspace, analysis):
    outcome = kept.run(workspace, silent, kept.orders_of(analysis))
    with workspace.writing() as transaction:
        jobs.put(transaction, analysis.key, outcome)


def delete_record(workspace, form_id, record_id):
    [row] = records.with_ids(workspace, form_id, [record_id]).rows
    records.set_deleted(workspace, form_id, row, True, None)
