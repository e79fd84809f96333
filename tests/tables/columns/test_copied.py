import pytest

import taskorder
from taskorder.forms.kinds import Kind
from tests.support.samples import write_csv

SUPPLIERS = ["Alder"] * 6 + ["Birch"] * 4 + ["Cedar", "Damson"]


@pytest.fixture
def table(tmp_path):
    rows = []
    for number, supplier in enumerate(SUPPLIERS):
        currency = ["EUR", "USD"][number % 2]
        (tmp_path / f"{number}.txt").write_text(f"{supplier.upper()}\nTotal 12 {currency}")
        rows.append(
            {"file": f"{number}.txt", "supplier": supplier, "currency": currency, "account": f"Cost {supplier[0]}"}
        )
    return write_csv(tmp_path / "bills.csv", rows)


@pytest.mark.parametrize(
    ("column", "kind"), [("supplier", Kind.TEXT), ("currency", Kind.SINGLE), ("account", Kind.SINGLE)]
)
def test_a_column_is_typed_only_if_its_values_are_copied_and_keep_being_new(table, column, kind):
    assert taskorder.read_records(table, documents=["file"]).form.field(column).kind is kind


def test_a_copied_column_stays_a_list_if_it_is_named_as_one(table):
    assert taskorder.read_records(table, documents=["file"], choices=["supplier"]).form.field("supplier").is_choice


def test_the_documents_keep_their_text_beside_a_copied_column(table):
    assert taskorder.read_records(table, documents=["file"]).columns[0][0].text.startswith("ALDER")


def test_names_that_each_message_has_are_typed_too(read):
    names = [f"Customer {'abcdefghijklmnopqrstuvwxyz'[n if n < 8 else 8 + n % 5]}" for n in range(40)]
    rows = [
        {"message": f"Please send order {n} to us soon. Regards, {name}", "name": name} for n, name in enumerate(names)
    ]
    assert read(rows).form.field("name").kind is Kind.TEXT
