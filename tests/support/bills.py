"""Made-up bills, whose answers are typed from their text."""

import random

import taskorder
from tests.support.samples import write_csv

TYPED = {"supplier", "address", "total"}
KINDS = {"text": ["text", "supplier", "address"], "numbers": ["total"], "id": "none"}
SUPPLIERS = {
    "Alder Tools": ("12 Mill Lane, Otley", "Repairs"),
    "Birch Paper": ("3 Quay Street, Hull", "Office"),
    "Cedar Foods": ("12 Mill Lane, Otley", "Meals"),
    "Damson Cabs": ("12 Mill Lane, Otley", "Travel"),
}


def bills(count=60, seed=0, with_account=False, names_supplier=True):
    """The supplier gives away the account and the address, which is not in the text and which most share."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        supplier = rng.choice(list(SUPPLIERS))
        address, account = SUPPLIERS[supplier]
        net = rng.randrange(1000, 90000)
        total = f"{net * 1.2 / 100:.2f}"
        heading = supplier if names_supplier else "Bill"
        text = f"{heading}\nGoods {net / 100:.2f}\nTotal {total}\nPlease pay within thirty days"
        row = {"text": text, "address": address, "supplier": supplier, "total": total}
        rows.append(row | {"account": account} if with_account else row)
    return rows


def read_bills(folder, rows):
    return taskorder.read_records(write_csv(folder / "bills.csv", rows), **KINDS)
