# Rscript proc.R TABLE threshold|auc REPLICATES prints the seconds, and the interval's upper end.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.delim(arguments[1])
replicates <- as.integer(arguments[3])
curve <- pROC::roc(table$label, table$score, direction = "<", quiet = TRUE)
set.seed(0)
seconds <- system.time(
  upper <- if (arguments[2] == "auc") {
    pROC::ci.auc(curve, method = "bootstrap", boot.n = replicates, progress = "none")[3]
  } else {
    pROC::ci.coords(curve, "best", best.method = "closest.topleft", ret = "threshold",
                    best.policy = "random", boot.n = replicates, progress = "none")$threshold[3]
  }
)[["elapsed"]]
cat(seconds, upper, "\n")
