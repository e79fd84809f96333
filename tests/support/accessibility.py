"""axe-core on a page as it is now."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


def serious_faults(page):
    if not AXE.exists():
        pytest.skip("This needs axe-core: run npm ci.")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]]
