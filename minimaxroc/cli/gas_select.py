from minimaxroc.cli.command import Command
from minimaxroc.options.gas import REFUSED, GasOptions

COMMAND = Command(
    name="gas-select",
    summary="Select a small panel of features by Greedy AUC Stepwise, and validate it.",
    description="Writes a row for each step. Candidates are every numeric column, or those named "
    "with -s. Trust cv_auc, not train_auc: it repeats the whole selection inside each fold. Equal "
    "candidates are ranked by the model's own loss, and then by column order.",
    examples=(
        "minimaxroc gas-select wdbc.tsv -l diagnosis -k 5",
        "minimaxroc gas-select wdbc.tsv -l diagnosis -k 3 --stable 20 --save panel.json",
        "minimaxroc gas-select wdbc.tsv -l diagnosis -s 'worst *' -k 2 --model svm --kernel rbf",
    ),
    options=GasOptions,
    refused=(*REFUSED, "direction"),
    columns={
        "step, feature": "The features in the order chosen; those of --keep are step 0.",
        "train_auc, gain": "The AUC on the training rows after this step, and its rise.",
        "objective": "The value of --objective after this step.",
        "coefficient": "In the final model, on the input's scale. NA for a kernel, and for a "
        "feature of three or more categories.",
        "cv_auc, cv_auc_sd": "The mean and SD of the folds' held-out AUCs. The last row is for the "
        "model that each fold returned; an earlier row k, for its best of at most k features.",
        "cv_sensitivity, cv_specificity": "Held out, at the cut that each fold chose for itself.",
        "frequency": "The share of folds that chose this feature.",
        "cv_auc_low, cv_auc_high": "An interval for the panel's true AUC, made to hold it at least "
        "90% of the time.",
        "odds_ratio_per_sd": "In the final logistic model, for a rise of one training SD.",
        "cv_gain, cv_gain_low, cv_gain_high": "With --keep: cv_auc less that of the kept features "
        "alone, and its interval.",
        "p_value": "With --permutations: for the last row's cv_auc, or with --keep its cv_gain.",
    },
)
