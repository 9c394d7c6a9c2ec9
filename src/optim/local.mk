libinternal_la_SOURCES += \
	src/optim/adadelta.c \
	src/optim/adagrad.c \
	src/optim/adam.c \
	src/optim/momentum.c \
	src/optim/nadam.c \
	src/optim/nesterov.c \
	src/optim/optimizer.c src/optim/optimizer.h \
	src/optim/rmsprop.c \
	src/optim/schedule.c src/optim/schedule.h \
	src/optim/sgd.c \
	src/optim/update.c src/optim/update.h
