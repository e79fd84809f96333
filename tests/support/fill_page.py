"""The Fill page as a person uses it."""

from playwright.sync_api import expect

# Waiting for a locator slows to a look every 500 ms, which the benchmarks would measure.
SETTLED = """() => [...document.querySelectorAll(".st-key-fill *")].some(
  (host) => host.shadowRoot?.querySelector(".fill[aria-busy=false]"))"""


class FillPage:
    def __init__(self, page):
        self.page = page
        self.search = page.locator(".fill input[role=combobox]")
        self.options = page.get_by_role("listbox", name="Values").get_by_role("option")
        self.verdict = page.locator(".verdict")

    def duplicate(self):
        """Another tab at the same address."""
        other = self.page.context.new_page()
        other.goto(self.page.url)
        return FillPage(other).settle()

    def settle(self, timeout=60_000):
        self.page.wait_for_function(SETTLED, timeout=timeout, polling=15)
        return self

    def keys(self, *keys):
        """Names of keys, or "=text" to type. Waits for the page after each."""
        for key in keys:
            self.page.keyboard.type(key[1:]) if key.startswith("=") else self.page.keyboard.press(key)
            self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def row(self, field):
        return self.page.locator("button.answer").filter(has=self.page.get_by_text(field, exact=True))

    def go_to(self, field):
        self.row(field).click()
        self.settle()

    def answer_to(self, field):
        return (
            self.row(field)
            .locator("> :nth-child(2)")
            .evaluate(
                "cell => cell.matches('.proposal') ? '' : cell.matches('.chips') ?"
                " [...cell.children].map(chip => chip.textContent) : cell.textContent"
            )
        )

    def proposal_for(self, field):
        return self.row(field).locator(".proposal .chip").all_text_contents()

    def save(self):
        self.click("Go to review")
        self.click("Save")
        expect(self.page.get_by_role("status").filter(has_text="saved")).to_be_visible()

    @property
    def field(self):
        return self.search.get_attribute("aria-label")

    @property
    def labels(self):
        return self.options.locator(".label").all_text_contents()

    @property
    def ticked(self):
        return self.page.locator(".option[aria-selected=true] .label").all_text_contents()
