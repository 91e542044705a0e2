"""Every parameter, with its type, default and meaning. `params.yaml` and its manual page are written from this."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _listed(value: Any) -> Any:
    """Let one value stand for a list of one, and "a,b" for [a, b]."""
    if value is None:
        return []
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value if isinstance(value, list | tuple) else [value]


def _steps(value: Any) -> Any:
    """Let "a,b+c" stand for the order [[a], [b, c]]."""
    if not isinstance(value, str) or value == "auto" or value.isdigit():
        return value
    return [[name.strip() for name in step.split("+")] for step in _listed(value)]


def _markers(value: Any) -> Any:
    """Let a plain list stand for the markers of every column."""
    return value if isinstance(value, dict) else {"*": value} if _listed(value) else {}


def _spans(doubling: bool, most: float = inf) -> BeforeValidator:
    """Let "1-4" stand for 1, 2, 3, 4 or, with doubling, "8-64" for 8, 16, 32, 64."""

    def spread(item: Any) -> list:
        span = re.fullmatch(r"([1-9]\d{0,3}) *[-–] *(\d{1,4})", str(item))
        if not span or int(span[1]) > int(span[2]):
            return [item]
        low, high = int(span[1]), int(span[2])
        values = [low << n for n in range((high // low).bit_length())] if doubling else list(range(low, high + 1))
        return values if values[-1] <= most else [high]  # So that the refusal quotes a number that was typed

    def spread_all(value: Any) -> list:
        values = (each for item in _listed(value) for each in spread(item))
        return list(islice(values, 20_000))  # More than any search may have, so the limit still speaks

    return BeforeValidator(spread_all)


_distinct = AfterValidator(lambda items: list(dict.fromkeys(items)))
_some = Field(min_length=1)

MOST_LAYERS = 32
MOST_UNITS = 4096

Count = Annotated[int, Field(ge=1)]
Folds = Annotated[int, Field(ge=2)]
Positive = Annotated[float, Field(gt=0)]
Penalty = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(gt=0, lt=1)]
Depth = Annotated[int, Field(ge=1, le=MOST_LAYERS)]
Width = Annotated[int, Field(ge=1, le=MOST_UNITS)]
Words = Annotated[list[str], BeforeValidator(_listed)]
Depths = Annotated[list[Depth], _some, _spans(doubling=False, most=MOST_LAYERS), _distinct]
Widths = Annotated[list[Width], _some, _spans(doubling=True, most=MOST_UNITS), _distinct]
Hidden = Annotated[list[Width], BeforeValidator(_listed)]
Penalties = Annotated[list[Penalty], _some, BeforeValidator(_listed), _distinct]
Activation = Literal["leaky_relu", "relu", "tanh", "sigmoid", "linear", "softmax"]
Route = Literal["cheap", "joint", "label_only", "expanded", "weighted", "expanded_ffnn", "full"]
PaperModel = Literal["gru_svm", "linear_regression", "mlp", "nn_l1", "nn_l2", "softmax", "svm"]
Baseline = Literal["logistic", "gradient_boosting", "rbf_svm"]
NETWORKS = ("gru_svm", "linear_regression", "mlp", "softmax", "svm")  # The paper models that the engine trains


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def without_empty_branches(cls, given: Any) -> Any:
        """A key whose entries are all commented out is null in YAML."""
        if not isinstance(given, dict):
            return given
        defaults = {name: field.default for name, field in cls.model_fields.items()}
        branches = {name for name, default in defaults.items() if isinstance(default, Section) or default in ({}, [])}
        return {name: value for name, value in given.items() if value is not None or name not in branches}

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
        """Each dotted key, with its value and meaning. A section comes before its keys."""
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if isinstance(value, Section):
                yield prefix + name, value, type(value).__doc__ or ""
                yield from value.walk(f"{prefix}{name}.")
            else:
                yield prefix + name, self.model_dump(include={name})[name], field.description or ""


class MeasurementParams(Section):
    columns: Words = []  # Empty stands for the column of the measurement's own name
    cost: float | None = Field(None, ge=0)  # None is the price in `data.prices`, or else 1


def _priced(value: Any) -> Any:
    """Let a bare number stand for {cost: number}, and a list for {columns: list}."""
    if isinstance(value, dict | MeasurementParams):
        return value
    return {"columns": value} if isinstance(value, list | tuple) else {"cost": value}


class SetupParams(Section):
    measurements: Words = Field(min_length=1)
    cost: float = Field(ge=0)


class NameParams(Section):
    name: str | None = None
    unit: str | None = None
    levels: dict[str, str] = {}


Name = Annotated[NameParams, BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)]


PART_OF = " ~ "  # In `data.group`, between a column and the pattern that takes a part of its values


def _group(value: str) -> str:
    try:
        re.compile(value.partition(PART_OF)[2])
    except re.error as error:
        raise ValueError(f"write a regular expression after the ~ ({error})") from None
    return value


def _encoding(value: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), value)
    except LookupError:
        raise ValueError("use a name such as utf-8, cp1250, gbk or shift_jis") from None
    return value


def _separator(value: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}.get(value, value)
    if len(character) != 1 or character in '"\r\n':
        raise ValueError("use one character, tab or space")
    return character


Lines = Annotated[list[Annotated[int, Field(ge=0)]], _spans(doubling=False), _distinct]


class DataParams(Section):
    """The table, and what its columns are."""

    path: str | None = Field(
        None, description="The table's file, relative to this one; null is WDBC. For DVC, null or ~ needs init --update"
    )
    sheet: str | None = Field(None, description="The sheet of a workbook that holds several tables")
    encoding: Annotated[str, AfterValidator(_encoding)] | None = Field(
        None, description="Of a text file, such as gbk or cp1250; null detects it"
    )
    separator: Annotated[str, AfterValidator(_separator)] | None = Field(
        None, description="The character between cells, or tab or space; null detects it"
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark; null detects it")
    header: Lines = Field([], description="The header's line or lines, from 1; 0 is no header, and empty detects it")
    skip: Lines = Field([], description="The numbers of lines to pass over: [2, 61-63]")
    layout: Literal["wide", "long", "transposed"] | None = Field(
        None,
        description="wide has a row for each patient, long one for each result, transposed a column for each patient",
    )
    columns: Words = Field([], description="Column names, for a file with no header")
    target: str | None = Field(None, description="The column that holds the diagnosis")
    positive: Words = Field([], description="The value or values of the target that mean the disease")
    negative: Words = Field(
        [], description="The values that mean no disease; empty is all others. The rest are left out"
    )
    id: str | None = Field(None, description="The column that names each row; rows with one id share a fold")
    group: Annotated[str, AfterValidator(_group)] | None = Field(
        None, description="The patient's column, or a part of one: id ~ ^[^_]+. Equal values share a fold"
    )
    site: str | None = Field(
        None, description="The column that names each row's centre; it is no feature and no patient"
    )
    subgroups: Words = Field([], description="Columns to break the results down by; they stay features unless dropped")
    drop: Words = Field([], description="Columns to leave out")
    categorical: Words = Field([], description="Columns whose values are codes, not amounts")
    missing: Annotated[dict[str, Words], BeforeValidator(_markers)] = Field(
        {}, description='More markers of a missing cell, by column: {glucose: [0], "*": [-9]}'
    )
    recode: dict[str, dict[str, str | None]] = Field(
        {}, description="Values to replace, by a number, a level, low, high or null: {ct: {Undetermined: 40}}"
    )
    ordered: dict[str, Annotated[Words, _some]] = Field(
        {}, description="Levels to read as ranks, lowest first: {grade: [mild, moderate, severe]}"
    )
    complete_cases: bool = Field(False, description="Leave out rows with a missing cell, in place of imputing")
    cheap: Words = Field([], description="A panel that you hope will do, if any; WDBC: radius and area")
    measurements: dict[str, Annotated[MeasurementParams, BeforeValidator(_priced)]] = Field(
        {}, description="Prices: {crp: 6.5, blood: {columns: [a, b], cost: 9}}; any other column costs 1"
    )
    prices: str | None = Field(None, description="A file of names and prices, relative to this file")
    setups: dict[str, SetupParams] = Field(
        {}, description="Costs that are paid once: {draw: {measurements: [chol, fbs], cost: 2.10}}"
    )
    names: dict[str, Name] = Field(
        {}, description="What the report calls things: {chol: {name: Cholesterol, unit: mg/dL}, sex: {levels: {0: F}}}"
    )


class EvaluationParams(Section):
    """How every method is scored."""

    folds: Folds = Field(5, description="Folds of the cross-validation that all comparisons share")
    repeats: Count = Field(5, description="How many times the folds are drawn")
    margin: Share = Field(
        0.02, description="The loss of AUC that still counts as good enough. A placeholder: set yours"
    )
    specificity_margin: Share = Field(0.03, description="The loss of specificity that still counts as good enough")
    specificity: Share | None = Field(None, description="The aim of a second, rule-in threshold; null is none")
    sensitivity: Share = Field(0.95, description="The share of cases that the operating threshold aims to find")
    threshold: Literal["aimed", "conservative"] = Field(
        "aimed", description="aimed reaches that sensitivity on average; conservative, with 95% confidence"
    )
    adapt: bool = Field(True, description="On a large table, lighten the work (and say how)")


class TuneParams(Section):
    """The search for the expander, the network that predicts the costly columns from the cheap ones."""

    search: Literal["grid", "halving"] = Field(
        "grid", description="grid trains each candidate while it can still win; halving keeps the best third"
    )
    layers: Depths = Field([1, 2], description="Numbers of hidden layers; 1-4 is 1, 2, 3, 4")
    widths: Widths = Field([16, 32, 64], description="Units in each hidden layer; 8-64 is 8, 16, 32, 64")
    l2: Penalties = Field([0.0003, 0.001, 0.003, 0.01, 0.03], description="Factors on the sum of squared weights")
    rates: Annotated[list[Positive], _some, BeforeValidator(_listed), _distinct] = Field(
        [0.01], description="Learning rates"
    )
    activations: Annotated[list[Activation], _some, BeforeValidator(_listed), _distinct] = Field(
        ["leaky_relu"], description="Activations of the hidden layers"
    )
    epochs: Count = Field(500, description="Epochs of training")
    folds: Folds = Field(5, description="Folds of the search; drawn apart from the shared ones, and without the label")
    inputs: Literal["whitened", "plain"] = Field(
        "whitened", description="whitened logs the positive columns and decorrelates all; plain only standardises"
    )
    l1: Penalty = Field(0.0, description="Factor on the sum of absolute weights")
    init: Literal["glorot", "he", "torch", "bogner"] = Field("glorot", description="How first weights are drawn")
    optimizer: Literal["adam", "sgd"] = Field("adam", description="The update rule")
    momentum: float = Field(0.0, ge=0, lt=1, description="Momentum of sgd")
    schedule: Literal["cosine", "constant", "exponential"] = Field("cosine", description="How the learning rate falls")
    batch_size: Count | None = Field(None, description="Rows in a step; null is all of them")
    stop_early: bool = Field(True, description="Stop a candidate that can no longer win; false trains it to the end")


class ExpandParams(Section):
    """Predicting the costly columns, out of fold."""

    network: Literal["tuned", "paper"] = Field("tuned", description="The search's winner, or Bogner's 32-32 network")
    folds: Folds = Field(5, description="Folds of expanded.csv, and inner folds of every route")
    seeds: Count = Field(2, description="Networks averaged in each fold")
    stop_early: bool = Field(True, description="Stop the tuned network once it has converged")


class SoftmaxParams(Section):
    """The two-unit softmax layer of the routes expanded and weighted."""

    l2: Penalties = Field([0.003, 0.01, 0.03, 0.1], description="Penalties to choose from, inside each fold")
    rate: Positive = Field(0.05, description="Learning rate")
    epochs: Count = Field(200, description="Epochs of training")


class ScanParams(Section):
    """The network classifier of the route expanded_ffnn: a scan, made inside each fold."""

    layers: Depths = Field([1, 2], description="Numbers of hidden layers")
    widths: Widths = Field([16, 64], description="Units in each hidden layer")
    l2: Penalties = Field([1e-6, 0.01], description="Penalties")
    rate: Positive = Field(0.05, description="Learning rate")
    epochs: Count = Field(150, description="Epochs of training")


class JointParams(Section):
    """The network of the route joint, and of its control label_only."""

    hidden: Hidden = Field([32], description="Widths of the hidden layers")
    l2: Penalties = Field([0.002, 0.015], description="Penalties to choose from, inside each fold")
    costly_weight: Positive = Field(2.0, description="Weight of the costly columns' MSE beside the label's log loss")
    rate: Positive = Field(0.01, description="Learning rate")
    epochs: Count = Field(400, description="Epochs of training")
    seeds: Count = Field(2, description="Networks averaged in each fold")


class ClassifyParams(Section):
    """The routes from a patient's columns to a probability."""

    routes: Annotated[list[Route], BeforeValidator(_listed), _distinct] = Field(
        list(get_args(Route)), description="The routes to score; the controls cheap and full always are"
    )
    simpler_within: Penalty = Field(0.001, description="Recommend the simplest route within this AUC of the best")
    stop_early: bool = Field(True, description="Halve each scan, and stop a network once it has converged")
    softmax: SoftmaxParams = SoftmaxParams()
    ffnn: ScanParams = ScanParams()
    joint: JointParams = JointParams()


