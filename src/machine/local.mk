libinternal_la_SOURCES += \
	src/machine/barrier.c src/machine/barrier.h \
	src/machine/cgroup.c src/machine/cgroup.h \
	src/machine/cpus.c src/machine/cpus.h \
	src/machine/memory_limit.c src/machine/memory_limit.h \
	src/machine/placement.c src/machine/placement.h \
	src/machine/system_file.c src/machine/system_file.h \
	src/machine/team.c src/machine/team.h \
	src/machine/topology.c src/machine/topology.h
