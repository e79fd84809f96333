"""Made-up documents, sound and broken, and a form that holds them."""

import io
import zipfile

import pypdfium2
from PIL import Image

from data.invoice_layouts import Sheet
from taskorder.documents.bundles import Uploads
from taskorder.documents.formats import Source
from taskorder.forms import edits
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.runtime.progress import silent
from taskorder.workspace import importing
from taskorder.workspace.documents import adding, reading
from taskorder.workspace.updates import exchange

FIELDS = {"file": Kind.DOCUMENT, "supplier": Kind.TEXT, "date": Kind.DATE, "total": Kind.NUMBER}
LOCKED = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj\n"
    b"3 0 obj<</Filter/Standard/V 1/R 2/P -4/O<" + b"11" * 32 + b">/U<" + b"22" * 32 + b">>>endobj\n"
    b"trailer<</Root 1 0 R/Encrypt 3 0 R/ID[<00><00>]>>\n%%EOF"
)
DAMAGED = b"%PDF-1.7\n" + bytes(range(256))


def pdf(*lines):
    """A line is its text, or pairs of a distance from the left and a text."""
    sheet = Sheet("Helvetica", "Helvetica-Bold")
    for row, line in enumerate(lines):
        for left, text in [(56, line)] if isinstance(line, str) else line:
            sheet.write(left, 80 + 24 * row, text, 14)
    return sheet.finish()


def blank_pdf(pages=1):
    document = pypdfium2.PdfDocument.new()
    for _ in range(pages):
        document.new_page(200, 200)
    return saved(document)


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def picture_of(content, file_format="PNG", turn=0, **options):
    """The top of a PDF's first page, as a scanner or a camera gives it."""
    page = pypdfium2.PdfDocument(content)[0].render(scale=1.5).to_pil().crop((40, 60, 540, 260))
    return encoded(page.rotate(turn, expand=True), file_format, **options)


def white_picture(width, height, file_format="PNG"):
    return encoded(Image.new("1", (width, height), 1), file_format)


def encoded(picture, file_format, **options):
    content = io.BytesIO()
    picture.save(content, file_format, **options)
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, own in files.items():
            archive.writestr(name, own)
    return content.getvalue()


def bill(supplier="Alder Tools", number=4711, total="120.00", day="3 March 2026"):
    """The bytes of a text file, which is the quickest document to read."""
    lines = [supplier, "12 Mill Lane, Otley", f"Invoice {number} of {day}", f"Total due {total}", "Thank you very much"]
    return "\n".join(lines).encode()


def make_form(workspace, name="bills", fields=FIELDS):
    form = Form(name, ())
    for field, kind in fields.items():
        form = edits.add_field(form, field, kind)
    return importing.create_empty(workspace, form)


def queue_up(workspace, form_id, files):
    report = adding.to_queue(workspace, form_id, [Uploads(files)], "batch")
    reading.read_all(workspace, silent)
    return report


def upload(workspace, content, name="bill.txt"):
    return reading.add_and_read(workspace, Source.of(content, name))


def post(workspace, form_id, content, name="bill.txt", **values):
    return exchange.post(workspace, form_id, {"file": upload(workspace, content, name), **values}, None)
