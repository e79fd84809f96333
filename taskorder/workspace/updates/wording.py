"""What the page and the command line say about an import."""

from taskorder.errors import counted
from taskorder.store.forms import Source
from taskorder.workspace.updates.undoing import Undone


def besides_adding(changed: int, left: int, clashes: int) -> list[str]:
    """Sentences, of which a plain import has none."""
    sentences = []
    if changed or left:
        sentences.append(f"Changed {changed:,}, and left {left:,}.")
    if clashes:
        sentences.append(f"Clashes with answers that were given here: {clashes:,}. Settle them under Forms → Files.")
    return sentences


def of_source(source: Source) -> str:
    parts = [counted(source.records, "record") + (" for the queue" if source.is_queued else "")]
    if source.changed:
        parts.append(f"{source.changed:,} changed")
    parts.append(f"{source.imported_at:%d %b %Y}")
    state = "" if source.is_finished else ". Its updates are not all in: if it has stopped, import it again"
    return f"{source.file_name}: {', '.join(parts)}{state}"


def of_undoing(source: Source, undone: Undone) -> str:
    removal = "Removed from the queue" if source.is_queued else "Moved to Deleted"
    sentences = [f"The import of {source.file_name} is undone.", f"{removal}: {undone.removed:,}."]
    if undone.restored:
        sentences.append(f"Changed back: {undone.restored:,}.")
    if undone.kept:
        sentences.append(f"Kept, as a person has worked on them or another file has them too: {undone.kept:,}.")
    return " ".join(sentences)
