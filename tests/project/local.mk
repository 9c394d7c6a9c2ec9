# Tests of the project as a whole.
PROJECT_TESTS = \
	tests/project/circles.sh \
	tests/project/layers.sh \
	tests/project/manual.sh \
	tests/project/symbols.sh

TESTS += $(PROJECT_TESTS)
EXTRA_DIST += $(PROJECT_TESTS)

# Counts in a copy of the sources, so that this tree's objects stay as they are.
.PHONY: coverage clean-coverage
coverage: clean-coverage
	@command -v gcovr >/dev/null || { echo 'This needs gcovr (Debian: gcovr).' >&2; exit 1; }
	$(MAKE) $(AM_MAKEFLAGS) distdir distdir=coverage
	cd coverage && ./configure -q CC=gcc CFLAGS='-Og --coverage -fprofile-update=atomic'
	$(MAKE) $(AM_MAKEFLAGS) -C coverage check
	cd coverage && gcovr --filter src/ --sort-uncovered --print-summary --fail-under-line 90

clean-local: clean-coverage
clean-coverage:
	rm -rf coverage
