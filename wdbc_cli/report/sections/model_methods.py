"""The Methods' sentences on how the models, the panels and the protocol were learned."""

from collections.abc import Iterator

from wdbc_cli.report import words
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.words import counted, price
from wdbc_cli.study.learners import additive, blend, scaling, trees
from wdbc_cli.study.logistic import LEAST_SLOPE
from wdbc_cli.study.panels import search as searching
from wdbc_cli.study.panels import steps
from wdbc_cli.study.panels.procedure import PATIENTS_PER_MEASUREMENT
from wdbc_cli.study.panels.settings import MOST_STEPS

ADDITIVE_GAPS = "A gap was given its feature's average effect, so that a test that was not done earned no credit."
GAPS = {
    "auto": (
        f"{ADDITIVE_GAPS} Trees learned with another patient's value in each gap, and only from features with at most "
        f"{words.aim(trees.MOST_GAPS)} gaps."
    ),
    "additive": ADDITIVE_GAPS,
    "logistic": "A gap took the training rows' median, or their share of each level.",
}


def learner(findings: Findings) -> Iterator[str]:
    if findings.panel.learner == "logistic":
        yield (
            "Every panel and step, the full panel included, had a ridge logistic regression on its standardised "
            "features, with the penalty chosen by inner log loss."
        )
        return
    yield (
        "Without reference to the diagnosis, wild values were pulled in, skewed amounts were logged, and features were "
        f"standardised and held within ±{scaling.LIMIT:g}."
    )
    yield (
        "Every panel and step, the full panel included, had an additive logistic model. The effects of up to "
        f"{additive.MOST_BENT} amounts could each bend at three points, and penalties were set by marginal likelihood."
    )
    features = sum(len(column.levels) or 1 for column in findings.data.columns)  # Each level of a category is one
    if features > blend.FEW_FEATURES:
        yield (
            f"A panel of over {blend.FEW_FEATURES} features also had a sparse version, with each feature shrunk by its "
            "empirical Bayes chance of being useful."
        )
    if features > additive.MOST_FEATURES:
        yield f"In each fold, features were first screened down to the strongest {additive.MOST_FEATURES}."
    if findings.panel.learner == "auto":
        count = trees.TREES_IN_A_FOLD * findings.params.panel.folds
        yield (
            f"Where inner scores supported it, {count} extremely randomised trees were blended in, with their risks "
            f"held {blend.RISK_FLOOR:g} from 0 and 1."
        )
    yield (
        "The parts were weighted on their inner out-of-fold scores, and the result was calibrated on those by Platt's "
        f"method, with a slope of at least {LEAST_SLOPE:g}."
    )


def search(findings: Findings) -> Iterator[str]:
    panel, params = findings.panel, findings.params.panel
    count = len(findings.data.measurements)
    yield (
        "Panels were ranked by the approximate leave-one-out log loss of a ridge logistic model with one bend. Each "
        "measurement had to gain more than the best useless one would by luck. Small panels were all screened by a "
        "score test, and larger ones were grown by additions."
    )
    if count > searching.MOST_MEASUREMENTS:
        yield (
            f"The search drew on the {searching.MOST_MEASUREMENTS} strongest measurements of each fold, and on the "
            "cheapest."
        )
    yield f"A dearer panel joined the frontier only if it lowered the loss by {words.aim(searching.LEAST_GAIN)}."
    if count > searching.BROAD_FROM:
        yield "Broader panels were added by doubling the size, down the order of the measurements' strength."
    if params.require:
        yield f"Every searched panel held {findings.names.listed(params.require)}."
    if panel.budget is not None:
        yield f"No searched panel or protocol could cost over {price(panel.budget)}."
    if params.max_size:
        yield f"No searched panel held over {counted(params.max_size, 'measurement')}."
    yield (
        f"On all patients the search tried {counted(panel.panels_tried, 'panel')}, and set the frontier's costs. Each "
        "fold then chose its own panel within each cost."
    )
    folds = panel.evaluator.fold_count
    if findings.smaller_class * (folds - 1) / folds < PATIENTS_PER_MEASUREMENT * count:
        yield (
            "With so few patients for each measurement, the search was also repeated without each inner fold, so that "
            "the choice of a panel could not flatter its cut-off."
        )


def thresholds(findings: Findings) -> Iterator[str]:
    params = findings.params.evaluation
    confidence = "with one-sided 95% confidence" if params.threshold == "conservative" else "on average"
    yield (
        "A panel's cut-off was the order statistic of the cases' inner out-of-fold scores that gives "
        f"{words.aim(params.sensitivity)} sensitivity {confidence}."
    )
    if params.specificity:
        yield f"A rule-in cut-off was set likewise, for {words.aim(params.specificity)} specificity."


def protocol(findings: Findings) -> Iterator[str]:
    reflex, given = findings.panel.reflex, findings.params.panel.steps
    if isinstance(given, list):
        yield "The protocol's order of steps was fixed beforehand."
    else:
        start = "" if reflex.chosen else f"started from {findings.names.listed(reflex.first)}, and then "
        most = MOST_STEPS if given == "auto" else given
        yield (
            f"The protocol {start}ordered the measurements by their gain for their cost. It kept at most "
            f"{counted(most, 'step')}, and dropped any that saved under {words.aim(steps.LEAST_SAVING)} of the mean "
            "cost."
        )
        yield (
            f"A step that it chose was joined to the next if it settled under {words.aim(steps.FEWEST_CALLS)} of "
            "patients, or if the next cost almost nothing."
        )
    yield (
        "The steps' cut-offs came from backward induction on inner out-of-fold scores, for the lowest mean cost that "
        f"met the sensitivity aim and gave up at most {words.points(reflex.aims.tolerance)} of the full panel's "
        "specificity, or of the best that the steps could reach."
    )
    yield (
        f"To discount calls that were right by luck, a patient's diagnosis counted for {words.aim(steps.LABEL_SHARE)} "
        "there, and the best estimate of their risk for the rest; at an early step, that step's own risk counted for "
        f"{words.aim(steps.OWN_SHARE)} of the whole."
    )
    allowed = "no more cases" if findings.params.evaluation.threshold == "conservative" else "one more case"
    yield f"By the diagnoses alone, the protocol could miss {allowed} than the full panel in the training rows."
    down, up = steps.MARGIN_DOWN, steps.MARGIN_UP
    yield (
        f"Each early step's zone of doubt was then widened by {down:g} standard errors of the mean score downwards, "
        f"and by {up:g} upwards."
    )


def points(findings: Findings) -> Iterator[str]:
    if findings.panel.points and findings.is_informative:
        yield (
            "For the points table, features were cut into bands that follow the recommended panel's model, and "
            "logistic coefficients were rounded to whole points. It too was learned anew in each fold."
        )
