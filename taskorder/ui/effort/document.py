"""The report as one HTML file. It holds its own copy of Plotly, and its policy forbids it to load anything."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import escape

from plotly.offline import get_plotlyjs

from taskorder.evaluation import wording
from taskorder.forms.form import Form
from taskorder.scoring.metrics import Metric
from taskorder.ui import charts
from taskorder.ui.effort import order_comparison, saving_panels, usage_panels
from taskorder.ui.effort.panels import Number, Panel
from taskorder.workspace.analysis import effort
from taskorder.workspace.analysis.kept import AnalysisState
from taskorder.workspace.analysis.usage import Usage

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
body { max-width: 70rem; margin: 2rem auto; padding: 0 1.5rem; font: 16px/1.5 system-ui, sans-serif; color: #1a2233 }
h2 { margin-top: 2.5rem } h3 { margin: 0 } small, section p { color: #566076 } section p { margin: .25rem 0 }
.numbers { display: flex; flex-wrap: wrap; gap: 1rem }
.numbers p { flex: 1; min-width: 10rem; padding: .75rem 1rem; border: 1px solid #d8dde7; border-radius: .5rem }
.numbers b { display: block; font-size: 2rem; font-weight: 500 }
.panels { display: flex; flex-wrap: wrap; gap: 2rem; margin-top: 1.5rem }
section { width: calc(50% - 1rem); min-width: min(100%, 22rem); overflow-x: auto; break-inside: avoid }
section.wide { width: 100% }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .5rem; border-bottom: 1px solid #d8dde7; text-align: left }
"""


def build(form: Form, saving: AnalysisState, comparisons: Sequence[AnalysisState], usage: Usage) -> bytes:
    title = escape(f"Effort report: {form.name}")
    head = (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{_STYLE}</style><script>{get_plotlyjs()}</script></head>"
        f"<body><h1>{title}</h1><small>Made by taskorder on {datetime.now(UTC):%Y-%m-%d}.</small>"
    )
    return "\n".join([head, *_body(form, saving, comparisons, usage), "</body></html>"]).encode(errors="replace")


def _body(form: Form, saving: AnalysisState, comparisons: Sequence[AnalysisState], usage: Usage) -> Iterator[str]:
    report = effort.report_of(saving)
    yield _tag("h2", wording.headline(report)) + _mark(saving)
    how = f"{wording.setting(report)} {saving_panels.meaning(form.settings, report)}"
    said = [f"{wording.findings(report)} {wording.order_verdict(report)}", *report.warnings, how]
    yield from (_tag("p", sentence) for sentence in said)
    yield _numbers(saving_panels.numbers(report)) + _panels(saving_panels.panels(form, report))
    for standing in comparisons:
        found = effort.comparison_of(standing)
        yield _tag("h2", wording.comparison_verdict(found)) + _mark(standing)
        yield _tag("p", order_comparison.setting(found))
        matrices = (order_comparison.matrix(found, metric) for metric in (Metric.UTILITY, None))
        yield _panels([order_comparison.scores(found), *matrices, order_comparison.glossary(found)])
    yield _tag("h2", "In real use")
    yield from (_tag("p", finding) for finding in usage_panels.findings(usage))
    yield _numbers(usage_panels.numbers(usage)) + _panels(usage_panels.panels(usage))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _mark(standing: AnalysisState) -> str:
    return f"<p>{_tag('strong', standing.mark)}</p>" if standing.mark else ""


def _numbers(numbers: Sequence[Number]) -> str:
    cards = (f"<p>{escape(each.label)}{_tag('b', each.value)}{_tag('small', each.help)}</p>" for each in numbers)
    return f'<div class="numbers">{"".join(cards)}</div>'


def _panels(panels: Sequence[Panel]) -> str:
    return f'<div class="panels">{"".join(map(_panel, panels))}</div>'


def _panel(panel: Panel) -> str:
    if panel.chart is None:
        table = panel.table if panel.shown is None else panel.shown
        header = "".join(_tag("th", name) for name in table.columns)
        rows = ("".join(_tag("td", str(cell)) for cell in row) for row in table.itertuples(index=False))
        content = f"<table>{''.join(f'<tr>{row}</tr>' for row in [header, *rows])}</table>" if len(table) else ""
    else:
        chart = charts.styled(panel.chart, panel.height).update_layout(template="plotly_white")
        content = chart.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
    return (
        f'<section class="{"wide" * panel.wide}">{_tag("h3", panel.title)}{_tag("p", panel.caption)}{content}</section>'
    )
