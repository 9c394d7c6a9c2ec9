dist_doc_DATA = \
	docs/benchmarks.md \
	docs/building.md \
	docs/file-formats.md
