"""How `find_panels` shows its result: the report's first screen, the protocol and the frontier."""

from io import BytesIO

from wdbc_cli.params import Params
from wdbc_cli.report.answer import answer_of
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.sections import comparisons, panels, protocol
from wdbc_cli.study.panels.results import PanelResult
from wdbc_cli.tables.dataset import Dataset


def as_html(data: Dataset, panel: PanelResult, params: Params) -> str:
    from wdbc_cli.report import page
    from wdbc_cli.report.figures import drawing, frontier  # `as_text` does without Matplotlib

    findings = Findings(data, panel, params)
    plot = frontier.picture(findings)
    png = BytesIO()
    with drawing.drawn(plot) as figure:
        drawing.write_png(figure, png)
    blocks = [
        protocol.overview(findings),
        protocol.flow_chart(findings),
        panels.frontier_table(findings),
        panels.own_table(findings),
        *comparisons.comparisons(findings),
    ]
    pngs = {plot.name: png.getvalue()}
    return page.render("notebook.html", pngs, answer=answer_of(findings), frontier=plot, blocks=blocks)


def as_text(data: Dataset, panel: PanelResult, params: Params) -> str:
    answer = answer_of(Findings(data, panel, params))
    table = answer.table
    cells = [table.header, *([str(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) for first, *rest in cells]
    return "\n".join([*answer.texts, "", table.title, *lines])
