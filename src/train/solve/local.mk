libinternal_la_SOURCES += \
	src/train/solve/full_gradient.c src/train/solve/full_gradient.h \
	src/train/solve/general.c src/train/solve/general.h \
	src/train/solve/lbfgs.c src/train/solve/lbfgs.h \
	src/train/solve/line_search.c src/train/solve/line_search.h \
	src/train/solve/solver.h \
	src/train/solve/solvers.c \
	src/train/solve/algebra/cholesky.c src/train/solve/algebra/cholesky.h \
	src/train/solve/algebra/crew.c src/train/solve/algebra/crew.h \
	src/train/solve/algebra/dense.c src/train/solve/algebra/dense.h \
	src/train/solve/algebra/double_tiles.h \
	src/train/solve/algebra/doubles.c src/train/solve/algebra/doubles.h \
	src/train/solve/algebra/fetch.c src/train/solve/algebra/fetch.h \
	src/train/solve/algebra/gram.c src/train/solve/algebra/gram.h \
	src/train/solve/algebra/matrix.c src/train/solve/algebra/matrix.h \
	src/train/solve/algebra/sparse.c src/train/solve/algebra/sparse.h \
	src/train/solve/algebra/strips.c src/train/solve/algebra/strips.h \
	src/train/solve/algebra/submatrix.c src/train/solve/algebra/submatrix.h \
	src/train/solve/algebra/vectors.c src/train/solve/algebra/vectors.h \
	src/train/solve/convex/audit.c src/train/solve/convex/audit.h \
	src/train/solve/convex/balance.c src/train/solve/convex/balance.h \
	src/train/solve/convex/begin.c \
	src/train/solve/convex/centred.c src/train/solve/convex/centred.h \
	src/train/solve/convex/convex.c src/train/solve/convex/convex.h \
	src/train/solve/convex/directions/diagonal.c src/train/solve/convex/directions/diagonal.h \
	src/train/solve/convex/directions/hessian.c src/train/solve/convex/directions/hessian.h \
	src/train/solve/convex/directions/orthant.c src/train/solve/convex/directions/orthant.h \
	src/train/solve/convex/directions/proximal_newton.c \
	src/train/solve/convex/directions/proximal_newton.h \
	src/train/solve/convex/gap.c src/train/solve/convex/gap.h \
	src/train/solve/convex/linear.c src/train/solve/convex/linear.h \
	src/train/solve/convex/measure.c src/train/solve/convex/measure.h \
	src/train/solve/convex/method.c \
	src/train/solve/convex/multipliers.c src/train/solve/convex/multipliers.h \
	src/train/solve/convex/objective.c src/train/solve/convex/objective.h \
	src/train/solve/convex/pass.c \
	src/train/solve/convex/proof.c \
	src/train/solve/convex/risk.c src/train/solve/convex/risk.h \
	src/train/solve/convex/rounds.c \
	src/train/solve/convex/state.h \
	src/train/solve/convex/stopping.c \
	src/train/solve/convex/subproblems/dual.c src/train/solve/convex/subproblems/dual.h \
	src/train/solve/convex/subproblems/minibatch.c src/train/solve/convex/subproblems/minibatch.h \
	src/train/solve/convex/subproblems/smo.c src/train/solve/convex/subproblems/smo.h \
	src/train/solve/convex/subproblems/working_set.c \
	src/train/solve/convex/subproblems/working_set.h \
	src/train/solve/subspace/basis.c src/train/solve/subspace/basis.h \
	src/train/solve/subspace/covariance.c src/train/solve/subspace/covariance.h \
	src/train/solve/subspace/subspace.c src/train/solve/subspace/subspace.h

check_PROGRAMS += tests/train/solve/run
TESTS += tests/train/solve/run
tests_train_solve_run_LDADD = $(TEST_LIBS)
tests_train_solve_run_SOURCES = \
	tests/train/solve/main.c \
	tests/train/solve/peer.c tests/train/solve/peer.h \
	tests/train/solve/test_algebra.c \
	tests/train/solve/test_dual.c \
	tests/train/solve/test_finish.c \
	tests/train/solve/test_optimum.c \
	tests/train/solve/test_subspace.c \
	tests/train/solve/test_working_set.c
