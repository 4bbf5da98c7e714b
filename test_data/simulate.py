"""Writes the simulated files of the recipes: python test_data/simulate.py"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent


def write(name: str, rows: Iterable[Iterable[object]], separator: str = "\t") -> None:
    (FOLDER / name).write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))


def expression(random: np.random.Generator) -> None:
    """Six of 200 genes differ between tumour and normal tissue."""
    samples = [f"S{number:03}" for number in range(1, 81)]
    is_tumor = random.permutation(80) < 40
    levels = random.normal(8, 1.5, (200, 1)) + random.normal(0, 0.7, (200, 80))
    levels[[6, 22, 41, 87, 120, 163]] += np.outer([1.2, -1.0, 0.9, 0.8, -0.7, 0.6], is_tumor)
    genes = [[f"GENE{n:03}", *(f"{x:.2f}" for x in row)] for n, row in enumerate(levels, 1)]
    write("expression.tsv", [["gene", *samples], *genes])
    sheet = [
        [samples[i], "tumor" if is_tumor[i] else "normal", "AB"[i % 2], random.integers(35, 80)]
        for i in random.permutation(80)
    ]
    write("samples.csv", [["sample", "status", "batch", "age"], *sheet], ",")


def variants(random: np.random.Generator) -> None:
    scores = [["#chr", "pos", "ref", "alt", "gene", "SIFT_score", "REVEL_score", "CADD_score"]]
    truth = [["CHROM", "POS", "REF", "ALT", "CLNSIG", "stars"]]
    for position in np.sort(random.choice(900_000, 400, replace=False)) + 100_000:
        key = ["17", position, *random.choice(list("ACGT"), 2, replace=False)]
        harmful = random.random() < 0.4
        effect = random.normal(1.1 if harmful else -1.1)
        sift = [f"{1 / (1 + np.exp(effect + 2 + random.normal(0, 1.8))):.3f}" for _ in range(2)]
        revel = f"{1 / (1 + np.exp(-effect - random.normal(0, 0.5))):.3f}"
        scores.append([
            *key,
            "GENE" + "ABC"[(position - 100_000) // 300_000],
            random.choice([sift[0], ";".join(sift), f".;{sift[0]}"]),
            "." if random.random() < 0.08 else revel,
            f"{max(0, 19 + 5 * effect + random.normal(0, 5)):.1f}",
        ])  # fmt: skip
        sure = ["Pathogenic", "Likely_pathogenic"] if harmful else ["Benign", "Likely_benign"]
        verdict = random.choice([*sure, "Uncertain_significance"], p=[0.55, 0.3, 0.15])
        truth.append([*key, verdict, random.choice(4, p=[0.1, 0.5, 0.3, 0.1])])
    write("predictors.tsv", scores)
    write("clinvar.tsv", truth)


def homology(random: np.random.Generator) -> None:
    """A search for a family of 60 among 500 proteins, which misses a few of its members."""
    strength = np.concatenate([random.normal(4.6, 0.8, 60), random.normal(3.0, 0.35, 440)])
    names = [f"prot{number:03}" for number in random.permutation(500) + 1]
    best = [(name, bits) for name, bits in zip(names, np.exp(strength)) if bits > 27]
    hits = sorted(best + [(name, bits * 0.6) for name, bits in best[:20] if bits > 50])
    blast = []
    for name, bits in hits:
        length, identity = int(30 + bits), min(0.95, 0.22 + bits / 900)
        alignment = [length, round(length * (1 - identity)), 0, 1, length, 11, 10 + length]
        evalue = f"{4e7 * 2**-bits:.2e}"
        blast.append([name, "kinase", f"{100 * identity:.3f}", *alignment, evalue, f"{bits:.1f}"])
    write("hits.blast", blast)
    write("family.txt", [[name] for name in sorted(names[:60])])


def screen(random: np.random.Generator) -> None:
    """A dropout screen of 500 genes, of which the first 80 are essential."""
    genes = [f"GENE{number:03}" for number in random.permutation(500) + 1]
    change = random.normal(0, 0.5, 500) - np.append(random.gamma(4, 0.4, 80), np.zeros(420))
    chance = np.minimum(1, np.exp(3 * change + random.normal(-1, 1.2, 500)))
    rows = [[g, 4, f"{p:.4g}", f"{lfc:.3f}"] for g, p, lfc in zip(genes, chance, change)]
    write("screen.tsv", [["id", "num", "neg|score", "neg|lfc"], *sorted(rows)])
    write("essential.txt", [["GENE"], *([gene] for gene in sorted(genes[:60]))])
    write("nonessential.txt", [["GENE"], *([gene] for gene in sorted(genes[80:200]))])


def polygenic(random: np.random.Generator) -> None:
    rows: list[list[object]] = [["FID", "IID", "PHENO", "CNT", "CNT2", "SCORE"]]
    sheet = [["IID", "status", "ancestry"]]
    for number in range(1, 401):
        name, is_case, group = f"p{number:03}", random.random() < 0.35, "AB"[number % 3 == 0]
        score = random.normal(is_case * (0.9 if group == "A" else 0.4)) / 200
        phenotype = -9 if random.random() < 0.03 else 1 + is_case
        rows.append([name, name, phenotype, 400, random.integers(90, 130), f"{score:.6f}"])
        sheet.append([name, {-9: "NA", 1: "control", 2: "case"}[phenotype], group])
    write("prs.profile", [[f"{cell:>6}" for cell in row] for row in rows], " ")
    write("phenotypes.tsv", sheet)


def write_vcf(name: str, contig: str, info: Iterable[str], records: Iterable[list[object]]) -> None:
    """Each of `info` is a field's ID, Number, Type and Description, split by spaces."""
    declaration = '##INFO=<ID={},Number={},Type={},Description="{}">'
    header = ["##fileformat=VCFv4.2", f"##contig=<ID={contig},length=83257441>"]
    header += [declaration.format(*field.split(" ", 3)) for field in info]
    titles = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"]
    write(name, [*([line] for line in header), titles, *([contig, *row] for row in records)])


