# LIBMF, through recosystem: Rscript libmf.R TRAIN TEST RANK EPOCHS THREADS
#
# A fit also shuffles and blocks the ratings, so an epoch's time is the difference between a long
# fit and a short one. The ratings and the model stay in memory.
suppressPackageStartupMessages(library(recosystem))

arguments <- commandArgs(trailingOnly = TRUE)
rank <- as.integer(arguments[3])
epochs <- as.integer(arguments[4])
threads <- as.integer(arguments[5])

read_ratings <- function(path) {
    scan(path, list(user = 0L, item = 0L, rating = 0), flush = TRUE, quiet = TRUE)
}

train <- read_ratings(arguments[1])
test <- read_ratings(arguments[2])
model <- Reco()

# Unseeded, recosystem's factors never grow apart, and it fits no better than rank 1.
set.seed(1)

# drove's default, which is for standardised ratings, in LIBMF's units.
penalty <- 0.07 * sd(train$rating)

seconds_to_fit <- function(iterations) {
    options <- list(dim = rank, niter = iterations, costp_l2 = penalty, costq_l2 = penalty,
                    nthread = threads, nbin = max(20, 2 * threads + 1), verbose = FALSE)
    ratings <- data_memory(train$user, train$item, train$rating)
    system.time(model$train(ratings, opts = options))[["elapsed"]]
}

short <- min(seconds_to_fit(1), seconds_to_fit(1))
long <- min(seconds_to_fit(epochs), seconds_to_fit(epochs))
predictions <- model$predict(data_memory(test$user, test$item), out_memory())

cat(sprintf('{"epoch": %g, "rmse": %g}\n', (long - short) / (epochs - 1),
            sqrt(mean((predictions - test$rating)^2))))
