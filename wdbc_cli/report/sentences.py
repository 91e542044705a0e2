"""What every command says of the table that it used."""

from wdbc_cli.report import words
from wdbc_cli.report.cautions import gaps_predict_outcome
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import counted, interval
from wdbc_cli.study.description import Description
from wdbc_cli.tables.dataset import Dataset


def data_line(data: Dataset) -> str:
    rows, people = len(data.labels), data.patient_count
    size = counted(rows, "row") + (f" from {counted(people, 'patient')}" if people < rows else "")
    positive = f"{data.layout.positive_name} ({counted(int(data.labels.sum()), 'row')})"
    return f"Data: {data.reading.source}, {size}. Positive, the disease, is {positive}."


def data_messages(results: Results) -> list[str]:
    reading = results.data.reading
    counts = {
        "Set aside": [f'"{name}" ({why})' for name, why in reading.set_aside.items()],
        "Left out": [f"{counted(rows, 'row')} with {why}" for why, rows in reading.left_out.items()],
    }
    lists = [f"{what}: {words.names(items)}." for what, items in counts.items() if items]
    return [data_line(results.data), *lists, *reading.notes, *gap_warning(results.description)]


def gap_warning(description: Description) -> list[str]:
    auc = description.gaps_auc
    if auc is None or not gaps_predict_outcome(description):
        return []
    return [
        f"Caution: the pattern of missing cells alone predicts the outcome, with AUC {interval(auc)}. Tests may have "
        "been ordered because of suspicion. Compare a run with data.complete_cases set to true."
    ]