class StepParams(Section):
    batch_size: Count = Field(128, description="Rows in a step")
    rate: Positive = Field(0.001, description="Learning rate")
    epochs: Count = Field(3000, description="Epochs of training")


class SoftmaxRegressionParams(StepParams):
    """Trained by plain SGD."""


class LinearParams(StepParams):
    """Trained by plain SGD, and thresholded at 0.5."""

    epochs: Count = Field(1000, description="Epochs of training; the paper has 3000")


class SvmParams(StepParams):
    """Trained by Adam."""

    epochs: Count = Field(100, description="Epochs of training; the paper has 3000")
    c: Positive = Field(5.0, description="Weight of the hinge loss beside the mean squared weight")
    norm: Literal["l2", "l1"] = Field("l2", description="l2 squares the hinge; l1 is the plain hinge")


class GruParams(SvmParams):
    """A GRU under an SVM, trained by Adam."""

    epochs: Count = Field(60, description="Epochs of training; the paper has 3000")
    cells: Count = Field(128, description="Size of the GRU's state")
    dropout: float = Field(0.5, ge=0, lt=1, description="Dropout rate")
    dropout_on: Literal["state", "inputs"] = Field("state", description="The last state or, as published, the inputs")


class MlpParams(StepParams):
    """ReLU layers, trained by plain SGD."""

    rate: Positive = Field(0.01, description="Learning rate")
    epochs: Count = Field(100, description="Epochs of training; the paper has 3000")
    hidden: Hidden = Field([500, 500, 500], description="Widths of the hidden layers")


