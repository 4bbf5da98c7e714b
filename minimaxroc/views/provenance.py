"""How a saved model was made, in words. Its file, of any version, says it in options' terms."""

import re

from minimaxroc.saved import SavedModel

_OBJECTIVES = {
    "auc": "to raise the training AUC",
    "gini": "to raise the training Gini coefficient",
    "chi2": "to raise the largest chi-squared statistic of call against class",
    "aic": "to lower Akaike's information criterion",
    "bic": "to lower the Bayesian information criterion",
    "cv-auc": "to raise the AUC over inner cross-validation folds",
}
_KERNELS = {
    "linear": "a linear kernel",
    "rbf": "a radial basis function kernel",
    "poly": "a polynomial kernel",
    "sigmoid": "a sigmoid kernel",
}
# What the cut of each criterion does, to follow "the threshold".
AIMS = {
    "minimax": "has the highest accuracy at the least favourable prevalence",
    "equal": "brings sensitivity and specificity closest together",
    "youden": "has the largest sum of sensitivity and specificity (Youden's index)",
    "closest": "lies closest to the top left corner of the ROC plot",
    "product": "has the largest product of sensitivity and specificity",
    "f1": "has the highest F1 score",
    "mcc": "has the highest Matthews correlation",
    "kappa": "has the highest Cohen's kappa",
    "ppv": "has the highest positive predictive value",
    "npv": "has the highest negative predictive value",
}
_METRICS = {
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "f1": "F1 score",
    "mcc": "Matthews correlation",
    "kappa": "Cohen's kappa",
    "youden": "Youden's index",
    "minimax": "worst-case accuracy",
    "product": "product of sensitivity and specificity",
}


def how_made(model: SavedModel) -> str:
    text, _, cut = model.method.rstrip(".").partition("; its cut chosen by the criterion ")
    # Files that name their maker record every cut but the minimax one.
    cut = cut or "minimax" * bool(model.made_by)
    text = re.sub(
        r"by the objective ([\w-]+)",
        lambda found: f"one at a time {_OBJECTIVES.get(found[1], 'by ' + found[1])}",
        text,
    )
    text = text.replace("(ridge 0)", "without a penalty")
    text = re.sub(r"\(ridge (\S+)\)", r"with a ridge penalty of \1", text)
    text = re.sub(
        r"\((\S+) kernel, cost (\S+)\)",
        lambda found: (
            f"with {_KERNELS.get(found[1], 'the kernel function ' + found[1])} and C = {found[2]}"
        ),
        text,
    )
    text = re.sub(r" on ([\d,]+ samples)", r", fitted to \1", text)
    return f"{text}; on those samples its threshold {_cut(cut)}" if cut else text


def _cut(record: str) -> str:
    criterion, *conditions = record.split(", ")
    aim = AIMS.get(criterion, f"has the highest {criterion}")
    if criterion == "minimax" and "cost ratio" in record:
        aim = "has the lowest expected cost in the worst case"
    given = " and ".join(map(_condition, conditions))
    return f"{aim}, given {given}" if given else aim


def _condition(record: str) -> str:
    if record.startswith("cost ratio "):
        return f"a miss costing {record.removeprefix('cost ratio ')} times a false alarm"
    name, _, amount = record.partition(" ")
    return f"{'a ' * (name == 'prevalence')}{_METRICS.get(name, name)} of {amount}"
