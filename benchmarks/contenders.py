"""One contender's whole job: `python contenders.py NAME ARGUMENT...`.

Each imports only what it needs, and prints its answer. Those that are timed from inside, with
their input already in memory, print the seconds first.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

STEPS = 10


def timed(work: Callable[[], object], runs: int = 1) -> None:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - started)
    print(min(times), answer)


def read(path: str) -> Any:
    import polars as pl

    return pl.read_parquet(path) if path.endswith("parquet") else pl.read_csv(path, separator="\t")


def arrays(path: str) -> tuple[Any, Any]:
    table = read(path)
    return table["score"].to_numpy(), table["label"].to_numpy() == 1


def scan(path: str) -> Any:
    import polars as pl

    return pl.scan_parquet(path) if path.endswith("parquet") else pl.scan_csv(path, separator="\t")


def print_auc(query: Any) -> None:
    """Sorts each class, and counts the negatives below each positive."""
    import numpy as np

    table = query.select("score", "label").collect()
    scores, labels = table["score"].to_numpy(), table["label"].to_numpy() == 1
    positives, negatives = np.sort(scores[labels]), np.sort(scores[~labels])
    below = sum(negatives.searchsorted(positives, side).sum() for side in ("left", "right"))
    print(below / (2 * len(positives) * len(negatives)))


def polars_numpy(path: str) -> None:
    print_auc(scan(path))


def polars_join(path: str, sheet: str) -> None:
    print_auc(scan(path).join(scan(sheet).rename({"status": "label"}), on="id"))


def polars_groups(path: str) -> None:
    import polars as pl

    label, positives = pl.col("label"), pl.col("label").sum()
    pairs = (pl.col("score").rank() * label).sum() - positives * (positives + 1) / 2
    aucs = scan(path).group_by("gene").agg(auc=pairs / (positives * (pl.len() - positives)))
    print(aucs.sort("gene").collect().write_csv(separator="\t"), end="")


def polars_scors(path: str) -> None:
    import scors

    table = scan(path).select("score", "label", "weight").collect()
    labels, weights = table["label"].to_numpy() == 1, table["weight"].to_numpy()
    print(scors.roc_auc(labels, table["score"].to_numpy(), weights=weights))


def ours_by_keywords(*words: str) -> None:
    """A command line's job through the Python API, once everything is imported."""
    import minimaxroc
    from minimaxroc.cli.arguments import ordinary_request

    command, files, given = ordinary_request(words)
    keywords = {
        name: value[0] if isinstance(value, list) and len(value) == 1 else value
        for name, value in given.items()
    }
    function, times = getattr(minimaxroc, command.name.replace("-", "_")), []
    while len(times) < 2 or (len(times) < 7 and sum(times) < 2):
        started = time.perf_counter()
        function(data=files, quiet=True, **keywords)
        times.append(time.perf_counter() - started)
    print(min(times))


def scors_in_memory(path: str) -> None:
    import scors

    scores, labels = arrays(path)
    timed(lambda: scors.roc_auc(labels, scores), 7)


def rapidstats_in_memory(path: str) -> None:
    from rapidstats.metrics import roc_auc

    scores, labels = arrays(path)
    timed(lambda: roc_auc(labels, scores), 7)


def ours_in_memory(path: str, function: str, column: str, bootstrap: str) -> None:
    import minimaxroc

    (scores, labels), analyse = arrays(path), getattr(minimaxroc, function)
    timed(lambda: analyse(score=scores, label=labels, bootstrap=bootstrap)[column][0], 7)


