"""The TRIPOD+AI checklist (Collins and others, BMJ 2024), by its item numbers and in our own words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from wdbc_cli.report.blocks import Block
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.table import Cell, Table


@dataclass(frozen=True)
class Item:
    number: str
    topic: str
    sections: str = ""  # The ids of those that bear on it
    yours: str = ""  # What only the authors can supply
    needs: str = ""  # An optional analysis, without which the report has nothing on it


ITEMS = (
    Item("1", "Title", yours="Name the patients and the disease, and say that a model was developed"),
    Item("2", "Abstract", "answer", "Write it; the journal may ask for the checklist for abstracts"),
    Item("3a", "Clinical context", yours="Why a model is needed, and which exist already"),
    Item("3b", "Intended use", yours="For whom, by whom, and where in the pathway"),
    Item("3c", "Health inequalities", yours="Those known for this disease"),
    Item("4", "Objectives", yours="State them, and whether you develop, validate or both"),
    Item("5a", "Sources of data", "provenance", "The design, and whom the patients represent"),
    Item("5b", "Dates", yours="When recruitment began and ended"),
    Item("6a", "Setting", yours="The kind of care, and the number and places of the centres"),
    Item("6b", "Eligibility", "data", "Who could enter the table"),
    Item("6c", "Treatments", yours="Any that could affect the tests or the diagnosis"),
    Item("7", "Preparing the data", "data methods", "Any cleaning done before wdbc read the file"),
    Item("8a", "The outcome", "data", "The reference standard, and when it was applied"),
    Item("8b", "Who judged the outcome", yours="Their training and background, if judgement was needed"),
    Item("8c", "Blinding of the outcome", yours="Whether they saw the measurements"),
    Item("9a", "Candidate predictors", "data methods", "Why these columns were collected"),
    Item("9b", "How predictors were measured", "data", "Assays, timing and blinding"),
    Item("9c", "Who judged the predictors", yours="Their training and background, if judgement was needed"),
    Item("10", "Study size", "sample-size", "How the size came about"),
    Item("11", "Missing data", "data methods", "Why tests were not done"),
    Item("12a", "Use of the data", "methods"),
    Item("12b", "Handling of predictors", "methods"),
    Item("12c", "Model, tuning and internal validation", "methods"),
    Item("12d", "Differences between centres: method", "methods", needs="sites"),
    Item("12e", "Measures of performance", "methods"),
    Item("12f", "Updating: method", "methods", needs="validation"),
    Item("12g", "How validation's predictions were made", "methods", needs="validation"),
    Item("13", "Class imbalance", "methods"),
    Item("14", "Fairness", "subgroups methods", "Why these subgroups matter", needs="subgroups"),
    Item("15", "Output and cut-offs", "protocol panels methods", "Why the aim suits the clinic"),
    Item(
        "16",
        "Development against validation data",
        "validation",
        "Differences in setting and eligibility",
        "validation",
    ),
    Item("17", "Ethics", yours="The approving body, and consent or its waiver"),
    Item("18a", "Funding", yours="Its source, and the funder's role"),
    Item("18b", "Competing interests", yours="Those of every author"),
    Item("18c", "Study protocol", yours="Where to find it, or that there was none"),
    Item("18d", "Registration", yours="The register and number, or that there was none"),
    Item("18e", "Sharing the data", yours="Whether and how others can get them"),
    Item("18f", "Sharing the code", "provenance", "Where to find your params.yaml"),
    Item("19", "Patient and public involvement", yours="What there was, if any"),
    Item("20a", "Flow of patients", "data", "Anyone excluded before the table was made"),
    Item("20b", "Who the patients were", "data", "Dates, and any traits that are not in the table"),
    Item("20c", "Validation patients against the study's", "validation", needs="validation"),
    Item("21", "Patients and cases in each analysis", "data sample-size"),
    Item("22", "The model in full", "panels provenance", "Where to get the model files, and on what terms"),
    Item("23a", "Performance, with intervals", "panels value subgroups validation"),
    Item("23b", "Differences between centres: results", "subgroups", needs="sites"),
    Item("24", "Updating: results", yours="wdbc updates no model; report any updating of your own"),
    Item("25", "Interpretation", "answer", "What it means beside earlier studies, and for fairness"),
    Item("26", "Limitations", "answer sample-size", "Bias in the design, and how far the results carry"),
    Item("27a", "Poor or missing inputs in use", "methods", "How the clinic should check its inputs"),
    Item("27b", "What users must do", "protocol", "The skill that it takes"),
    Item("27c", "Next steps", "sample-size", "The research that should follow"),
)
SETTINGS = {"sites": "data.site", "subgroups": "data.subgroups", "validation": "validate.cohorts"}


def checklist(findings: Findings, titles: Mapping[str, str]) -> Iterator[Block]:
    """`titles` are those of the report's sections, by id."""
    done = {
        "": True,
        "sites": findings.panel.sites,
        "subgroups": findings.panel.subgroups,
        "validation": findings.validation,
    }
    rows: list[list[Cell]] = []
    for item in ITEMS:
        where = "; ".join(titles[each] for each in item.sections.split() if each in titles)
        if done[item.needs]:
            rows.append([item.number, item.topic, where, item.yours])
        else:
            rows.append([item.number, item.topic, "", f"Not done here; {SETTINGS[item.needs]} adds it"])
    whole = sum(not row[-1] for row in rows)
    part = sum(bool(row[-1] and row[-2]) for row in rows)
    yield (
        f"Journals ask for this checklist with a study of a prediction model. Its 27 items have {len(rows)} parts. "
        f"This report covers {whole} and gives material for another {part}. The last column says what is still "
        "wanting. The wording is ours, so submit the official form (Collins and others, BMJ 2024;385:e078378)."
    )
    header = ["Item", "Topic", "In this report", "For the authors to supply"]
    yield Table("tripod_ai", "TRIPOD+AI, item by item", header, rows, text_columns=4)
