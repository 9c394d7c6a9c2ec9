libinternal_la_SOURCES += \
	src/formats/columns.c src/formats/columns.h \
	src/formats/foreign.c src/formats/foreign.h \
	src/formats/format.h \
	src/formats/lookalike.c src/formats/lookalike.h \
	src/formats/read.c src/formats/read.h \
	src/formats/with_features.c src/formats/with_features.h \
	src/formats/arrays/array_file.c src/formats/arrays/array_file.h \
	src/formats/arrays/array_items.c \
	src/formats/arrays/grid.c \
	src/formats/arrays/idx.c \
	src/formats/arrays/npy.c \
	src/formats/io/blocks.c src/formats/io/blocks.h \
	src/formats/io/collector.c src/formats/io/collector.h \
	src/formats/io/csv_text.c src/formats/io/csv_text.h \
	src/formats/io/decimal.c src/formats/io/decimal.h \
	src/formats/io/decompress.c \
	src/formats/io/digits.h \
	src/formats/io/layer.c src/formats/io/layer.h \
	src/formats/io/offset.c src/formats/io/offset.h \
	src/formats/io/parallel_reader.c src/formats/io/parallel_reader.h \
	src/formats/io/stream.c src/formats/io/stream.h \
	src/formats/io/text.c src/formats/io/text.h \
	src/formats/labels/label_file.c src/formats/labels/label_file.h \
	src/formats/labels/label_text.c src/formats/labels/label_text.h \
	src/formats/labels/labels.c src/formats/labels/labels.h \
	src/formats/labels/unlabelled.c src/formats/labels/unlabelled.h \
	src/formats/libsvm/block.c src/formats/libsvm/block.h \
	src/formats/libsvm/fast_path.c src/formats/libsvm/fast_path.h \
	src/formats/libsvm/libsvm.c \
	src/formats/libsvm/recognise.c src/formats/libsvm/recognise.h \
	src/formats/libsvm/tally.c src/formats/libsvm/tally.h \
	src/formats/libsvm/words.h \
	src/formats/packed/blocks.c \
	src/formats/packed/map.c \
	src/formats/packed/pack.c \
	src/formats/packed/packed.c src/formats/packed/packed.h \
	src/formats/packed/paging.c \
	src/formats/packed/shape.c \
	src/formats/ratings/block.c src/formats/ratings/block.h \
	src/formats/ratings/entities.c src/formats/ratings/entities.h \
	src/formats/ratings/fields.c src/formats/ratings/fields.h \
	src/formats/ratings/in_memory.c src/formats/ratings/in_memory.h \
	src/formats/ratings/ratings.c \
	src/formats/safetensors/derived_json.c src/formats/safetensors/derived_json.h \
	src/formats/safetensors/read.c \
	src/formats/safetensors/safetensors.h \
	src/formats/safetensors/schema_json.c src/formats/safetensors/schema_json.h \
	src/formats/safetensors/write.c \
	src/formats/table/table.c src/formats/table/table.h \
	src/formats/table/parse/boundaries.c \
	src/formats/table/parse/categories.c src/formats/table/parse/categories.h \
	src/formats/table/parse/cell.c src/formats/table/parse/cell.h \
	src/formats/table/parse/column_rows.c src/formats/table/parse/column_rows.h \
	src/formats/table/parse/content.c src/formats/table/parse/content.h \
	src/formats/table/parse/encode.c \
	src/formats/table/parse/fold.c src/formats/table/parse/fold.h \
	src/formats/table/parse/marks.c src/formats/table/parse/marks.h \
	src/formats/table/parse/missing_label.c \
	src/formats/table/parse/number.c src/formats/table/parse/number.h \
	src/formats/table/parse/records.c src/formats/table/parse/records.h \
	src/formats/table/parse/row_encoder.c src/formats/table/parse/row_encoder.h \
	src/formats/table/parse/rows.c src/formats/table/parse/rows.h \
	src/formats/table/parse/short_number.h \
	src/formats/table/parse/spelling_cache.c src/formats/table/parse/spelling_cache.h \
	src/formats/table/sniff/binding.c \
	src/formats/table/sniff/crossing.c \
	src/formats/table/sniff/extend.c src/formats/table/sniff/extend.h \
	src/formats/table/sniff/first_pass.c src/formats/table/sniff/first_pass.h \
	src/formats/table/sniff/frame.c src/formats/table/sniff/frame.h \
	src/formats/table/sniff/header.c \
	src/formats/table/sniff/learn.c \
	src/formats/table/sniff/lookup.c \
	src/formats/table/sniff/overruled.c \
	src/formats/table/sniff/roles.c \
	src/formats/table/sniff/sample.c src/formats/table/sniff/sample.h \
	src/formats/table/sniff/spellings.c src/formats/table/sniff/spellings.h \
	src/formats/table/sniff/survey.c src/formats/table/sniff/survey.h

check_PROGRAMS += tests/formats/run
TESTS += tests/formats/run
tests_formats_run_LDADD = $(TEST_LIBS)
tests_formats_run_SOURCES = \
	tests/formats/main.c \
	tests/formats/test_memory.c \
	tests/formats/test_read.c \
	tests/formats/arrays/test_grid.c \
	tests/formats/io/test_decimal.c \
	tests/formats/io/test_stream.c \
	tests/formats/labels/test_labels.c \
	tests/formats/libsvm/test_libsvm.c \
	tests/formats/ratings/test_ratings.c \
	tests/formats/table/test_blocks.c \
	tests/formats/table/test_columns.c \
	tests/formats/table/test_table.c \
	tests/formats/table/test_values.c
