dist_doc_DATA = \
	docs/architecture.md \
	docs/benchmarks.md docs/benchmarks.svg \
	docs/building.md \
	docs/clusters.md \
	docs/command-line.md \
	docs/data.md \
	docs/extending.md \
	docs/file-formats.md \
	docs/finishing.md \
	docs/generated-data.md \
	docs/judging.md \
	docs/large-data.md \
	docs/library.md \
	docs/losses.md \
	docs/models.md \
	docs/modes.md \
	docs/other-tools.md \
	docs/python.md \
	docs/recommending.md \
	docs/scaling.md \
	docs/scaling-study.md docs/default-fits.svg docs/scaling.svg \
	docs/serving.md \
	docs/sparse-and-arrays.md \
	docs/text.md \
	docs/theory.md docs/theory.svg \
	docs/tuning.md \
	docs/updating.md \
	docs/upgrading.md

examplesdir = $(docdir)/examples
dist_examples_DATA = \
	docs/examples/arrays.c \
	docs/examples/poisson.c \
	docs/examples/scores.py \
	docs/examples/serve.c \
	docs/examples/steering.cpp \
	docs/examples/threads.c
