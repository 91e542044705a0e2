"""What the routes, the models and the features are called."""

from wdbc_cli.report import words
from wdbc_cli.report.names import Names
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.study.papers.expansion_scores import Feature

ROUTES = {
    "cheap": "Logistic regression on the cheap columns",
    "joint": "A network on the cheap columns, trained on the costly columns and the diagnosis together",
    "label_only": "A network on the cheap columns, trained on the diagnosis alone",
    "expanded": "A softmax layer on the cheap columns and the predicted costly ones",
    "weighted": "A softmax layer after an expander that favours the columns that matter to the diagnosis",
    "expanded_ffnn": "A network classifier on the cheap columns and the predicted costly ones",
    "selected": "Whichever of the routes above each fold chose from its own training rows",
    "full": "The study's reference model, on all the columns",
}
MODELS = {
    "gru_svm": "GRU-SVM",
    "linear_regression": "Linear regression",
    "mlp": "MLP",
    "nn_l1": "Nearest neighbour, L1",
    "nn_l2": "Nearest neighbour, L2",
    "softmax": "Softmax regression",
    "svm": "SVM",
    "logistic": "Logistic (baseline)",
    "gradient_boosting": "Boosting (baseline)",
    "rbf_svm": "RBF SVM (baseline)",
    "expander": "Expander",
    "ffnn": "Network classifier",
}
PLAIN_MEASURES = {"auc": "AUC", "mse": "MSE (variances)", "mse_raw": "MSE (raw units)"}  # The rest are percentages
# The routes differ so little that a bound often rounds to zero at three decimals, and its sign decides the verdict.
signed_fine = words.Style("+.4f", "+0.0000;-0.0000")
INTERVALS = "Intervals are 95%."


def feature_name(feature: Feature, names: Names) -> str:
    if feature.level is None:
        return names(feature.column)
    return names.at_level(feature.column, feature.level)


def majority(evaluator: Evaluator) -> str:
    share = max(evaluator.prevalence, 1 - evaluator.prevalence)
    return f"Calling everyone the commoner class is {words.percent(share)} accurate."
