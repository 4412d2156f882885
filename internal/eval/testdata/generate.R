# Writes r.json: the answers of the programs that the paper used, on random input.
# Run here with `Rscript generate.R`; conda-forge has r-clusterr and r-jsonlite.
library(ClusterR)
set.seed(1)

# Five of the fifteen measures are only ever printed, to four decimals.
agreement <- function(classes, clusters) {
  printed <- capture.output(external_validation(classes, clusters, summary_stats = TRUE))
  values <- as.numeric(sub(".*:", "", grep(":", printed, value = TRUE)))
  names(values) <- c("PUR", "E", "NMI", "VI", "NVI", "SPE", "SENS", "P", "R", "F1", "RI", "ARI", "JI", "FMI", "MM")
  list(classes = classes, clusters = clusters, scores = as.list(values[is.finite(values)]))
}
noisy <- function(n, classes, clusters, kept) {
  truth <- sample(classes, n, replace = TRUE)
  agreement(truth, ifelse(runif(n) < kept, truth, sample(clusters, n, replace = TRUE)))
}

# With few levels nearly every merge is a tie.
linkage <- function(n, k, levels) {
  distances <- as.dist(matrix(sample(levels, n * n, replace = TRUE), n))
  list(k = k, distances = as.vector(distances), clusters = cutree(hclust(distances, "complete"), k) - 1)
}

cases <- list(
  agreement = list(
    noisy(25, 3, 3, 0.7), noisy(60, 8, 2, 0), noisy(60, 2, 20, 0.4), noisy(120, 12, 12, 0.9), noisy(30, 4, 4, 1),
    agreement(c(1, 1, 2, 2, 3), rep(1, 5)), agreement(c(1, 1, 2, 2, 3), 1:5), agreement(rep(1, 4), rep(1, 4))
  ),
  linkage = list(linkage(12, 3, 2), linkage(25, 6, 3), linkage(25, 2, 10), linkage(30, 9, c(1:3, rep(9, 30))), linkage(8, 8, 5))
)
lines <- sapply(cases, function(kind) paste(sapply(kind, jsonlite::toJSON, auto_unbox = TRUE, digits = NA), collapse = ",\n"))
cat("{", paste0('"', names(cases), '": [\n', lines, "\n]", collapse = ",\n"), "}\n", sep = "", file = "r.json")
