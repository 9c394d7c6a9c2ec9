# Streams, labels, and the formats of sparse rows and arrays.
libinternal_la_SOURCES += \
	src/formats/decimal.c src/formats/decimal.h \
	src/formats/decompress.c \
	src/formats/digits.h \
	src/formats/format.h \
	src/formats/label_text.c src/formats/label_text.h \
	src/formats/labels.c src/formats/labels.h \
	src/formats/layer.c src/formats/layer.h \
	src/formats/read.h \
	src/formats/stream.c src/formats/stream.h \
	src/formats/text.c src/formats/text.h


# The container of drove's own files, and packed data.
libinternal_la_SOURCES += \
	src/formats/safetensors.h \
	src/formats/safetensors_read.c \
	src/formats/safetensors_write.c \
	src/formats/schema_json.c src/formats/schema_json.h
