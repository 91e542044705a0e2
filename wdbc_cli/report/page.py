"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Caution, FlowChart, Folded, Heading
from wdbc_cli.report.picture import Picture


def render(template: str, pngs: Mapping[str, bytes], **content: Any) -> str:
    """`pngs` holds each picture that the content shows, by its name."""
    templates = Environment(
        loader=PackageLoader("wdbc_cli.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    for kind in (Heading, Caution, Picture, FlowChart, Folded):
        templates.tests[kind.__name__] = lambda block, kind=kind: isinstance(block, kind)
    images = {name: b64encode(png).decode() for name, png in pngs.items()}
    return templates.get_template(template).render(images=images, disclaimer=words.DISCLAIMER, **content)
