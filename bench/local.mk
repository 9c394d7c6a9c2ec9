EXTRA_PROGRAMS += bench/limits
CLEANFILES += bench/limits
bench_limits_SOURCES = bench/limits.c bench/peak.c bench/peak.h
bench_limits_LDADD = libinternal.la

EXTRA_PROGRAMS += bench/serving
CLEANFILES += bench/serving
bench_serving_SOURCES = bench/serving.c
bench_serving_LDADD = libinternal.la

CLEANFILES += gaps-dense.svg gaps-sparse.svg

EXTRA_DIST += \
	bench/README.md \
	bench/gap_plot.py \
	bench/measuring.py \
	bench/pages.py \
	bench/peers/fit_in_python.py \
	bench/peers/liblinear_objective.py \
	bench/peers/libmf.R \
	bench/peers/pytorch.py \
	bench/peers/pytorch_layers.py \
	bench/peers/scikit.py \
	bench/peers/scikit_exact.py \
	bench/peers/scikit_pca.py \
	bench/peers/wabbit.py \
	bench/rivals.py \
	bench/rows_dense.py \
	bench/rows_optimum.py \
	bench/rows_release.py \
	bench/rows_robustness.py \
	bench/rows_serving.py \
	bench/rows_sparse.py \
	bench/rows_text.py \
	bench/run.py \
	bench/scaling.py \
	bench/server_study.py \
	bench/setting.py \
	bench/table.py

if HAVE_MPI
bench_mpi = --mpi
endif

# make bench BENCH='--only mlp --repeats 5'
.PHONY: bench
bench: drove$(EXEEXT) bench/limits$(EXEEXT) bench/serving$(EXEEXT)
	@python3 -B $(srcdir)/bench/run.py $(bench_mpi) $(BENCH)

# make server-study STUDY='--machine server.xml --threads 1,16,64'
.PHONY: server-study
CLEANFILES += server-study.html
server-study: drove$(EXEEXT)
	@python3 -B $(srcdir)/bench/server_study.py $(STUDY)
