#include "launch/builds/build.h"

#include "base/digest.h"
#include "base/os/command_line.h"
#include "base/os/folder.h"
#include "base/os/tail.h"
#include "base/text.h"
#include "git/copy.h"
#include "launch/folder.h"
#include "launch/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_BUILD_SECONDS (4 * 3600)

/* A base that was cached under other flags would differ from the head by more than its commit. */
static bool affects_build(const char *variable, const char *command)
{
    static const char *const globs[] = {
        "CC",      "CXX",       "CUDACXX",         "*FLAGS",
        "CMAKE_*", "CUDA_HOME", "CUDA_PATH",       "*_CUDA_ARCH_LIST",
        "GGML_*",  "LLAMA_*",   "RUSTUP_TOOLCHAIN"};
    if (g_str_equal(variable, "MAKEFLAGS") || g_str_equal(variable, "MFLAGS"))
        return false; /* a calling make puts its job server there */
    for (size_t i = 0; i < G_N_ELEMENTS(globs); i++)
        if (g_pattern_match_simple(globs[i], variable))
            return true;
    g_autofree char *name = g_regex_escape_string(variable, -1);
    g_autofree char *use = g_strconcat("\\$\\{?", name, "\\b", NULL);
    return g_regex_match_simple(use, command, G_REGEX_RAW, 0);
}

static char *digest_of_recipe(const RaBuilder *builder)
{
    g_autoptr(GString) recipe = g_string_new(NULL);
    if (builder->command)
        g_string_printf(recipe, "%s%c%s%c", builder->subfolder, 0, builder->command, 0);
    g_auto(GStrv) names = g_listenv();
    qsort(names, g_strv_length(names), sizeof *names, ra_text_compare);
    for (char **name = names; builder->command && *name; name++)
        if (g_utf8_validate(*name, -1, NULL) && affects_build(*name, builder->command))
            g_string_append_printf(recipe, "%s=%s%c", *name, g_getenv(*name), 0);
    return ra_digest_sha256(recipe->str, recipe->len);
}

/* All names have one length, because the length of a path can move a program's timing. */
char *ra_build_folder(const RaBuilder *builder, const char *commit)
{
    g_autofree char *recipe = digest_of_recipe(builder);
    return g_strdup_printf("%s/builds/%.20s-%.12s", builder->cache, commit, recipe);
}

char *ra_build_log(const char *commit)
{
    return g_strdup_printf(RA_BUILD_LOGS "/%.*s.log", RA_SHORT_HASH, commit);
}

/* This file is written last. It is inside the copy, so removing the copy removes it too. */
static char *success_mark(const char *folder)
{
    return g_build_filename(folder, ".git", "reproaudit-built", NULL);
}

bool ra_build_is_cached(const RaBuilder *builder, const char *commit)
{
    g_autofree char *folder = ra_build_folder(builder, commit);
    g_autofree char *mark = success_mark(folder);
    return g_file_test(mark, G_FILE_TEST_EXISTS);
}

static void emit(const RaBuilder *builder, RaEventKind kind, const char *commit, const char *log)
{
    g_autofree char *subject = ra_repository_subject(builder->repository, commit);
    g_autofree char *name = g_strdup_printf("%.*s (%s)", RA_SHORT_HASH, commit, subject);
    builder->listener.on_event(&(RaEvent){.kind = kind, .name = name, .log = log},
                               builder->listener.data);
}

/* Waits for any other runner that is building the same copy. Returns a descriptor, or -1. */
static int lock_copy(const RaBuilder *builder, const char *commit, const char *folder,
                     GError **error)
{
    g_autofree char *path = g_strconcat(folder, ".lock", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    if (!ra_folder_make(parent, error))
        return -1;
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0) {
        ra_fail(error, "%s: cannot write to the cache: %s", path, g_strerror(errno));
        return -1;
    }
    for (guint tries = 0; lockf(lock, F_TLOCK, 0) != 0; tries++) {
        bool is_taken = errno == EACCES || errno == EAGAIN ||
                        ra_fail(error, "%s: cannot lock: %s", path, g_strerror(errno));
        if (!is_taken || !ra_interrupt_check(error)) {
            close(lock);
            return -1;
        }
        if (tries == 0)
            emit(builder, RA_EVENT_WAITING_FOR_BUILD, commit, NULL);
        g_usleep(G_USEC_PER_SEC / 10);
    }
    return lock;
}

