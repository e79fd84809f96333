"""Versions of a form's model, and their files."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from enum import StrEnum

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import model_files, models
from taskorder.team.model_version import ModelVersion


class FileRole(StrEnum):
    MODEL = "model"
    TRIAL = "trial"
    """Its twin that left out some records, with their ids. The analysts' pages replay it."""


def add(transaction: Transaction, form_id: int, version: ModelVersion, files: Mapping[FileRole, bytes]) -> int:
    last = transaction.scalar(sa.select(sa.func.max(models.c.number)).filter_by(form_id=form_id)) or 0
    insert = models.insert().values(asdict(version) | {"form_id": form_id, "number": last + 1}).returning(models.c.id)
    model_id = int(transaction.execute(insert).scalar_one())
    for role, content in files.items():
        transaction.execute(model_files.insert().values(model_id=model_id, role=role, content=content))
    return model_id


def versions(transaction: Transaction, form_id: int) -> dict[int, ModelVersion]:
    """By id, oldest first."""
    query = sa.select(models.c.id, *(models.c[name] for name in ModelVersion.__annotations__)).filter_by(
        form_id=form_id
    )
    return {row.id: ModelVersion(*row[1:]) for row in transaction.execute(query.order_by(models.c.id))}


def version(transaction: Transaction, model_id: int) -> ModelVersion | None:
    query = sa.select(*(models.c[name] for name in ModelVersion.__annotations__)).filter_by(id=model_id)
    row = transaction.execute(query).first()
    return ModelVersion(*row) if row else None


def content(transaction: Transaction, model_id: int, role: FileRole) -> bytes | None:
    found: bytes | None = transaction.scalar(sa.select(model_files.c.content).filter_by(model_id=model_id, role=role))
    return found


def delete(transaction: Transaction, model_ids: Collection[int]) -> None:
    transaction.execute(models.delete().where(models.c.id.in_(model_ids)))
