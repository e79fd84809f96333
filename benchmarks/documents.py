"""Reading documents, beside the libraries alone, and the memory that a thousand of them take.

python -m benchmarks.documents

The documents are the demo's made-up invoices. A scan is a picture of one, at 150 dots an inch.
"""

import io
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import psutil
import pypdfium2
from PIL import Image
from rapidocr import RapidOCR

from data.build_invoices import made_up
from taskorder.documents.formats import Source
from taskorder.runtime.progress import silent
from taskorder.workspace import Workspace
from taskorder.workspace.documents import keeping, reading

MANY = 1_000
SCANS = 8


def two_pages(first: bytes, second: bytes) -> bytes:
    document = pypdfium2.PdfDocument(first)
    document.import_pages(pypdfium2.PdfDocument(second))
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def scan_of(content: bytes) -> bytes:
    pypdfium2.PdfDocument(content)[0].render(scale=150 / 72).to_pil().convert("RGB").save(saved := io.BytesIO(), "JPEG")
    return saved.getvalue()


def seconds(work: Callable[[bytes], object], content: bytes) -> float:
    began = time.perf_counter()
    work(content)
    return time.perf_counter() - began


def compare(
    title: str, ours: Callable[[bytes], object], alone: Callable[[bytes], object], files: Sequence[bytes]
) -> None:
    """The two take turns. The first file also pays for starting the process and loading the library."""
    (first, _), *rest = [(seconds(ours, content), seconds(alone, content)) for content in files]
    own, other = map(statistics.median, zip(*rest, strict=True))
    print(f"{title}: {own:.3f} s (the first {first:.2f} s); the library alone {other:.3f} s")


def megabytes_in_use() -> float:
    process = psutil.Process()
    return float(sum(own.memory_info().rss for own in [process, *process.children()]) / 1e6)


def main() -> None:
    invoices = [content for _, content in made_up(MANY)]
    with tempfile.TemporaryDirectory() as folder, closing(Workspace(Path(folder))) as workspace:
        keeping.states(workspace, [])  # which makes the database

        def stored_and_read(content: bytes) -> str:
            return reading.add_and_read(workspace, Source.of(content, "a.pdf"))

        def text_alone(content: bytes) -> list[str]:
            return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(content)]

        compare(
            "A two-page PDF, stored and read",
            stored_and_read,
            text_alone,
            list(map(two_pages, invoices[:30], invoices[30:60])),
        )
        for count, content in enumerate(invoices, 1):
            keeping.add(workspace, Source.of(content, "a.pdf"))
            if count % (MANY // 10) == 0:
                reading.read_all(workspace, silent)
            if count in (MANY // 10, MANY // 2, MANY):
                print(f"Memory after {count:,} documents, with the reading process: {megabytes_in_use():.0f} MB")
        engine = RapidOCR(params={"Global.log_level": "critical"})
        compare(
            "A scan",
            lambda content: workspace.reader.read(Source.of(content, "a.jpg")),
            lambda content: engine(Image.open(io.BytesIO(content))),
            list(map(scan_of, invoices[:SCANS])),
        )


if __name__ == "__main__":
    main()