static RaProcessStatus run_command(const RaBuilder *builder, const char *folder, const char *log,
                                   GError **error)
{
    g_autofree char *start = g_canonicalize_filename(builder->subfolder, folder);
    g_autoptr(RaSupervisor) supervisor = ra_supervisor_new(error);
    if (!supervisor || !ra_folder_make(start, error))
        return RA_PROCESS_ABORTED;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PWD", start, TRUE);
    const RaShellCommand shell = ra_shell_command(builder->command, strchr(builder->command, '|'));
    const RaProcess process = {.command = shell.words,
                               .directory = start,
                               .environment = environment,
                               .input = "/dev/null",
                               .output = log,
                               .log = log,
                               .timeout = MAX_BUILD_SECONDS};
    return ra_process_run(supervisor, &process, error);
}

static bool hide_secrets_in_logs(const char *logs, GError **error)
{
    g_autoptr(RaSecrets) secrets = ra_secrets_new();
    g_auto(GStrv) environment = g_get_environ();
    ra_secrets_learn(secrets, environment);
    ra_secrets_learn_from_folder(secrets, logs);
    return ra_secrets_hide_in_folder(secrets, logs, /* has_inputs */ false, error);
}

static RaBuildStatus copy_and_build(const RaBuilder *builder, const char *commit,
                                    const char *folder, const char *log, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool is_copied = ra_repository_copy(builder->repository, commit, folder, &cause);
    g_autofree char *first_line =
        is_copied ? g_strdup_printf("$ %s\n", builder->command ? builder->command : ":")
                  : g_strconcat(cause->message, "\n", NULL);
    g_autofree char *logs = g_path_get_dirname(log);
    if (!ra_interrupt_check(error) || !ra_folder_make(logs, error) ||
        !g_file_set_contents(log, first_line, -1, error))
        return RA_BUILD_ABORTED;
    RaProcessStatus status = !is_copied         ? RA_PROCESS_FAILED
                             : builder->command ? run_command(builder, folder, log, &cause)
                                                : RA_PROCESS_OK;
    if (!hide_secrets_in_logs(logs, error))
        return RA_BUILD_ABORTED;
    if (status == RA_PROCESS_OK) {
        g_autofree char *mark = success_mark(folder);
        g_autofree char *parent = g_path_get_dirname(mark); /* the build may have removed it */
        return ra_folder_make(parent, error) && g_file_set_contents(mark, "", -1, error)
                   ? RA_BUILD_OK
                   : RA_BUILD_ABORTED;
    }
    if (status == RA_PROCESS_ABORTED) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return RA_BUILD_ABORTED;
    }
    if (is_copied)
        ra_tail_append_to_error(log, &cause);
    g_autofree char *subject = ra_repository_subject(builder->repository, commit);
    ra_fail(error, "%.*s (%s) %s: %s (log: %s)", RA_SHORT_HASH, commit, subject,
            is_copied ? "does not build" : "cannot be checked out", cause->message, log);
    return RA_BUILD_FAILED;
}

RaBuildStatus ra_build(const RaBuilder *builder, const char *commit, GError **error)
{
    ra_interrupt_catch();
    g_autofree char *folder = ra_build_folder(builder, commit);
    int lock = lock_copy(builder, commit, folder, error);
    if (lock < 0)
        return RA_BUILD_ABORTED;
    RaBuildStatus status = RA_BUILD_OK;
    if (!ra_build_is_cached(builder, commit)) {
        g_autofree char *name = ra_build_log(commit);
        g_autofree char *log = g_build_filename(builder->output, name, NULL);
        emit(builder, RA_EVENT_BUILDING, commit, log);
        ra_path_remove_all(folder); /* what a killed build left */
        status = copy_and_build(builder, commit, folder, log, error);
        if (status != RA_BUILD_OK)
            ra_path_remove_all(folder);
    }
    close(lock);
    return status;
}
