"""Expand the cheap columns to all of them: the paper's out-of-fold table, and one expansion inside each split."""

from dataclasses import replace

from wdbc_cli.stages.context import Context
from wdbc_cli.stages.rows import dataset_table
from wdbc_cli.study.evaluation.folds import Nested
from wdbc_cli.study.papers.expansion import Expander, Expansion, columns_to_predict, paper_expander
from wdbc_cli.study.papers.expansion_scores import ExpansionResult, expand_out_of_fold
from wdbc_cli.study.papers.tuning import TuneResult


def run(context: Context) -> ExpansionResult:
    data = context.data
    params = context.params
    expander = chosen_expander(context)
    expanded = expand_out_of_fold(data, context.folds, expander, params=params.oof_expand, seed=params.seed)

    context.save("nested.npz", expanded.nested)
    context.write_table("expanded.csv", dataset_table(data, expanded.values))
    features = expanded.result.features
    context.write_table("errors.csv", [{**vars(each), "feature": each.feature.name} for each in features])
    return expanded.result


def chosen_expander(context: Context) -> Expander:
    if context.params.oof_expand.network == "tuned":
        return context.results.result("tune", TuneResult).expander
    paper = paper_expander(columns_to_predict(context.data, context.shortcuts, context.params.seed))
    return replace(paper, design=replace(paper.design, recipe=context.shortcuts.recipe(paper.design.recipe)))


def load_expansions(context: Context) -> Nested[Expansion]:
    return context.load("oof-expand", "nested.npz", Nested)
