# All of the program but main and launch.h's functions, which differ between drove and drove-mpi.
noinst_LTLIBRARIES += src/cli/libcli.la
src_cli_libcli_la_SOURCES = \
	src/cli/arguments.c \
	src/cli/command.h src/cli/commands.c \
	src/cli/control.c src/cli/control.h \
	src/cli/commands/eval.c \
	src/cli/commands/export.c \
	src/cli/commands/generate.c \
	src/cli/output/help.c src/cli/output/help.h \
	src/cli/output/history.c src/cli/output/history.h \
	src/cli/commands/inspect.c src/cli/commands/inspect.h src/cli/commands/inspect_data.c src/cli/commands/inspect_model.c \
	src/cli/interrupt.c src/cli/interrupt.h \
	src/cli/output/json.c src/cli/output/json.h \
	src/cli/output/judgement.c src/cli/output/judgement.h \
	src/cli/output/judgement_figure.c src/cli/output/judgement_figure.h \
	src/cli/commands/model_operand.c src/cli/commands/model_operand.h \
	src/cli/launcher.c src/cli/launcher.h \
	src/cli/outputs.c \
	src/cli/save_model.c src/cli/save_model.h \
	src/cli/commands/pack.c \
	src/cli/output/plot.c src/cli/output/plot.h src/cli/output/plot_script.c src/cli/output/plot_script.h \
	src/cli/commands/predict.c \
	src/cli/output/path_report.c \
	src/cli/output/print.c src/cli/output/print.h \
	src/cli/output/progress.c src/cli/output/progress.h \
	src/cli/commands/scale.c src/cli/commands/scale.h src/cli/output/scale_figure.c src/cli/output/scale_report.c \
	src/cli/commands/studies.c src/cli/commands/studies.h \
	src/cli/output/table.c src/cli/output/table.h \
	src/cli/commands/recommend.c src/cli/commands/top_lists.c src/cli/commands/top_lists.h \
	src/cli/commands/topology.c \
	src/cli/commands/train.c \
	src/cli/commands/tune.c

CLI_LIBS = src/cli/libcli.la libinternal.la

bin_PROGRAMS += drove
drove_SOURCES = src/cli/main.c src/cli/launch.c
drove_LDADD = $(CLI_LIBS)

if HAVE_MPI
bin_PROGRAMS += drove-mpi
drove_mpi_SOURCES = src/cli/main.c
drove_mpi_LDADD = src/cli/liblaunch_mpi.la src/cli/libcli.la libdrove_mpi.la libinternal.la $(MPI_LIBS)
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
	tests/cli/test_judging.py \
	tests/cli/test_recommend.py \
	tests/cli/test_safety.py \
	tests/cli/test_scoring.py \
	tests/cli/test_train.py \
	tests/cli/test_update.py \
	tests/cli/test_usage.py