def annotated(random: np.random.Generator) -> None:
    """300 missense variants, each in two transcripts of its gene."""
    statuses = [
        "no_assertion_criteria_provided",
        "criteria_provided,_single_submitter",
        "criteria_provided,_multiple_submitters,_no_conflicts",
        "reviewed_by_expert_panel",
    ]
    scored, classified = [], []
    for position in np.sort(random.choice(900_000, 300, replace=False)) + 100_000:
        ref, alt = random.choice(list("ACGT"), 2, replace=False)
        harmful, gene = random.random() < 0.4, "GENE" + "ABC"[(position - 100_000) // 300_000]
        effect = random.normal(1.1 if harmful else -1.1)
        cadd, entries = max(0, 19 + 5 * effect + random.normal(0, 5)), []
        for canonical in "YES", "":
            sift = round(1 / (1 + np.exp(effect + 2 + random.normal(0, 1.8))), 2)
            word = "deleterious" if sift < 0.05 else "tolerated"
            entries.append(f"{alt}|missense_variant|{gene}|{canonical}|{word}({sift})|{cadd:.1f}")
        revel = f"REVEL={1 / (1 + np.exp(-effect - random.normal(0, 0.5))):.3f};"
        record = [position, ".", ref, alt, ".", "."]
        scored.append([*record, revel * (random.random() > 0.08) + "CSQ=" + ",".join(entries)])
        sure = "Pathogenic" if harmful else "Benign"
        likely = f"Likely_{sure.lower()}"
        terms = [sure, likely, f"{sure}/{likely}", "Uncertain_significance"]
        verdict = random.choice(terms, p=[0.35, 0.25, 0.25, 0.15])
        status = random.choice(statuses, p=[0.1, 0.4, 0.4, 0.1])
        classified.append([*record, f"CLNSIG={verdict};CLNREVSTAT={status}"])
    parts = "Allele|Consequence|SYMBOL|CANONICAL|SIFT|CADD_PHRED"
    info = ["REVEL A Float Simulated score", f"CSQ . String Simulated annotations. Format: {parts}"]
    write_vcf("annotated.vcf", "chr17", info, scored)
    info = ["CLNSIG . String Made-up classification", "CLNREVSTAT . String Made-up review status"]
    write_vcf("clinvar.vcf", "17", info, classified)


def calls(random: np.random.Generator) -> None:
    """A caller that misses a few true variants, and does worse on indels."""
    called, truth = [], []
    for position in np.sort(random.choice(900_000, 400, replace=False)) + 100_000:
        ref, alt = random.choice(list("ACGT"), 2, replace=False)
        is_indel, is_true = random.random() < 0.3, random.random() < 0.7
        variant = [position, ".", ref, ref + alt if is_indel else alt]
        quality = np.exp(random.normal(4.2 - 0.7 * is_indel if is_true else 2.7, 0.5))
        if is_true:
            truth.append([*variant, ".", "PASS", "."])
        if not is_true or random.random() > (0.12 if is_indel else 0.04):
            called.append([*variant, f"{quality:.1f}", ".", f"DP={random.poisson(30)}"])
    write_vcf("calls.vcf", "chr17", ["DP 1 Integer Read depth"], called)
    write_vcf("truth.vcf", "chr17", [], truth)


def counts(random: np.random.Generator) -> None:
    """Reads of 120 microRNAs in two cohorts. Four differ in the cases, who are also older."""
    samples = [f"P{number:03}" for number in range(1, 201)]
    is_case = random.random(200) < 0.4
    levels = random.normal(3, 1.2, (120, 1)) + random.normal(0, 0.5, (120, 200))
    levels[[6, 20, 54, 98]] += np.outer([0.6, 0.55, -0.5, 0.4], is_case)
    reads = random.poisson(np.exp(levels + random.normal(0, 0.7, 200)))
    write("counts.tsv", [["mirna", *samples], *([f"miR-{n}", *r] for n, r in enumerate(reads, 1))])
    sheet = zip(
        samples,
        np.where(np.arange(200) < 120, "discovery", "validation"),
        np.where(is_case, "case", "control"),
        random.normal(55 + 6 * is_case, 9).round().astype(int),
        random.choice(["F", "M"], 200),
    )
    write("patients.csv", [["sample", "cohort", "status", "age", "sex"], *sheet], ",")


if __name__ == "__main__":
    simulations = [expression, variants, homology, screen, polygenic, annotated, calls, counts]
    for seed, simulate in enumerate(simulations):
        simulate(np.random.default_rng(seed))
