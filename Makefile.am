AM_CPPFLAGS = -I$(top_srcdir)/src -D_XOPEN_SOURCE=700 $(DEPS_CFLAGS) $(CURL_CFLAGS) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_70 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_70
# Fused multiply-adds would make the last digit of a report depend on the processor.
AM_CFLAGS = -std=c11 -ffp-contract=off -Wall -Wextra -Wshadow -Wformat=2 -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes
ARFLAGS = cr
LDADD = libreproaudit.a $(DEPS_LIBS)
reproaudit_LDADD = libreproaudit.a $(DEPS_LIBS)

bin_PROGRAMS = \
	reproaudit \
	reproaudit-plugin-command \
	reproaudit-plugin-kld \
	reproaudit-plugin-llama-bench \
	reproaudit-plugin-llama-perplexity \
	reproaudit-plugin-lm-eval \
	reproaudit-plugin-server \
	reproaudit-plugin-toolcall

reproaudit_SOURCES = \
	src/cli/audit.c \
	src/cli/cli.c src/cli/cli.h \
	src/cli/freeze.c \
	src/cli/gate.c \
	src/cli/import.c \
	src/cli/judging.c src/cli/judging.h \
	src/cli/kld.c \
	src/cli/main.c \
	src/cli/plugins.c \
	src/cli/progress.c src/cli/progress.h \
	src/cli/reporting.c src/cli/reporting.h \
	src/cli/run.c \
	src/cli/run_plan.c src/cli/run_plan.h \
	src/cli/scan.c \
	src/cli/slurm_job.c \
	src/cli/verify.c

# It starts once for every launch, so it loads no library that it does not need.
reproaudit_plugin_command_SOURCES = src/plugins/command.c
reproaudit_plugin_command_LDADD = libreproaudit.a $(CORE_LIBS)

reproaudit_plugin_kld_SOURCES = src/plugins/kld.c
reproaudit_plugin_kld_LDADD = $(reproaudit_plugin_command_LDADD)

llama_sources = src/plugins/llama/llama.c src/plugins/llama/llama.h
reproaudit_plugin_llama_bench_SOURCES = src/plugins/llama/bench.c $(llama_sources)
reproaudit_plugin_llama_bench_LDADD = $(reproaudit_LDADD)
reproaudit_plugin_llama_perplexity_SOURCES = src/plugins/llama/perplexity.c $(llama_sources) \
	src/plugins/llama/reference.c src/plugins/llama/reference.h
reproaudit_plugin_llama_perplexity_LDADD = $(reproaudit_LDADD)

reproaudit_plugin_lm_eval_SOURCES = src/plugins/lm_eval.c
reproaudit_plugin_lm_eval_LDADD = libreproaudit.a $(CORE_LIBS)

# These two alone link libcurl.
http_sources = src/plugins/server/http.c src/plugins/server/http.h
reproaudit_plugin_server_SOURCES = src/plugins/server/main.c $(http_sources) $(llama_sources) \
	src/plugins/server/children.c src/plugins/server/children.h \
	src/plugins/server/client.c src/plugins/server/client.h \
	src/plugins/server/ready.c src/plugins/server/ready.h \
	src/plugins/server/server.c src/plugins/server/server.h
reproaudit_plugin_server_LDADD = $(reproaudit_LDADD) $(CURL_LIBS)
scorer_sources = \
	src/plugins/toolcall/case.c src/plugins/toolcall/case.h \
	src/plugins/toolcall/chat.c src/plugins/toolcall/chat.h \
	src/plugins/toolcall/score.c src/plugins/toolcall/score.h \
	src/plugins/toolcall/value.c src/plugins/toolcall/value.h
reproaudit_plugin_toolcall_SOURCES = src/plugins/toolcall/main.c $(http_sources) $(scorer_sources) \
	src/plugins/toolcall/session.c src/plugins/toolcall/session.h \
	src/plugins/toolcall/set.c src/plugins/toolcall/set.h
reproaudit_plugin_toolcall_LDADD = $(reproaudit_LDADD) $(CURL_LIBS)

# Everything below the command line, for the program and the unit tests. It is not installed.
noinst_LIBRARIES = libreproaudit.a
libreproaudit_a_SOURCES = \
	$(bundle_sources) \
	$(report_sources) \
	$(picture_sources) \
	$(judge_sources) \
	$(launch_sources) \
	$(plugins_sources) \
	$(formats_sources) \
	$(producers_sources) \
	$(kld_sources) \
	$(scan_sources) \
	$(tensor_sources) \
	$(policy_sources) \
	$(record_sources) \
	$(stats_sources) \
	$(base_sources)

