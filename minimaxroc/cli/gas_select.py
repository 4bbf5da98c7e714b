from minimaxroc.cli.command import Command
from minimaxroc.options.gas import REFUSED, GasOptions

COMMAND = Command(
    name="gas-select",
    summary="Choose a small panel of markers from many, and validate it.",
    description="Which few features together tell the classes apart, and how well on new samples? "
    "Greedy AUC Stepwise (GAS) adds, one at a time, the feature that raises the AUC most, and "
    "writes a row for each step. Quote cv_auc, not train_auc: it comes from repeating the whole "
    "selection without the samples that it is tested on. A tie goes to the feature that fits "
    "better, and then to the earlier column.",
    examples=(
        "minimaxroc gas-select wdbc.tsv -l diagnosis -k 5",
        "minimaxroc gas-select wdbc.tsv -l diagnosis -k 2 --keep 'mean radius'",
        "minimaxroc gas-select wdbc.tsv -l diagnosis -k 3 --stable 20 --save gas.json",
        "minimaxroc gas-select wdbc.tsv -l diagnosis -s 'worst *' -k 2 --model svm --kernel rbf",
    ),
    options=GasOptions,
    common="score exclude label positive labels subject transpose normalize max_features keep "
    "stable save output",
    refused=(*REFUSED, "direction"),
    columns={
        "step, feature": "The features in the order chosen; those of --keep are step 0.",
        "train_auc, gain": "The AUC after this step on the samples that chose it, and its rise. It "
        "is too optimistic.",
        "objective": "The value of --objective after this step.",
        "coefficient": "The feature's weight in the final model, per unit of the input. NA for a "
        "non-linear kernel, and for a feature with three or more categories.",
        "cv_auc, cv_auc_sd": "The AUC on held-out samples: its mean and SD over the folds. The "
        "last row is for each fold's final model; an earlier row k is for its best model of at "
        "most k features.",
        "cv_sensitivity, cv_specificity": "The rates on held-out samples, at the cut that each "
        "fold chose for itself.",
        "frequency": "The share of folds that chose this feature.",
        "cv_auc_low, cv_auc_high": "An interval for the panel's true AUC, made to hold it at least "
        "90% of the time.",
        "odds_ratio_per_sd": "In the final logistic model, how the odds multiply when the feature "
        "rises by one standard deviation.",
        "cv_gain, cv_gain_low, cv_gain_high": "With --keep: how much the panel adds to the "
        "held-out AUC of the kept features alone, and its interval.",
        "p_value": "With --permutations: for the last row's cv_auc, or with --keep its cv_gain.",
    },
)