class BenchmarkParams(Section):
    """Agarap's models and three baselines, on the shared folds. The settings are his Table 1, with fewer epochs."""

    models: Annotated[list[Literal[PaperModel, Baseline]], _some, BeforeValidator(_listed), _distinct] = Field(
        [*get_args(PaperModel), *get_args(Baseline)], description="nn_l1 and nn_l2 are nearest neighbour in each norm"
    )
    features: Literal["full", "cheap", "expanded"] = Field("full", description="The columns that the models see")
    slow_repeats: Count = Field(1, description="Repeats of the folds for gru_svm and mlp")
    gru_svm: GruParams = GruParams()
    linear_regression: LinearParams = LinearParams()
    mlp: MlpParams = MlpParams()
    softmax: SoftmaxRegressionParams = SoftmaxRegressionParams()
    svm: SvmParams = SvmParams()
    rbf_sigma: Positive | None = Field(None, description="Kernel width of rbf_svm; null scales it to the data")


class PanelParams(Section):
    """Which measurements are worth their cost, and the stepwise protocol."""

    budget: Penalty | None = Field(None, description="The most that a panel may cost")
    require: Words = Field([], description="Measurements that every panel must hold")
    max_size: Count | None = Field(None, description="The most measurements that a searched panel may hold")
    exhaustive: Count = Field(2100, description="Try every panel of each size up to this many, then go on greedily")
    folds: Folds = Field(5, description="Inner folds, for the choices that are made inside each fold")
    learner: Literal["auto", "additive", "logistic"] = Field(
        "auto", description="auto blends an additive model with trees; the other two give a formula throughout"
    )
    named: dict[str, Annotated[Words, _some]] = Field(
        {}, description="Panels of your own to score and save: {urine: [LYVE1, TFF1], blood: [CA19_9]}"
    )
    compare: list[Annotated[Words, Field(min_length=2, max_length=2)]] = Field(
        [], description="Pairs of panels to compare, the first against the second: [[urine, blood]]"
    )
    first: Annotated[Words, _some] = Field(
        ["auto"], description="The protocol's first step: auto, cheap or measurements"
    )
    steps: Annotated[Literal["auto"] | Count | list[Annotated[Words, _some]], BeforeValidator(_steps)] = Field(
        "auto", description="The protocol's steps: auto, the most that it may have, or your order: [[a], [b, c]]"
    )
    tolerance: float = Field(
        0.005, ge=0, lt=1, description="Specificity that the protocol may give up to the full panel"
    )


