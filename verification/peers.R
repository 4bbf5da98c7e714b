# Usage: Rscript peers.R TABLES.csv ANSWERS.csv
# Writes what pROC, cutpointr and OptimalCutpoints say of each table: table, name, value.
suppressPackageStartupMessages(for (name in c("pROC", "cutpointr", "OptimalCutpoints")) loadNamespace(name))
options(warn = -1)
paths <- commandArgs(trailingOnly = TRUE)

curve_of <- function(rows, score) {
  pROC::roc(rows$label, rows[[score]], levels = c(0, 1), direction = "<", quiet = TRUE)
}

from_proc <- function(rows) {
  a <- curve_of(rows, "a")
  interval <- pROC::ci.auc(a, method = "delong")
  paired <- pROC::roc.test(a, curve_of(rows, "b"), method = "delong", paired = TRUE)
  sites <- lapply(split(rows, rows$site), curve_of, "a")
  unpaired <- pROC::roc.test(sites[[1]], sites[[2]], method = "delong", paired = FALSE)
  partial <- function(...) as.numeric(pROC::auc(a, partial.auc = c(1, 0.8), ...))
  best <- function(method) pROC::coords(a, "best", best.method = method)
  c(
    auc = interval[2], auc_low = interval[1], auc_high = interval[3],
    partial_fpr = partial(), partial_tpr = partial(partial.auc.focus = "sensitivity"),
    mcclish = partial(partial.auc.correct = TRUE),
    paired_z = unname(paired$statistic), paired_p = paired$p.value,
    paired_low = paired$conf.int[1], paired_high = paired$conf.int[2],
    unpaired_t = unname(unpaired$statistic), unpaired_p = unpaired$p.value,
    youden_midpoint = max(best("youden")$threshold),
    closest = with(best("closest.topleft"), sqrt((1 - sensitivity)^2 + (1 - specificity)^2))[1]
  )
}

from_cutpointr <- function(rows) {
  optimum <- function(metric, method = cutpointr::maximize_metric) {
    found <- method(rows, "a", "label", metric_func = metric, pos_class = 1, neg_class = 0,
                    direction = ">=", tol_metric = 0, use_midpoints = FALSE)
    unlist(found[setdiff(names(found), c("optimal_cutpoint", "roc_curve"))], use.names = FALSE)[1]
  }
  c(
    youden = optimum(cutpointr::youden), accuracy = optimum(cutpointr::accuracy),
    f1 = optimum(cutpointr::F1_score), kappa = optimum(cutpointr::cohens_kappa),
    product = optimum(cutpointr::prod_sens_spec),
    equal = optimum(cutpointr::abs_d_sens_spec, cutpointr::minimize_metric)
  )
}

from_optimal_cutpoints <- function(rows) {
  suppressPackageStartupMessages(library(OptimalCutpoints))
  cut_by <- function(method) {
    optimal.cutpoints(
      X = "a", status = "label", tag.healthy = 0, methods = method, data = rows,
      control = control.cutpoints(valueSe = 0.8), trace = FALSE
    )[[method]]$Global$optimal.cutoff
  }
  minimax <- cut_by("MaxSpSe")
  c(
    minimax = min(minimax$Se[[1]], minimax$Sp[[1]]),
    specificity_at_sensitivity = cut_by("MinValueSe")$Sp[[1]]
  )
}

tables <- read.csv(paths[1])
answers <- lapply(split(tables, tables$table), function(rows) {
  values <- c(from_proc(rows), from_cutpointr(rows), from_optimal_cutpoints(rows))
  data.frame(table = rows$table[1], name = names(values), value = values)
})
write.csv(do.call(rbind, answers), paths[2], row.names = FALSE)