bundle_sources = \
	src/bundle/bundle.c src/bundle/bundle.h \
	src/bundle/compare.c src/bundle/compare.h \
	src/bundle/figures.c src/bundle/figures.h \
	src/bundle/manifest.c src/bundle/manifest.h \
	src/bundle/pack.c src/bundle/pack.h \
	src/bundle/privacy.c src/bundle/privacy.h \
	src/bundle/sums.c src/bundle/sums.h \
	src/bundle/verify.c src/bundle/verify.h

picture_sources = \
	src/report/assets.h \
	src/report/chart_differences.c \
	src/report/chart_rounds.c \
	src/report/charts.h \
	src/report/html.c \
	src/report/html_markup.c src/report/html_markup.h \
	src/report/kld_charts.c \
	src/report/plot.c src/report/plot.h \
	src/report/share_axis.c src/report/share_axis.h \
	src/report/svg.c src/report/svg.h \
	src/report/xml.c src/report/xml.h

# The style sheets and the script of HTML reports, as C strings.
assets = src/report/assets/chart.css src/report/assets/page.css src/report/assets/table.js
nodist_libreproaudit_a_SOURCES = embedded_assets.c
CLEANFILES = embedded_assets.c
embedded_assets.c: build-aux/embed.sh $(assets)
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) build-aux/embed.sh $(assets)) >$@.new && mv $@.new $@

report_sources = \
	src/report/audit_page.c \
	src/report/csv.c \
	src/report/gate_page.c \
	src/report/groups.c \
	src/report/json.c \
	src/report/junit.c \
	src/report/kld_notes.c src/report/kld_page.c src/report/kld_record.c src/report/kld_report.h \
	src/report/markup.c src/report/markup.h \
	src/report/report.c src/report/report.h \
	src/report/rows.c src/report/rows.h \
	src/report/scan_json.c src/report/scan_page.c src/report/scan_report.h \
	src/report/sections.c src/report/sections.h

judge_sources = \
	src/judge/align.c \
	src/judge/arms.c \
	src/judge/audit.c src/judge/audit.h \
	src/judge/classify.c \
	src/judge/comparison.c src/judge/comparison.h \
	src/judge/conclusions.c \
	src/judge/conditions.c \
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

launch_sources = \
	src/launch/answer.c src/launch/answer.h \
	src/launch/arm_names.c src/launch/arm_names.h \
	src/launch/begin.c \
	src/launch/conduct.c \
	src/launch/exchange.c src/launch/exchange.h \
	src/launch/gpu/nvml.c src/launch/gpu/nvml.h \
	src/launch/gpu/visible.c src/launch/gpu/visible.h \
	src/launch/gpu/watch.c src/launch/gpu/watch.h \
	src/launch/history.c src/launch/history.h \
	src/launch/inputs.c src/launch/inputs.h \
	src/launch/journal.c src/launch/journal.h \
	src/launch/launch.c src/launch/launch.h \
	src/launch/machine.c src/launch/machine.h \
	src/launch/plan.c src/launch/plan.h \
	src/launch/plan_measurements.c \
	src/launch/plan_parts.h \
	src/launch/plan_policy.c src/launch/plan_policy.h \
	src/launch/plan_sides.c \
	src/launch/prepare.c \
	src/launch/process.c src/launch/process.h \
	src/launch/record_context.c \
	src/launch/record_results.c \
	src/launch/records.c src/launch/records.h \
	src/launch/repetition.c \
	src/launch/round.c src/launch/round.h \
	src/launch/scans.c \
	src/launch/secrets.c src/launch/secrets.h \
	src/launch/slurm/collect.c \
	src/launch/slurm/queue.c src/launch/slurm/queue.h \
	src/launch/slurm/slurm.h \
	src/launch/slurm/submit.c \
	src/launch/slurm/work.c \
	src/launch/study.c src/launch/study.h \
	src/launch/task.c src/launch/task.h

plugins_sources = \
	src/plugins/plugin.c src/plugins/plugin.h \
	src/plugins/protocol.c src/plugins/protocol.h \
	src/plugins/tool.c src/plugins/tool.h

formats_sources = \
	src/formats/companions.c src/formats/companions.h \
	src/formats/descriptions.c src/formats/descriptions.h \
	src/formats/failures.c src/formats/failures.h \
	src/formats/fields.c src/formats/fields.h \
	src/formats/figure.c src/formats/figure.h \
	src/formats/file.c src/formats/file.h \
	src/formats/format.c src/formats/format.h \
	src/formats/generic.c src/formats/generic.h \
	src/formats/listing.c src/formats/listing.h \
	src/formats/load.c src/formats/load.h \
	src/formats/merge.c src/formats/merge.h \
	src/formats/merge_context.c src/formats/merge_context.h \
	src/formats/merge_quantity.c src/formats/merge_quantity.h \
	src/formats/published.c src/formats/published.h \
	src/formats/record.h \
	src/formats/record_read.c \
	src/formats/record_write.c \
	src/formats/results.c src/formats/results.h \
	src/formats/rows.c src/formats/rows.h \
	src/formats/source.c src/formats/source.h \
	src/formats/survey.c src/formats/survey.h \
	src/formats/syntax/content.c src/formats/syntax/content.h \
	src/formats/syntax/delimited.c src/formats/syntax/delimited.h \
	src/formats/syntax/json_values.c src/formats/syntax/json_values.h \
	src/formats/syntax/lines.c src/formats/syntax/lines.h \
	src/formats/syntax/markdown.c src/formats/syntax/markdown.h \
	src/formats/syntax/numerals.c src/formats/syntax/numerals.h \
	src/formats/syntax/table.c src/formats/syntax/table.h

