"""Read and check the table, and draw the folds that every later stage shares."""

from wdbc_cli.stages.context import Context
from wdbc_cli.stages.rows import dataset_table
from wdbc_cli.study.description import Description, describe
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.tables.load import load_dataset


def run(context: Context) -> Description:
    params = context.params
    data = context.results.data = load_dataset(params.data)

    repeats = context.shortcuts.repeats(params.evaluation.repeats, data.patient_count)
    folds = assign_folds(data, params.evaluation.folds, repeats, params.seed)
    description = describe(data, folds, params.seed)

    context.save("dataset.npz", data)
    context.save("folds.npz", folds)
    context.write_table("dataset.csv", dataset_table(data, data.values))
    context.write_table("folds.csv", {"id": data.ids} | {f"repeat_{r + 1}": row + 1 for r, row in enumerate(folds)})
    context.write_table("by_class.csv", map(vars, description.by_class))
    return description
