"""Make up the demo's invoices and their table: python -m data.build_invoices"""

import csv
import io
import random
import zipfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from data import invoice_layouts
from data.invoice_layouts import Invoice

COUNT = 140
_HEADER = ("invoice", "supplier", "address", "number", "date", "due", "total", "account")
_GOODS = {
    "Office supplies": ("Stationery", ("Copy paper, A4", "Ring binders", "Toner cartridge", "Envelopes, C5"), 30),
    "Software": ("Systems", ("Licence, one seat", "Cloud storage", "Support plan", "Backup service"), 180),
    "Cleaning": ("Cleaning", ("Office cleaning, hours", "Window cleaning", "Carpet care", "Waste removal"), 45),
    "Freight": ("Logistics", ("Pallet delivery", "Express parcel", "Customs handling", "Storage, one week"), 90),
    "Catering": ("Kitchen", ("Working lunch", "Coffee beans, 1 kg", "Fruit basket", "Buffet, per head"), 25),
    "Repairs": ("Engineering", ("Call-out charge", "Pump seal kit", "Labour, hours", "Boiler service"), 120),
}
_NAMES = ("Alder", "Bracken", "Cinder", "Dapple", "Ember", "Fennel", "Gorse", "Heron", "Inkle", "Juniper")
_NAME_ENDINGS = ("wick", "moor", "holt", "mere", "stow", "leigh")
_COLOURS = ((31, 78, 121), (32, 110, 92), (140, 52, 60), (84, 64, 130), (176, 96, 24), (52, 62, 72))
_LAYOUTS = (invoice_layouts.banded, invoice_layouts.in_columns, invoice_layouts.as_a_letter, invoice_layouts.in_german)
_NUMBERINGS = ("INV-{:05}", "{:06}", "26-{:04}", "R{:05}")


class Supplier:
    def __init__(self, name: str, position: int, dice: random.Random) -> None:
        self.account = list(_GOODS)[position % len(_GOODS)]
        self.print = dice.choice(_LAYOUTS)
        street, town = (dice.choice(_NAMES) + dice.choice(_NAME_ENDINGS) for _ in range(2))
        if self.print is invoice_layouts.in_german:
            self.name = f"{name} {_GOODS[self.account][0]} GmbH"
            self.address = f"{street}er Weg {dice.randint(1, 90)}", f"{dice.randint(1000, 9999)} {town}"
        else:
            self.name = f"{name} {_GOODS[self.account][0]} {dice.choice(('Ltd', 'Ltd', '& Co', 'Limited'))}"
            way = dice.choice(("Road", "Lane", "Street"))
            self.address = f"{dice.randint(1, 190)} {street} {way}", f"{town} ZZ{dice.randint(1, 20)} {position % 9}QA"
        self._colour = dice.choice(_COLOURS)
        self._numbering = dice.choice(_NUMBERINGS)
        self._last_number = dice.randint(1000, 8000)
        self._days_to_pay = dice.choice((14, 21, 30))

    def invoice(self, issued: date, dice: random.Random) -> Invoice:
        _, goods, usual_price = _GOODS[self.account]
        self._last_number += dice.randint(3, 60)
        return Invoice(
            supplier=self.name,
            address=self.address,
            colour=self._colour,
            number=self._numbering.format(self._last_number),
            order=f"PO-{dice.randint(40_000, 49_999)}",
            issued=issued,
            due=issued + timedelta(self._days_to_pay),
            items=[
                (what, dice.randint(1, 12), round(usual_price * dice.uniform(0.3, 1.5), 2))
                for what in dice.sample(goods, dice.randint(1, len(goods)))
            ],
        )


def made_up(count: int, seed: int = 0) -> Iterator[tuple[dict[str, str], bytes]]:
    """Yield each invoice's row and its PDF, the oldest first. A few suppliers send most, and many send one."""
    dice = random.Random(seed)
    names = [name + ending for name in _NAMES for ending in _NAME_ENDINGS]
    suppliers = [Supplier(name, position, dice) for position, name in enumerate(dice.sample(names, len(names)))]
    for position in range(count):
        [supplier] = dice.choices(suppliers, [1 / rank for rank in range(1, len(suppliers) + 1)])
        invoice = supplier.invoice(date(2026, 1, 5) + timedelta(position * 300 // count), dice)
        cells = (
            f"invoices/scan-{position + 1:04}.pdf",
            invoice.supplier,
            ", ".join(invoice.address),
            invoice.number,
            invoice.issued.isoformat(),
            invoice.due.isoformat(),
            f"{invoice.total:.2f}",
            supplier.account,
        )
        yield dict(zip(_HEADER, cells, strict=True)), supplier.print(invoice)


def zipped(count: int) -> bytes:
    packed, table = io.BytesIO(), io.StringIO()
    writer = csv.DictWriter(table, _HEADER)
    writer.writeheader()
    with zipfile.ZipFile(packed, "w") as archive:
        for row, content in made_up(count):
            writer.writerow(row)
            archive.writestr(zipfile.ZipInfo(row["invoice"]), content, zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("invoices.csv"), table.getvalue(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


if __name__ == "__main__":
    Path(__file__).with_name("invoices.zip").write_bytes(zipped(COUNT))