producers_sources = \
	src/formats/producers/bfcl.c \
	src/formats/producers/cells.c src/formats/producers/cells.h \
	src/formats/producers/google_benchmark.c \
	src/formats/producers/hyperfine.c \
	src/formats/producers/llama_bench.c \
	src/formats/producers/llama_perplexity.c \
	src/formats/producers/llama_tasks.c src/formats/producers/llama_tasks.h \
	src/formats/producers/lm_eval.c src/formats/producers/lm_eval.h \
	src/formats/producers/lm_eval_corpus.c src/formats/producers/lm_eval_corpus.h \
	src/formats/producers/lm_eval_results.c \
	src/formats/producers/lm_eval_samples.c \
	src/formats/producers/log.c src/formats/producers/log.h \
	src/formats/producers/lookup.c src/formats/producers/lookup.h \
	src/formats/producers/measure.c src/formats/producers/measure.h \
	src/formats/producers/mlperf.c \
	src/formats/producers/serving.c src/formats/producers/serving.h \
	src/formats/producers/sglang.c \
	src/formats/producers/totals.c src/formats/producers/totals.h \
	src/formats/producers/vllm.c

tensor_sources = \
	src/tensor/file.c src/tensor/file.h \
	src/tensor/floats.h \
	src/tensor/jobs.c src/tensor/jobs.h \
	src/tensor/processor.c src/tensor/processor.h \
	src/tensor/safetensors.c src/tensor/safetensors.h

kld_sources = \
	src/tensor/kld/batches.c src/tensor/kld/batches.h \
	src/tensor/kld/capture.c src/tensor/kld/capture.h \
	src/tensor/kld/config_env.c src/tensor/kld/config_env.h \
	src/tensor/kld/folder.c src/tensor/kld/folder.h \
	src/tensor/kld/kernel.c src/tensor/kld/kernel.h \
	src/tensor/kld/kernel_avx2.c \
	src/tensor/kld/kernel_avx512.c \
	src/tensor/kld/kernel_lanes.h \
	src/tensor/kld/kernel_neon.c \
	src/tensor/kld/kernel_plain.c \
	src/tensor/kld/kld.c src/tensor/kld/kld.h \
	src/tensor/kld/lineup.c src/tensor/kld/lineup.h \
	src/tensor/kld/lineup_tokens.c \
	src/tensor/kld/llama_base.c \
	src/tensor/kld/logit_file.c src/tensor/kld/logit_file.h \
	src/tensor/kld/logit_tensors.c \
	src/tensor/kld/manifest.c src/tensor/kld/manifest.h \
	src/tensor/kld/mapping.c src/tensor/kld/mapping.h \
	src/tensor/kld/npy.c src/tensor/kld/npy.h \
	src/tensor/kld/part.c src/tensor/kld/part.h \
	src/tensor/kld/profile.c src/tensor/kld/profile.h \
	src/tensor/kld/row.c src/tensor/kld/row.h \
	src/tensor/kld/row_reader.c src/tensor/kld/row_reader.h \
	src/tensor/kld/summary.c src/tensor/kld/summary.h \
	src/tensor/kld/tokens.c src/tensor/kld/tokens.h \
	src/tensor/kld/window.c src/tensor/kld/window.h

