"""Rows as the bytes of each format, written without the product's own writers."""

import csv
import io
import json
import zipfile
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import read_content

REPAIRS = [
    ["day", "report", "system", "tags", "hours"],
    ["2026-01-13", "pump leaks, and badly so", "Café", "a|b", 1.5],
    ["2026-01-14", "valve is stuck wide open", "NA", "", 12],
    ["2026-02-01", 'motor hums "like a bee"', "007", "b", 30],
]
ANSWERS = [
    {"day": "2026-01-13", "report": "pump leaks, and badly so", "system": ["Café"], "tags": ["a", "b"], "hours": "1.5"},
    {"day": "2026-01-14", "report": "valve is stuck wide open", "system": ["NA"], "tags": [], "hours": "12"},
    {"day": "2026-02-01", "report": 'motor hums "like a bee"', "system": ["007"], "tags": ["b"], "hours": "30"},
]


def reading(content, name="table.csv", **options):
    """Read bytes, text, or rows as CSV."""
    content = as_csv(content) if isinstance(content, list) else content
    return read_content(content.encode() if isinstance(content, str) else content, name, ReadOptions(**options))


def answers(content, name="table.csv", **options):
    return list(reading(content, name, **options).records.answers())


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def as_objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_json_lines(rows):
    return "".join(json.dumps(each) + "\n" for each in as_objects(rows)).encode()


def as_parquet(rows):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(as_objects(rows)), content)
    return content.getvalue()


def as_xlsx(sheets, then=lambda book: None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        then(book)
    return content.getvalue()


def as_ods(rows):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    document = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Log">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return as_zip({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": document})


def as_zip(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return content.getvalue()
