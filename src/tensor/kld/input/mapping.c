#define _DEFAULT_SOURCE /* for MAP_POPULATE */

#include "tensor/kld/input/mapping.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* MAP_POPULATE only adds speed: processors cannot prefetch a page until it is faulted in. */
#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

RaFileMapping ra_mapping_open(const RaFile *file, uint64_t offset, size_t length)
{
    size_t page_offset = offset % (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, page_offset + length, PROT_READ, MAP_SHARED | MAP_POPULATE,
                       file->descriptor, (off_t)(offset - page_offset));
    return start == MAP_FAILED ? (RaFileMapping){0}
                               : (RaFileMapping){start + page_offset, page_offset, length};
}

void ra_mapping_close(RaFileMapping *mapping)
{
    if (mapping->bytes)
        munmap((char *)mapping->bytes - mapping->page_offset,
               mapping->page_offset + mapping->length);
    *mapping = (RaFileMapping){0};
}

static _Thread_local sigjmp_buf *volatile recovery_point;

static void on_sigbus(int number)
{
    if (recovery_point)
        siglongjmp(*recovery_point, 1);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

bool ra_mapping_guard(void (*work)(void *data), void *data)
{
    static gsize is_installed;
    if (g_once_init_enter(&is_installed)) {
        sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_sigbus, .sa_flags = SA_NODEFER},
                  NULL);
        g_once_init_leave(&is_installed, 1);
    }
    sigjmp_buf target;
    if (sigsetjmp(target, 0) != 0) {
        recovery_point = NULL;
        return false;
    }
    recovery_point = &target;
    work(data);
    recovery_point = NULL;
    return true;
}
