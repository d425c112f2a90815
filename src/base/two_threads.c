#include "base/two_threads.h"

#include <stdatomic.h>

typedef struct {
    guint count;
    RaIndexedJob *job;
    void *data;
    atomic_uint next;
} Queue;

typedef struct {
    Queue *queue;
    guint failed_index; /* G_MAXUINT if none failed */
    GError *error;
} Worker;

static void *work(void *pointer)
{
    Worker *worker = pointer;
    Queue *queue = worker->queue;
    for (guint index; (index = atomic_fetch_add(&queue->next, 1)) < queue->count;) {
        if (!queue->job(index, queue->data, &worker->error)) {
            worker->failed_index = index;
            atomic_store(&queue->next, queue->count);
        }
    }
    return NULL;
}

bool ra_in_two_threads(guint count, RaIndexedJob *job, void *data, bool is_parallel, GError **error)
{
    Queue queue = {count, job, data, 0};
    Worker workers[] = {{&queue, G_MAXUINT, NULL}, {&queue, G_MAXUINT, NULL}};
    GThread *thread =
        is_parallel && count > 1 ? g_thread_try_new("read", work, &workers[1], NULL) : NULL;
    work(&workers[0]);
    if (thread)
        g_thread_join(thread);
    bool is_second = workers[1].failed_index < workers[0].failed_index;
    g_clear_error(&workers[!is_second].error);
    if (workers[is_second].error)
        g_propagate_error(error, workers[is_second].error);
    return workers[is_second].failed_index == G_MAXUINT;
}
