# Python is needed only by `make wheel`. The wheel carries its own shared library, made from the
# position-independent archive, so it does not depend on --enable-shared.
PYTHON = python3

.PHONY: wheel
wheel: libinternal.la
	$(AM_V_CCLD)$(CC) $(CFLAGS) $(OPENMP_CFLAGS) $(LDFLAGS) -shared -Wl,--strip-debug,-z,defs \
		-Wl,--whole-archive .libs/libinternal.a -Wl,--no-whole-archive \
		$(DEPENDENCIES_LIBS) -o wheel-libdrove.so
	$(AM_V_GEN)$(PYTHON) -B $(srcdir)/src/python/make_wheel.py $(VERSION) wheel-libdrove.so

CLEANFILES += wheel-libdrove.so drove-*.whl

EXTRA_DIST += \
	src/python/drove/__init__.py \
	src/python/drove/_arrays.py \
	src/python/drove/_base.py \
	src/python/drove/_estimators.py \
	src/python/drove/_fork.py \
	src/python/drove/_frames.py \
	src/python/drove/_handles.py \
	src/python/drove/_library.py \
	src/python/drove/_recommender.py \
	src/python/drove/_scikit.py \
	src/python/drove/_targets.py \
	src/python/drove/py.typed \
	src/python/make_wheel.py \
	tests/python/run.sh \
	tests/python/samples.py \
	tests/python/test_arrays.py \
	tests/python/test_features.py \
	tests/python/test_frames.py \
	tests/python/test_host.py \
	tests/python/test_metrics.py \
	tests/python/test_partial_fit.py \
	tests/python/test_scikit_learn.py
