libinternal_la_SOURCES += \
	src/machine/barrier.c src/machine/barrier.h \
	src/machine/cgroup.c src/machine/cgroup.h \
	src/machine/cpus.c src/machine/cpus.h \
	src/machine/critical_path.c src/machine/critical_path.h \
	src/machine/idle_cores.c src/machine/idle_cores.h \
	src/machine/load.c src/machine/load.h \
	src/machine/memory_limit.c src/machine/memory_limit.h \
	src/machine/placement.c src/machine/placement.h \
	src/machine/spin_lock.h \
	src/machine/system_file.c src/machine/system_file.h \
	src/machine/tasks.c src/machine/tasks.h \
	src/machine/team.c src/machine/team.h \
	src/machine/thread_limit.c src/machine/thread_limit.h \
	src/machine/topology.c src/machine/topology.h

check_PROGRAMS += tests/machine/run
MACHINE_TESTS = tests/machine/memory_check.sh tests/machine/tight_limits.sh
TESTS += tests/machine/run $(MACHINE_TESTS)
EXTRA_DIST += $(MACHINE_TESTS)
tests_machine_run_LDADD = $(TEST_LIBS)
tests_machine_run_SOURCES = \
	tests/machine/main.c \
	tests/machine/test_barrier.c \
	tests/machine/test_critical_path.c \
	tests/machine/test_idle_cores.c \
	tests/machine/test_limits.c \
	tests/machine/test_placement.c \
	tests/machine/test_team.c
