/* The baseline for bench/kld.py: reads files on several threads, and discards the bytes.
 * Usage: kld_read THREADS BLOCK-BYTES FILE... */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* Worker `index` of `count` reads its own contiguous part of every file. */
typedef struct {
    char **paths;
    long block_bytes;
    long index;
    long count;
    bool failed;
    pthread_t thread;
} Worker;

static bool read_part(const Worker *worker, const char *path, char *buffer)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    off_t blocks = (lseek(descriptor, 0, SEEK_END) + worker->block_bytes - 1) / worker->block_bytes;
    off_t end = blocks * (worker->index + 1) / worker->count;
    off_t next = blocks * worker->index / worker->count;
    while (next < end &&
           pread(descriptor, buffer, (size_t)worker->block_bytes, next * worker->block_bytes) > 0)
        next++;
    close(descriptor);
    return next == end;
}

static void *run_worker(void *data)
{
    Worker *worker = data;
    char *buffer = aligned_alloc(4096, (size_t)worker->block_bytes);
    for (char **path = worker->paths; *path; path++)
        worker->failed |= !buffer || !read_part(worker, *path, buffer);
    free(buffer);
    return NULL;
}

int main(int argc, char **argv)
{
    static Worker workers[1024];
    long count = argc > 3 ? strtol(argv[1], NULL, 10) : 0;
    long block = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > 1024 || block < 1)
        return 2;
    for (long i = 0; i < count; i++) {
        workers[i] = (Worker){.paths = argv + 3, .block_bytes = block, .index = i, .count = count};
        if (pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]) != 0)
            return 1;
    }
    bool failed = false;
    for (long i = 0; i < count; i++)
        failed |= pthread_join(workers[i].thread, NULL) != 0 || workers[i].failed;
    return failed;
}
