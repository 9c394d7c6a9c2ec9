libinternal_la_SOURCES += \
	src/api/adapt.c \
	src/api/choices.c src/api/choices.h \
	src/api/data.c \
	src/api/describe.c src/api/describe.h \
	src/api/entry.c src/api/entry.h \
	src/api/evaluate.c \
	src/api/handles.h \
	src/api/likeness.c src/api/likeness.h \
	src/api/model.c \
	src/api/nearest.c \
	src/api/option_table.c \
	src/api/options.c src/api/options.h \
	src/api/plan.c \
	src/api/predict.c \
	src/api/report.c src/api/report.h \
	src/api/scoring.c src/api/scoring.h \
	src/api/trainer.c \
	src/api/values.c src/api/values.h
