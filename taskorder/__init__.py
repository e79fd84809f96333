"""Learn from past records, then fill new ones in the best order with suggestions.

The names below are the whole public interface. They load on first use, so that the command starts quickly.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from taskorder.assistant import Assistant as Assistant
    from taskorder.assistant import load as load
    from taskorder.assistant import train as train
    from taskorder.entry import Entry as Entry
    from taskorder.errors import TaskorderError as TaskorderError
    from taskorder.multilabel.classifier import MultilabelClassifier as MultilabelClassifier
    from taskorder.ordering.lop import solve_lop as solve_lop
    from taskorder.suggesting.f_optimal import f_optimal as f_optimal
    from taskorder.tables.reading import read_records as read_records

# onnxruntime reports to its makers unless this is set when it loads. Every process of ours passes here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_MODULES = {
    "Assistant": "assistant",
    "Entry": "entry",
    "MultilabelClassifier": "multilabel.classifier",
    "TaskorderError": "errors",
    "f_optimal": "suggesting.f_optimal",
    "load": "assistant",
    "read_records": "tables.reading",
    "solve_lop": "ordering.lop",
    "train": "assistant",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'taskorder' has no attribute {name!r}")
    return getattr(import_module(f"taskorder.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
