"""Trained models, as the bytes of a model file."""

import sqlalchemy as sa

from taskorder.store.database import Transaction
from taskorder.store.schema import models


def add(transaction: Transaction, form_id: int, content: bytes) -> int:
    insert = models.insert().values(form_id=form_id, content=content).returning(models.c.id)
    return int(transaction.execute(insert).scalar_one())


def current_id(transaction: Transaction, form_id: int) -> int | None:
    model_id: int | None = transaction.scalar(sa.select(sa.func.max(models.c.id)).where(models.c.form_id == form_id))
    return model_id


def content(transaction: Transaction, model_id: int) -> bytes:
    return bytes(transaction.execute(sa.select(models.c.content).filter_by(id=model_id)).scalar_one())
