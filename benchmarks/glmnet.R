# Times glmnet on the case in a folder: Rscript glmnet.R FOLDER THRESH REPEATS
# Writes the seconds of each run, the extra peak memory in bytes, and the coefficients, all as doubles.
suppressMessages(library(glmnet))
args <- commandArgs(TRUE)
read <- function(name) readBin(path <- file.path(args[1], name), "double", file.size(path) / 8)
write <- function(values, name) writeBin(as.double(values), file.path(args[1], name))
memory <- function(field) 1024 * as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))

y <- read("y"); lams <- read("lams"); settings <- read("settings")  # columns, l1_ratio, standardise, folds
X <- if (file.exists(file.path(args[1], "row"))) {
  Matrix::sparseMatrix(read("row") + 1, read("col") + 1, x = read("X"), dims = c(length(y), settings[1]))
} else matrix(read("X"), ncol = settings[1], byrow = TRUE)
glmnet.control(fdev = 0, devmax = 1)
fit <- function(f, ...) f(X, y, family = if (max(y) > 1) "multinomial" else "binomial", alpha = settings[2],
  lambda = lams / length(y), standardize = settings[3] > 0, control = list(thresh = as.double(args[2]), maxit = 1e7), ...)

invisible(gc()); cat("5", file = "/proc/self/clear_refs"); before <- memory("VmRSS")
seconds <- NULL
for (run in seq_len(as.integer(args[3]))) {
  start <- Sys.time()
  model <- if (settings[4] > 0) fit(cv.glmnet, nfolds = settings[4])$glmnet.fit else fit(glmnet)
  seconds <- c(seconds, as.double(Sys.time() - start, units = "secs"))
  if (run == 1) write(memory("VmHWM") - before, "peak")
}
write(seconds, "seconds")
write(unlist(lapply(if (max(y) > 1) coef(model) else list(coef(model)), as.matrix)), "beta")