class ValidateParams(Section):
    """Scoring the saved models on patients from elsewhere."""

    cohorts: dict[str, str] = Field({}, description="Labelled tables, relative to this file: {hungary: hungarian.csv}")
    sheets: dict[str, str] = Field({}, description="For a cohort in a workbook of several tables, its sheet")


class ReportParams(Section):
    """The page for a co-author."""

    format: Literal["png", "svg", "pdf"] = Field("png", description="Format of the files in report/figures")
    prevalence: Share | None = Field(
        None, description="Prevalence for the counts, mean costs, risks and predictive values; null is the table's own"
    )


class ReproduceParams(Section):
    """Each paper's own protocol, over many random splits."""

    papers: Annotated[list[Literal["bogner", "agarap"]], _some, BeforeValidator(_listed), _distinct] = Field(
        ["bogner", "agarap"], description="The papers to reproduce"
    )
    splits: Count | None = Field(None, description="Splits for each model; null is 100, and 4 for gru_svm and mlp")
    slow_splits: Count | None = Field(None, description="Splits for gru_svm and mlp, if they are to differ")
    bogner_epochs: Count = Field(500, description="Epochs of Bogner's networks")
    agarap_epochs: Count = Field(3000, description="Epochs of Agarap's models; their other settings are benchmark's")


warnings.filterwarnings("ignore", 'Field name "validate" in "Params" shadows', UserWarning)


class Params(Section):
    seed: int = Field(0, ge=0, description="Every random draw follows from this")
    papers: bool = Field(True, description="Also run the two papers' stages, which need a cheap panel")
    data: DataParams = DataParams()
    evaluation: EvaluationParams = EvaluationParams()
    tune: TuneParams = TuneParams()
    oof_expand: ExpandParams = ExpandParams()
    classify: ClassifyParams = ClassifyParams()
    benchmark: BenchmarkParams = BenchmarkParams()
    panel: PanelParams = PanelParams()
    # `validate` is also the name of a method that pydantic has retired.
    validate: ValidateParams = ValidateParams()  # type: ignore[assignment]
    report: ReportParams = ReportParams()
    reproduce: ReproduceParams = ReproduceParams()
