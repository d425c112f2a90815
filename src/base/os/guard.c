#define _GNU_SOURCE /* for RTLD_NEXT */

#include "base/os/guard.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { EXIT_ERROR = 2, STACK_BYTES = 256 << 10 };

static bool is_guarded;

/* A static program cannot wrap malloc(), and a sanitizer has its own. configure defines
 * RA_KEEP_MALLOC for both. The compiler's macros cover a build without configure. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) && !defined(RA_KEEP_MALLOC)
#define RA_KEEP_MALLOC
#endif
#endif
#if defined(__GLIBC__) && !defined(RA_KEEP_MALLOC) && !defined(__SANITIZE_ADDRESS__)

/* Each library fails in its own way. GLib aborts, cJSON reports a syntax error, libcsv drops a cell
 * and a regular expression does not match. All of them call malloc(), so it is wrapped here. The
 * wrappers call the next definition, which may be a preloaded one such as jemalloc's. */
static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
} next;

/* The first call comes before any second thread exists. An old dlsym() calls calloc() itself, and
 * copes when that fails. */
static bool find_allocator(void)
{
    static bool has_started;
    if (has_started)
        return false;
    has_started = true;
    *(void **)&next.malloc = dlsym(RTLD_NEXT, "malloc");
    *(void **)&next.calloc = dlsym(RTLD_NEXT, "calloc");
    *(void **)&next.realloc = dlsym(RTLD_NEXT, "realloc");
    *(void **)&next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    *(void **)&next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    return true;
}

/* Output is built in memory and then written whole, so no file is left half-written. */
static void exit_out_of_memory(void)
{
    static const char message[] = "reproaudit: out of memory. Raise the memory limit (ulimit -v, "
                                  "or the job's), or give less input at once\n";
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_reported))
        pause(); /* another thread is exiting */
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_ERROR);
}

static void *checked(void *memory, size_t size)
{
    if (G_UNLIKELY(!memory) && size > 0 && is_guarded)
        exit_out_of_memory();
    return memory;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
void *malloc(size_t size)
{
    return next.malloc || find_allocator() ? checked(next.malloc(size), size) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return next.calloc || find_allocator() ? checked(next.calloc(count, size), count * size) : NULL;
}

void *realloc(void *memory, size_t size)
{
    return next.realloc || find_allocator() ? checked(next.realloc(memory, size), size) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return next.aligned_alloc || find_allocator()
               ? checked(next.aligned_alloc(alignment, size), size)
               : NULL;
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    int failure = next.posix_memalign || find_allocator()
                      ? next.posix_memalign(memory, alignment, size)
                      : ENOMEM;
    if (failure == ENOMEM && is_guarded)
        exit_out_of_memory();
    return failure;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif

/* A stack that cannot grow is a crash. Growing it now takes address space, but only one page. */
__attribute__((noinline)) static void reserve_stack(void)
{
    volatile char block[STACK_BYTES];
    block[0] = 0;
    (void)block[0];
}

/* glibc reserves 64 MiB of address space for each thread's heap. If a limit refuses that, it spends
 * a whole page on each small allocation. */
static void share_heap_under_limit(void)
{
#ifdef M_ARENA_MAX
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
#endif
}

void ra_guard_process(void)
{
    /* open() returns the lowest free number. The mode is the one that the stream cannot use. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            _exit(EXIT_ERROR);
    reserve_stack();
    share_heap_under_limit();
    is_guarded = true;
}