def evidence_loop(path: str, replicates: str) -> None:
    """The threshold of PP3_supporting. The windows are found once, and that is not timed."""
    import numpy as np

    scores, labels = arrays(path)
    low, high, random = scores.min(), scores.max(), np.random.default_rng(0)
    centres, halves = np.quantile(scores, np.linspace(1, 0, 1000), method="nearest"), []
    for centre in centres:
        half = np.sort(abs(scores - centre))[1:]
        inside = (np.minimum(centre + half, high) - np.maximum(centre - half, low)) / (2 * half)
        enough = np.arange(2, len(scores) + 1) >= max(100, 0.03 * len(scores)) * inside
        halves.append(half[enough.argmax()])
    odds = labels.sum() / (~labels).sum()

    def threshold() -> float:
        cuts = []
        for _ in range(int(replicates)):
            drawn = random.integers(len(scores), size=len(scores))
            values, positive, ratios = scores[drawn], labels[drawn], []
            for centre, half in zip(centres, halves):
                near = positive[abs(values - centre) <= half]
                ratios.append(near.sum() / max((~near).sum(), 1e-9) / odds)
            cuts.append(centres[np.argmax(np.array(ratios) < 1124 ** (1 / 8)) - 1])
        return float(np.quantile(cuts, 0.95))

    timed(threshold)


def pandas_sklearn(path: str) -> None:
    import numpy as np
    import pandas as pd
    from sklearn.metrics import roc_curve

    table = pd.read_csv(path, sep="\t", float_precision="round_trip")
    fpr, tpr, thresholds = roc_curve(table["label"], table["score"], drop_intermediate=False)
    print(thresholds[np.lexsort((fpr - tpr, -np.minimum(tpr, 1 - fpr)))[0]])


def pandas_roc(path: str, output: str) -> None:
    import pandas as pd
    from sklearn.metrics import roc_curve

    table = pd.read_csv(path, sep="\t", engine="pyarrow")
    fpr, tpr, thresholds = roc_curve(table["label"], table["score"], drop_intermediate=False)
    positives = int(table["label"].sum())
    negatives = len(table) - positives
    curve = pd.DataFrame({"threshold": thresholds, "tp": tpr * positives, "fp": fpr * negatives})
    curve[["tp", "fp"]] = curve[["tp", "fp"]].round().astype(int)
    curve = curve.assign(fn=positives - curve.tp, tn=negatives - curve.fp, tpr=tpr, fpr=fpr)
    curve.assign(precision=curve.tp / (curve.tp + curve.fp)).to_csv(output, sep="\t", index=False)


def pandas_mannwhitney(path: str, sheet: str) -> None:
    import pandas as pd
    from scipy.stats import false_discovery_control, mannwhitneyu

    genes = pd.read_csv(path, sep="\t", index_col=0, engine="pyarrow")
    labels = pd.read_csv(sheet, sep="\t", index_col=0)["label"][genes.columns].to_numpy() == 1
    values = genes.to_numpy()
    test = mannwhitneyu(values[:, labels], values[:, ~labels], axis=1, method="asymptotic")
    auc = test.statistic / labels.sum() / (~labels).sum()
    table = pd.DataFrame({"auc": auc, "p": test.pvalue}, genes.index)
    table["q"] = false_discovery_control(test.pvalue)
    print(table.sort_values("auc", ascending=False).to_csv(sep="\t"), end="")


def scaled_features(path: str) -> tuple[Any, Any]:
    table = read(path)
    values = table.drop("label").to_numpy()
    return (values - values.mean(axis=0)) / values.std(axis=0), table["label"].to_numpy()


def mlxtend(path: str, model: str) -> None:
    from mlxtend.feature_selection import SequentialFeatureSelector
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import SVC

    values, labels = scaled_features(path)
    classifier = SVC(kernel="linear") if model == "svm" else LogisticRegression()
    selector = SequentialFeatureSelector(classifier, STEPS, scoring="roc_auc", cv=0, n_jobs=-1)
    # The first run starts the worker processes.
    timed(lambda: selector.fit(values, labels).subsets_[3]["avg_score"], 2)


def sklearn_loop(path: str) -> None:
    from joblib import Parallel, delayed
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    values, labels = scaled_features(path)

    def auc(values: Any, columns: list[int]) -> float:
        model = LogisticRegression().fit(values[:, columns], labels)
        return float(roc_auc_score(labels, model.decision_function(values[:, columns])))

    chosen: list[int] = []
    with Parallel(-1) as parallel:
        for _ in range(STEPS):
            unused = [column for column in range(values.shape[1]) if column not in chosen]
            aucs = parallel(delayed(auc)(values, [*chosen, column]) for column in unused)
            chosen.append(unused[aucs.index(max(aucs))])
    print(max(aucs))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
