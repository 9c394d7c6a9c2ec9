dist_doc_DATA = \
	docs/architecture.md \
	docs/benchmarks.md \
	docs/building.md \
	docs/data.md \
	docs/extending.md \
	docs/file-formats.md \
	docs/models.md \
	docs/scaling.md \
	docs/tuning.md
