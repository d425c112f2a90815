#include "tensor/jobs.h"

#include <stdatomic.h>

typedef struct {
    RaJob job;
    void *data;
    size_t count;
    atomic_size_t next;
} Queue;

typedef struct {
    Queue *queue;
    guint index;
    GThread *thread;
    GError *error;
    size_t last_job;
} Worker;

guint ra_jobs_threads(guint requested)
{
    guint threads = requested > 0 ? requested : g_get_num_processors();
    return MIN(threads, RA_MAX_THREADS);
}

static void *run_worker(void *data)
{
    Worker *worker = data;
    Queue *queue = worker->queue;
    while ((worker->last_job = atomic_fetch_add(&queue->next, 1)) < queue->count) {
        if (!queue->job(queue->data, worker->last_job, worker->index, &worker->error)) {
            atomic_store(&queue->next, queue->count);
            break;
        }
    }
    return NULL;
}

bool ra_jobs_run(RaJob job, void *data, size_t count, guint threads, GError **error)
{
    Queue queue = {.job = job, .data = data, .count = count};
    size_t worker_count = MAX(1, MIN(threads, count));
    g_autofree Worker *workers = g_new(Worker, worker_count);
    for (guint i = 0; i < worker_count; i++) {
        workers[i] = (Worker){.queue = &queue, .index = i};
        /* If a thread cannot be started, the other workers do its share of the jobs. */
        if (i > 0)
            workers[i].thread = g_thread_try_new("worker", run_worker, &workers[i], NULL);
    }
    run_worker(&workers[0]);

    Worker *first_failed = NULL;
    for (Worker *worker = workers; worker < workers + worker_count; worker++) {
        if (worker->thread)
            g_thread_join(worker->thread);
        if (worker->error && (!first_failed || worker->last_job < first_failed->last_job))
            first_failed = worker;
    }
    if (first_failed)
        g_propagate_error(error, g_steal_pointer(&first_failed->error));
    for (size_t i = 0; i < worker_count; i++)
        g_clear_error(&workers[i].error);
    return !first_failed;
}
