AM_CPPFLAGS = -I$(top_srcdir)/src -D_XOPEN_SOURCE=700 $(DEPS_CFLAGS)
# Fused multiply-adds would make the last digit of a report depend on the processor.
AM_CFLAGS = -std=c11 -ffp-contract=off -Wall -Wextra -Wshadow -Wformat=2 -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes
ARFLAGS = cr
LDADD = libreproaudit.a $(DEPS_LIBS)
reproaudit_LDADD = libreproaudit.a $(DEPS_LIBS)

bin_PROGRAMS = reproaudit
reproaudit_SOURCES = \
	src/cli/audit.c \
	src/cli/cli.c src/cli/cli.h \
	src/cli/freeze.c \
	src/cli/gate.c \
	src/cli/import.c \
	src/cli/judging.c src/cli/judging.h \
	src/cli/main.c

# Everything below the command line, for the program and the unit tests. It is not installed.
noinst_LIBRARIES = libreproaudit.a
libreproaudit_a_SOURCES = \
	$(report_sources) \
	$(judge_sources) \
	$(formats_sources) \
	$(producers_sources) \
	$(policy_sources) \
	$(record_sources) \
	$(stats_sources) \
	$(base_sources)

report_sources = \
	src/report/audit_page.c \
	src/report/csv.c \
	src/report/gate_page.c \
	src/report/groups.c \
	src/report/json.c \
	src/report/junit.c \
	src/report/markup.c src/report/markup.h \
	src/report/report.c src/report/report.h \
	src/report/sections.c src/report/sections.h

judge_sources = \
	src/judge/align.c \
	src/judge/arms.c \
	src/judge/audit.c src/judge/audit.h \
	src/judge/classify.c \
	src/judge/comparison.c src/judge/comparison.h \
	src/judge/conclusions.c \
	src/judge/consistency.c \
	src/judge/context.c \
	src/judge/evidence.c \
	src/judge/explain.c src/judge/explain.h \
	src/judge/explain_audit.c \
	src/judge/explain_gate.c \
	src/judge/flips.c src/judge/flips.h \
	src/judge/gate.c src/judge/gate.h \
	src/judge/gate_drift.c \
	src/judge/gate_interleaved.c \
	src/judge/gate_score.c \
	src/judge/looks.c src/judge/looks.h \
	src/judge/noise.c src/judge/noise.h \
	src/judge/patterns.c \
	src/judge/phrase.c src/judge/phrase.h \
	src/judge/pilots.c src/judge/pilots.h \
	src/judge/pooling.c \
	src/judge/provenance.c \
	src/judge/rule.c \
	src/judge/series.c src/judge/series.h \
	src/judge/shift.c \
	src/judge/steps.c src/judge/steps.h \
	src/judge/verdict.c src/judge/verdict.h \
	src/judge/way_out.c

policy_sources = \
	src/policy/freeze.c src/policy/freeze.h \
	src/policy/parse.c \
	src/policy/policy.c src/policy/policy.h \
	src/policy/terms.c src/policy/terms.h

record_sources = \
	src/record/catalogue.c src/record/catalogue.h \
	src/record/context.c src/record/context.h \
	src/record/meaning.c src/record/meaning.h \
	src/record/model_path.c src/record/model_path.h \
	src/record/naming.c src/record/naming.h \
	src/record/quantity.c src/record/quantity.h \
	src/record/run.c src/record/run.h

stats_sources = \
	src/stats/distribution.c src/stats/distribution.h \
	src/stats/max_test.c src/stats/max_test.h \
	src/stats/paired.c src/stats/paired.h \
	src/stats/proportions.c src/stats/proportions.h \
	src/stats/sign_flip.c src/stats/sign_flip.h \
	src/stats/summary.c src/stats/summary.h

base_sources = \
	src/base/digest.c src/base/digest.h \
	src/base/error.c src/base/error.h \
	src/base/instant.c src/base/instant.h \
	src/base/json.c src/base/json.h \
	src/base/json_print.c src/base/json_print.h \
	src/base/number.c src/base/number.h \
	src/base/output.c src/base/output.h \
	src/base/text.c src/base/text.h

dist_pkgdata_DATA = $(schemas)
schemas = \
	schemas/policy.schema.json \
	schemas/run.schema.json \
	schemas/verdict.schema.json

EXTRA_DIST = README.md .clang-format .clang-tidy build-aux/lint-requirements.txt dev pyproject.toml \
	bench docs examples reports tests/cli

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

# Tests. The unit tests are cmocka programs; tests/cli drives the real binary from pytest.
unit_tests = \
	tests/unit/test_base \
	tests/unit/test_catalogue \
	tests/unit/test_stats

if HAVE_CMOCKA
check_PROGRAMS = $(unit_tests)
LDADD += $(CMOCKA_LIBS)
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
else
no_unit_tests = tests/unit/skipped.sh
endif
noinst_HEADERS = tests/unit/check.h

TESTS = $(check_PROGRAMS) $(no_unit_tests) tests/cli/run.sh
EXTRA_DIST += tests/unit/skipped.sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/autotools/tap-driver.sh
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP PYTHON='$(PYTHON)' \
	REPROAUDIT='$(abs_builddir)/reproaudit$(EXEEXT)';
TEST_EXTENSIONS = .sh

include src/formats/formats.am
include src/formats/producers.am

EXTRA_PROGRAMS += tests/fuzz/verdicts
tests_fuzz_verdicts_SOURCES = tests/fuzz/verdicts.c tests/fuzz/target.h
tests_fuzz_verdicts_LDFLAGS = -fsanitize=fuzzer
