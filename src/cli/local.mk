# All of the program but main and launch.h's functions, which differ between drove and drove-mpi.
noinst_LTLIBRARIES += src/cli/libcli.la
src_cli_libcli_la_SOURCES = \
	src/cli/arguments.c \
	src/cli/command.h src/cli/commands.c \
	src/cli/control.c src/cli/control.h \
	src/cli/eval.c \
	src/cli/export.c \
	src/cli/generate.c \
	src/cli/help.c src/cli/help.h \
	src/cli/history.c src/cli/history.h \
	src/cli/inspect.c src/cli/inspect.h src/cli/inspect_data.c src/cli/inspect_model.c \
	src/cli/interrupt.c src/cli/interrupt.h \
	src/cli/json.c src/cli/json.h \
	src/cli/model_operand.c src/cli/model_operand.h \
	src/cli/outputs.c \
	src/cli/pack.c \
	src/cli/plot.c src/cli/plot.h src/cli/plot_script.c src/cli/plot_script.h \
	src/cli/predict.c \
	src/cli/print.c src/cli/print.h \
	src/cli/progress.c src/cli/progress.h \
	src/cli/scale.c src/cli/scale.h src/cli/scale_figure.c src/cli/scale_report.c \
	src/cli/studies.c src/cli/studies.h \
	src/cli/table.c src/cli/table.h \
	src/cli/topology.c \
	src/cli/train.c \
	src/cli/tune.c

CLI_LIBS = src/cli/libcli.la libinternal.la

bin_PROGRAMS += drove
drove_SOURCES = src/cli/main.c src/cli/launch.c
drove_LDADD = $(CLI_LIBS)

if HAVE_MPI
bin_PROGRAMS += drove-mpi
drove_mpi_SOURCES = src/cli/main.c
drove_mpi_LDADD = src/cli/libcli.la src/cli/liblaunch_mpi.la libdrove_mpi.la libinternal.la $(MPI_LIBS)
endif

# The man page comes from the tables that give --help, by a program that must run here.
if !CROSS_COMPILING
man1_MANS = drove.1
endif

EXTRA_PROGRAMS += src/cli/man_page
src_cli_man_page_SOURCES = src/cli/man_page.c src/cli/launch.c
src_cli_man_page_LDADD = $(CLI_LIBS)

drove.1: src/cli/man_page$(EXEEXT)
	$(AM_V_GEN)src/cli/man_page$(EXEEXT) >$@.new && mv $@.new $@

CLEANFILES += drove.1 src/cli/man_page$(EXEEXT)

TESTS += tests/cli/run.sh
EXTRA_DIST += \
	tests/cli/program.py \
	tests/cli/run.sh \
	tests/cli/test_safety.py \
	tests/cli/test_scoring.py \
	tests/cli/test_train.py \
	tests/cli/test_usage.py
