/* The floor for bench/kld.py: reads files on several threads, and does nothing with the bytes.
 * Usage: kld_read THREADS BLOCK-BYTES FILE... */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    char **paths;
    long block;
    long index;
    long count;
    bool failed;
    pthread_t thread;
} Share;

static bool read_share_of(const Share *share, const char *path, char *buffer)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    off_t blocks = (lseek(descriptor, 0, SEEK_END) + share->block - 1) / share->block;
    off_t end = blocks * (share->index + 1) / share->count;
    off_t next = blocks * share->index / share->count;
    while (next < end && pread(descriptor, buffer, (size_t)share->block, next * share->block) > 0)
        next++;
    close(descriptor);
    return next == end;
}

static void *read_share(void *data)
{
    Share *share = data;
    char *buffer = aligned_alloc(4096, (size_t)share->block);
    for (char **path = share->paths; *path; path++)
        share->failed |= !buffer || !read_share_of(share, *path, buffer);
    free(buffer);
    return NULL;
}

int main(int argc, char **argv)
{
    static Share shares[1024];
    long count = argc > 3 ? strtol(argv[1], NULL, 10) : 0;
    long block = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > 1024 || block < 1)
        return 2;
    for (long i = 0; i < count; i++) {
        shares[i] = (Share){.paths = argv + 3, .block = block, .index = i, .count = count};
        if (pthread_create(&shares[i].thread, NULL, read_share, &shares[i]) != 0)
            return 1;
    }
    bool failed = false;
    for (long i = 0; i < count; i++)
        failed |= pthread_join(shares[i].thread, NULL) != 0 || shares[i].failed;
    return failed;
}
