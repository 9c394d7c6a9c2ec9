
# The container of drove's own files, and packed data.
libinternal_la_SOURCES += \
	src/formats/safetensors.h \
	src/formats/safetensors_read.c \
	src/formats/safetensors_write.c \
	src/formats/schema_json.c src/formats/schema_json.h
