"""Made-up invoices as documents, and forms that are filled from them."""

import random
from datetime import date, timedelta

import taskorder
from taskorder.assistant_state import AssistantState
from taskorder.forms.answers import Document
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.models.linear import fit_most_frequent
from taskorder.models.typed.training import fit_rankers
from taskorder.suggesting.experience import Experience

KINDS = {
    "file": Kind.DOCUMENT,
    "supplier": Kind.TEXT,
    "address": Kind.TEXT,
    "invoice_number": Kind.ID,
    "due": Kind.DATE,
    "total": Kind.NUMBER,
}
ADDRESSES = {
    "Alder Tools Ltd": "12 Mill Lane, Otley",
    "Birch Paper Ltd": "3 Quay Street, Hull",
    "Cedar Foods Ltd": "77 Market Row, Ely",
}


def invoice(seed, supplier=None):
    """The address is not in the text, and goes with the supplier."""
    rng = random.Random(seed)
    supplier = supplier or list(ADDRESSES)[seed % len(ADDRESSES)]
    number, net = f"K-{rng.randrange(10_000, 99_999)}", rng.randrange(100_000, 900_000) / 100
    issued = date(2025, 1, 1) + timedelta(rng.randrange(300))
    due, total = issued + timedelta(30), round(1.2 * net, 2)
    text = (
        f"{supplier.upper()}\nInvoice number: {number}    Order {rng.randrange(10**6)}\n"
        f"Issued: {issued:%d %B %Y}\nDue: {due:%d %B %Y}\nGoods    {net:,.2f}\nTotal    {total:,.2f}\nThank you"
    )
    answers = supplier, ADDRESSES.get(supplier), number, due.isoformat(), f"{total:.2f}"
    return dict(zip(KINDS, (Document("invoice.txt", text), *answers), strict=True))


def records_of(rows, kinds=KINDS):
    form = Form("Invoices", tuple(Field(at, name, kind) for at, (name, kind) in enumerate(kinds.items())))
    return Records.from_rows(form, [[row.get(name) for name in kinds] for row in rows])


def trained(rows, kinds=KINDS):
    """An assistant with its rankers alone, which is quicker than learning an order too."""
    records = records_of(rows, kinds)
    experience = Experience(rankers=fit_rankers(records, 0))
    return taskorder.Assistant(AssistantState.of(records.form, fit_most_frequent(records), [], experience=experience))


def candidates(assistant, field, text, **answers):
    form = assistant.state.form
    known = {form.field(name).id: answer for name, answer in answers.items()}
    return assistant.state.suggester.candidates(form.field(field), {0: Document("new.txt", text)} | known)


def best(assistant, field, text, **answers):
    return candidates(assistant, field, text, **answers)[0].value