scan_sources = \
	src/tensor/gguf/dequantise.c src/tensor/gguf/dequantise.h \
	src/tensor/gguf/header.c src/tensor/gguf/header.h \
	src/tensor/gguf/types.c src/tensor/gguf/types.h \
	src/tensor/scan/checkpoint.c src/tensor/scan/checkpoint.h \
	src/tensor/scan/compare.c \
	src/tensor/scan/difference.c src/tensor/scan/difference.h \
	src/tensor/scan/families.c src/tensor/scan/families.h \
	src/tensor/scan/findings.c src/tensor/scan/findings.h \
	src/tensor/scan/halves.c src/tensor/scan/halves.h \
	src/tensor/scan/kernels.c src/tensor/scan/kernels.h \
	src/tensor/scan/kernels_avx2.c \
	src/tensor/scan/load.c src/tensor/scan/load.h \
	src/tensor/scan/locate.c src/tensor/scan/locate.h \
	src/tensor/scan/model.c src/tensor/scan/model.h \
	src/tensor/scan/names.c src/tensor/scan/names.h \
	src/tensor/scan/pairing.c src/tensor/scan/pairing.h \
	src/tensor/scan/scales.c src/tensor/scan/scales.h \
	src/tensor/scan/scan.c src/tensor/scan/scan.h \
	src/tensor/scan/shards.c src/tensor/scan/shards.h \
	src/tensor/scan/steps.h \
	src/tensor/scan/survey.c \
	src/tensor/scan/tally.c src/tensor/scan/tally.h \
	src/tensor/scan/values.c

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
	src/base/command_line.c src/base/command_line.h \
	src/base/digest.c src/base/digest.h \
	src/base/error.c src/base/error.h \
	src/base/folder.c src/base/folder.h \
	src/base/instant.c src/base/instant.h \
	src/base/json.c src/base/json.h \
	src/base/json_members.c src/base/json_members.h \
	src/base/json_print.c src/base/json_print.h \
	src/base/number.c src/base/number.h \
	src/base/output.c src/base/output.h \
	src/base/own_program.c src/base/own_program.h \
	src/base/tail.c src/base/tail.h \
	src/base/text.c src/base/text.h

dist_pkgdata_DATA = $(schemas)
schemas = \
	schemas/bundle.schema.json \
	schemas/plan.schema.json \
	schemas/policy.schema.json \
	schemas/run.schema.json \
	schemas/scan.schema.json \
	schemas/verdict.schema.json

dist_man_MANS = docs/reproaudit.1
completiondir = $(datadir)/bash-completion/completions

# As in the source, so that the links between them hold.
manual = README.md docs examples reports schemas

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/build-aux/completion.bash '$(DESTDIR)$(completiondir)/reproaudit'
	(cd $(srcdir) && find $(manual) -type f ! -name '*.pyc' ! -name '*.1') | while read -r file; do \
	  if test -x "$(srcdir)/$$file"; then mode=755; else mode=644; fi; \
	  $(MKDIR_P) "$(DESTDIR)$(docdir)/$${file%"$${file##*/}"}" && \
	  $(INSTALL) -m $$mode "$(srcdir)/$$file" "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/reproaudit'
	(cd $(srcdir) && find $(manual) -type f) | while read -r file; do \
	  rm -f "$(DESTDIR)$(docdir)/$$file"; \
	done

installcheck-local:
	$(srcdir)/tests/install/check.sh '$(prefix)'

EXTRA_DIST = README.md build-aux/completion.bash build-aux/deb.sh build-aux/manual.sh tests/install \
	.clang-format .clang-tidy build-aux/lint-requirements.txt dev pyproject.toml \
	bench docs examples reports tests/cli tests/e2e tests/fixtures \
	tests/fuzz/run.sh tests/fuzz/seeds tests/fuzz/words.dict

EXTRA_DIST += build-aux/embed.sh $(assets)

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
	rm -f $(distdir)/tests/cli/run.log $(distdir)/tests/cli/run.trs

# Tests. The unit tests are cmocka programs; tests/cli drives the real binary from pytest.
unit_tests = \
	tests/unit/test_base \
	tests/unit/test_catalogue \
	tests/unit/test_kld_kernels \
	tests/unit/test_kld_rows \
	tests/unit/test_scan \
	tests/unit/test_stats

tests_unit_test_kld_kernels_CFLAGS = $(AM_CFLAGS) -Wno-psabi

if HAVE_CMOCKA
check_PROGRAMS = $(unit_tests)
LDADD += $(CMOCKA_LIBS)
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
else
no_unit_tests = tests/unit/skipped.sh
endif
noinst_HEADERS = tests/fuzz/target.h tests/unit/check.h

TESTS = $(check_PROGRAMS) $(no_unit_tests) tests/cli/run.sh
EXTRA_DIST += tests/unit/kld_kernels.sh tests/unit/skipped.sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/autotools/tap-driver.sh
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP PYTHON='$(PYTHON)' \
	REPROAUDIT='$(abs_builddir)/reproaudit$(EXEEXT)';
TEST_EXTENSIONS = .sh

# tests/fuzz/run.sh builds these, with clang.
EXTRA_PROGRAMS = tests/fuzz/logits tests/fuzz/models tests/fuzz/policy tests/fuzz/readers \
	tests/fuzz/bundle tests/fuzz/toolcall tests/fuzz/verdicts
tests_fuzz_bundle_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_logits_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_models_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_policy_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_readers_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_toolcall_SOURCES = tests/fuzz/toolcall.c $(scorer_sources)
tests_fuzz_toolcall_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_verdicts_LDFLAGS = -fsanitize=fuzzer
