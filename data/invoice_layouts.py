"""Four ways to print a made-up invoice, as a PDF with text of its own."""

import ctypes
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import pypdfium2
from pypdfium2 import raw

Colour = tuple[int, int, int]

_WIDTH, _HEIGHT = 595, 842
_LEFT, _RIGHT = 56, 539
_BLACK, _GREY, _PALE, _WHITE = (30, 30, 30), (110, 110, 110), (238, 240, 243), (255, 255, 255)
_CUSTOMER = ("Example Works Ltd", "Accounts Payable", "1 Sample Street", "Specimen SP1 1EX")
_FOOTER = "This invoice is made up, for the demo of taskorder. So are the firms on it."


@dataclass(frozen=True, kw_only=True)
class Invoice:
    supplier: str
    address: tuple[str, str]
    colour: Colour
    number: str
    order: str
    issued: date
    due: date
    items: list[tuple[str, int, float]]
    """What, how many, and the price of one."""

    @property
    def net(self) -> float:
        return round(sum(count * price for _, count, price in self.items), 2)

    @property
    def tax(self) -> float:
        return round(self.net / 5, 2)

    @property
    def total(self) -> float:
        return self.net + self.tax


class Sheet:
    """One page, with its origin at the top left."""

    def __init__(self, font: str, bold_font: str) -> None:
        self._fonts = font.encode(), bold_font.encode()
        self._document = pypdfium2.PdfDocument.new()
        self._page = self._document.new_page(_WIDTH, _HEIGHT)

    def write(
        self, x: float, y: float, text: str, size: int = 10, *, bold: bool = False, colour: Colour = _BLACK
    ) -> None:
        """With a negative `x`, the text ends there."""
        shape = raw.FPDFPageObj_NewTextObj(self._document, self._fonts[bold], size)
        letters = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
        raw.FPDFText_SetText(shape, ctypes.cast(letters, ctypes.POINTER(raw.FPDF_WCHAR)))
        raw.FPDFPageObj_SetFillColor(shape, *colour, 255)
        raw.FPDFPage_InsertObject(self._page, shape)
        _, _, width, _ = pypdfium2.PdfObject(shape, page=self._page).get_bounds()
        raw.FPDFPageObj_Transform(shape, 1, 0, 0, 1, x if x > 0 else -x - width, _HEIGHT - y)

    def lines(self, x: float, y: float, texts: tuple[str, ...], colour: Colour = _BLACK) -> None:
        for position, text in enumerate(texts):
            self.write(x, y + 14 * position, text, colour=colour)

    def shade(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        shape = raw.FPDFPageObj_CreateNewRect(x, _HEIGHT - y - height, width, height)
        raw.FPDFPageObj_SetFillColor(shape, *colour, 255)
        raw.FPDFPath_SetDrawMode(shape, raw.FPDF_FILLMODE_WINDING, False)
        raw.FPDFPage_InsertObject(self._page, shape)

    def finish(self) -> bytes:
        self.write(_LEFT, 800, _FOOTER, 8, colour=_GREY)
        self._page.gen_content()
        saved = io.BytesIO()
        self._document.save(saved)
        # The same invoice must give the same bytes, so its time and its random id are overwritten.
        stamped = re.sub(rb"(?<=\(D:)\d{14}", b"20260101000000", saved.getvalue())
        return re.sub(rb"(?<=<)[0-9A-F]{32}(?=>)", b"0" * 32, stamped)


def banded(invoice: Invoice) -> bytes:
    sheet = Sheet("Helvetica", "Helvetica-Bold")
    sheet.shade(0, 0, _WIDTH, 110, invoice.colour)
    sheet.write(_LEFT, 52, invoice.supplier, 20, bold=True, colour=_WHITE)
    sheet.lines(_LEFT, 74, invoice.address, _WHITE)
    sheet.write(-_RIGHT, 150, "INVOICE", 20, bold=True, colour=invoice.colour)
    sheet.lines(_LEFT, 176, ("Bill to", *_CUSTOMER))
    sheet.lines(360, 176, ("Invoice no.", "Invoice date", "Your order", "Payment due"), _GREY)
    sheet.lines(-_RIGHT, 176, (invoice.number, f"{invoice.issued:%d/%m/%Y}", invoice.order, f"{invoice.due:%d/%m/%Y}"))
    _table(sheet, invoice, 280, ("Subtotal", "VAT 20%", "Total due"), lambda amount: f"€{amount:,.2f}")
    return sheet.finish()


def in_columns(invoice: Invoice) -> bytes:
    """Each label stands above its value."""
    sheet = Sheet("Helvetica", "Helvetica-Bold")
    sheet.write(_LEFT, 76, "Tax invoice", 24, colour=invoice.colour)
    sheet.write(-_RIGHT, 60, invoice.supplier, 12, bold=True)
    sheet.lines(-_RIGHT, 76, invoice.address, _GREY)
    sheet.shade(_LEFT, 112, _RIGHT - _LEFT, 2, invoice.colour)
    dates = (f"{day.day} {day:%b %Y}" for day in (invoice.issued, invoice.due))
    values = zip(("Order ref", "Reference", "Issued", "Pay by"), (invoice.order, invoice.number, *dates), strict=True)
    for position, (label, value) in enumerate(values):
        sheet.write(_LEFT + 125 * position, 140, label, 9, colour=_GREY)
        sheet.write(_LEFT + 125 * position, 156, value, 11, bold=True)
    sheet.lines(_LEFT, 196, _CUSTOMER)
    _table(sheet, invoice, 280, ("Net", "Tax", "Amount payable"), lambda amount: f"{amount:,.2f}")
    return sheet.finish()


def as_a_letter(invoice: Invoice) -> bytes:
    sheet = Sheet("Times-Roman", "Times-Bold")
    sheet.write(_LEFT, 70, invoice.supplier, 18, bold=True, colour=invoice.colour)
    sheet.write(_LEFT, 88, ", ".join(invoice.address), colour=_GREY)
    sheet.lines(_LEFT, 140, _CUSTOMER)
    sheet.write(-_RIGHT, 140, f"{invoice.issued:%B} {invoice.issued.day}, {invoice.issued.year}")
    sheet.write(_LEFT, 226, f"Our invoice {invoice.number} for your order {invoice.order}", 12, bold=True)
    sheet.write(_LEFT, 250, "Thank you for your custom. We charge for the following:", 11)
    end = _table(sheet, invoice, 280, ("Before tax", "VAT", "In all"), lambda amount: f"EUR {amount:,.2f}")
    ending = {1: "st", 2: "nd", 3: "rd"}.get(
        invoice.due.day % 20 if invoice.due.day < 30 else invoice.due.day % 10, "th"
    )
    sheet.write(_LEFT, end + 40, f"Kindly pay by the {invoice.due.day}{ending} day of {invoice.due:%B, %Y}.", 11)
    return sheet.finish()


def in_german(invoice: Invoice) -> bytes:
    sheet = Sheet("Helvetica", "Helvetica-Bold")
    sheet.shade(0, 0, 18, _HEIGHT, invoice.colour)
    sheet.write(-_RIGHT, 66, invoice.supplier, 16, bold=True, colour=invoice.colour)
    sheet.lines(-_RIGHT, 84, invoice.address, _GREY)
    sheet.lines(_LEFT, 150, _CUSTOMER)
    sheet.lines(370, 150, ("Bestellung:", "Datum:"), _GREY)
    sheet.lines(-_RIGHT, 150, (invoice.order, f"{invoice.issued:%d.%m.%Y}"))
    sheet.write(_LEFT, 246, f"Rechnung Nr. {invoice.number}", 14, bold=True)
    swap = str.maketrans(",.", ".,")
    totals = ("Netto", "MwSt. 20 %", "Gesamtbetrag")
    heads = ("Artikel", "Menge", "Preis", "Betrag")
    end = _table(sheet, invoice, 280, totals, lambda amount: f"{amount:,.2f} €".translate(swap), heads)
    sheet.write(_LEFT, end + 40, f"Zahlbar ohne Abzug bis {invoice.due:%d.%m.%Y}.")
    return sheet.finish()


def _table(
    sheet: Sheet,
    invoice: Invoice,
    y: float,
    totals: tuple[str, str, str],
    money: Callable[[float], str],
    heads: tuple[str, ...] = ("Description", "Qty", "Unit price", "Amount"),
) -> float:
    """Print the items and their sums, and return how far down that came."""
    columns = (_LEFT + 8, -340, -435, 8 - _RIGHT)
    sheet.shade(_LEFT, y, _RIGHT - _LEFT, 22, _PALE)
    rows = [(what, str(count), money(price), money(count * price)) for what, count, price in invoice.items]
    for position, row in enumerate([heads, *rows]):
        for x, cell in zip(columns, row, strict=True):
            sheet.write(x, y + 15, cell, bold=position == 0)
        y += 24
    sheet.shade(330, y + 2, _RIGHT - 330, 0.6, _GREY)
    for label, amount in zip(totals, (invoice.net, invoice.tax, invoice.total), strict=True):
        y += 20
        sheet.write(338, y, label, bold=label == totals[-1])
        sheet.write(columns[-1], y, money(amount), bold=label == totals[-1])
    return y
