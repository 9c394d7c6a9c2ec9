# Streams, labels, and the formats of sparse rows and arrays.
libinternal_la_SOURCES += \
	src/formats/foreign.c src/formats/foreign.h \
	src/formats/format.h \
	src/formats/lookalike.c src/formats/lookalike.h \
	src/formats/read.c src/formats/read.h \
	src/formats/arrays/array_file.c src/formats/arrays/array_file.h \
	src/formats/arrays/array_items.c \
	src/formats/arrays/grid.c src/formats/arrays/grid.h \
	src/formats/arrays/idx.c \
	src/formats/arrays/npy.c \
	src/formats/io/blocks.c src/formats/io/blocks.h \
	src/formats/io/decimal.c src/formats/io/decimal.h \
	src/formats/io/decompress.c \
	src/formats/io/digits.h \
	src/formats/io/layer.c src/formats/io/layer.h \
	src/formats/io/stream.c src/formats/io/stream.h \
	src/formats/io/text.c src/formats/io/text.h \
	src/formats/labels/label_file.c src/formats/labels/label_file.h \
	src/formats/labels/label_text.c src/formats/labels/label_text.h \
	src/formats/labels/labels.c src/formats/labels/labels.h \
	src/formats/libsvm/block.c src/formats/libsvm/block.h \
	src/formats/libsvm/libsvm.c \
	src/formats/libsvm/loader.h \
	src/formats/libsvm/plain.c src/formats/libsvm/plain.h \
	src/formats/libsvm/recognise.c src/formats/libsvm/recognise.h \
	src/formats/libsvm/rounds.c \
	src/formats/libsvm/words.h \
	src/formats/packed/blocks.c \
	src/formats/packed/map.c \
	src/formats/packed/pack.c \
	src/formats/packed/packed.c src/formats/packed/packed.h \
	src/formats/packed/paging.c \
	src/formats/ratings/block.c src/formats/ratings/block.h \
	src/formats/ratings/entities.c src/formats/ratings/entities.h \
	src/formats/ratings/ratings.c \
	src/formats/ratings/shape.c src/formats/ratings/shape.h \
	src/formats/safetensors/read.c \
	src/formats/safetensors/safetensors.h \
	src/formats/safetensors/schema_json.c src/formats/safetensors/schema_json.h \
	src/formats/safetensors/write.c \
	src/formats/table/binding.c \
	src/formats/table/cell.c src/formats/table/cell.h \
	src/formats/table/content.c src/formats/table/content.h \
	src/formats/table/cursor.c src/formats/table/cursor.h \
	src/formats/table/encode.c \
	src/formats/table/fold.c src/formats/table/fold.h \
	src/formats/table/frame.c src/formats/table/frame.h \
	src/formats/table/header.c \
	src/formats/table/label_cell.c src/formats/table/label_cell.h \
	src/formats/table/learn.c \
	src/formats/table/lines.c src/formats/table/lines.h \
	src/formats/table/marks.c \
	src/formats/table/number.c src/formats/table/number.h \
	src/formats/table/records.c src/formats/table/records.h \
	src/formats/table/roles.c \
	src/formats/table/sample.c src/formats/table/sample.h \
	src/formats/table/survey.c src/formats/table/survey.h \
	src/formats/table/table.c src/formats/table/table.h

# Tables, and ratings.
libinternal_la_SOURCES += \
	src/formats/ratings/block.c src/formats/ratings/block.h \
	src/formats/ratings/entities.c src/formats/ratings/entities.h \
	src/formats/ratings/ratings.c \
	src/formats/ratings/shape.c src/formats/ratings/shape.h \
	src/formats/table/binding.c \
	src/formats/table/cell.c src/formats/table/cell.h \
	src/formats/table/content.c src/formats/table/content.h \
	src/formats/table/cursor.c src/formats/table/cursor.h \
	src/formats/table/encode.c \
	src/formats/table/fold.c src/formats/table/fold.h \
	src/formats/table/frame.c src/formats/table/frame.h \
	src/formats/table/header.c \
	src/formats/table/label_cell.c src/formats/table/label_cell.h \
	src/formats/table/learn.c \
	src/formats/table/lines.c src/formats/table/lines.h \
	src/formats/table/marks.c \
	src/formats/table/number.c src/formats/table/number.h \
	src/formats/table/records.c src/formats/table/records.h \
	src/formats/table/roles.c \
	src/formats/table/sample.c src/formats/table/sample.h \
	src/formats/table/survey.c src/formats/table/survey.h \
	src/formats/table/table.c src/formats/table/table.h

# The container of drove's own files, and packed data.
libinternal_la_SOURCES += \
	src/formats/packed/pack.c \
	src/formats/packed/packed.c src/formats/packed/packed.h \
	src/formats/packed/blocks.c \
	src/formats/packed/map.c \
	src/formats/packed/paging.c \
	src/formats/safetensors/safetensors.h \
	src/formats/safetensors/read.c \
	src/formats/safetensors/write.c \
	src/formats/safetensors/schema_json.c src/formats/safetensors/schema_json.h

check_PROGRAMS += tests/formats/run
TESTS += tests/formats/run
tests_formats_run_LDADD = $(TEST_LIBS)
tests_formats_run_SOURCES = \
	tests/formats/main.c \
	tests/formats/test_columns.c \
	tests/formats/test_decimal.c \
	tests/formats/test_grid.c \
	tests/formats/test_labels.c \
	tests/formats/test_libsvm.c \
	tests/formats/test_memory.c \
	tests/formats/test_ratings.c \
	tests/formats/test_read.c \
	tests/formats/test_stream.c \
	tests/formats/test_table.c
