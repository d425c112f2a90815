#include "base/os/file_watcher.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

struct RaFileWatcher {
    int queue;
    GHashTable *folders; /* path -> its watch number, or -1 */
    /* RaFileEvents by "WATCH/" for a file, and by "WATCH/NAME" for a name in a folder */
    GHashTable *events;
};

RaFileWatcher *ra_file_watcher_new(void)
{
    RaFileWatcher *watcher = g_new(RaFileWatcher, 1);
    *watcher = (RaFileWatcher){inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return watcher;
}

void ra_file_watcher_free(RaFileWatcher *watcher)
{
    if (watcher->queue >= 0)
        close(watcher->queue);
    g_hash_table_unref(watcher->folders);
    g_hash_table_unref(watcher->events);
    g_free(watcher);
}

static void forget_attribute_changes(G_GNUC_UNUSED void *key, void *events,
                                     G_GNUC_UNUSED void *data)
{
    ((RaFileEvents *)events)->attribute_changes = 0;
}

static void count_event(RaFileWatcher *watcher, const struct inotify_event *event)
{
    /* A write may be among the lost events, so no change of attributes may explain it. */
    if (event->mask & IN_Q_OVERFLOW)
        g_hash_table_foreach(watcher->events, forget_attribute_changes, NULL);
    g_autofree char *key = g_strdup_printf("%d/%s", event->wd, event->len > 0 ? event->name : "");
    RaFileEvents *events = g_hash_table_lookup(watcher->events, key);
    if (events && event->mask == IN_ATTRIB)
        events->attribute_changes++;
    else if (events)
        events->replacements++;
}

static void read_queue(RaFileWatcher *watcher)
{
    _Alignas(struct inotify_event) char buffer[1 << 12];
    for (ssize_t length; (length = read(watcher->queue, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const void *)at;
            count_event(watcher, event);
            at += sizeof *event + event->len;
        }
    }
}

static RaFileEvents events_of(RaFileWatcher *watcher, int watch, const char *name)
{
    if (watch < 0)
        return (RaFileEvents){0};
    g_autofree char *key = g_strdup_printf("%d/%s", watch, name);
    RaFileEvents *events = g_hash_table_lookup(watcher->events, key);
    if (!events) {
        events = g_new0(RaFileEvents, 1);
        g_hash_table_insert(watcher->events, g_steal_pointer(&key), events);
    }
    return *events;
}

static int watch_folder(RaFileWatcher *watcher, const char *path)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(watcher->folders, path, NULL, &known))
        return GPOINTER_TO_INT(known);
    int watch = inotify_add_watch(watcher->queue, path, IN_CREATE | IN_MOVED_TO | IN_ONLYDIR);
    g_hash_table_insert(watcher->folders, g_strdup(path), GINT_TO_POINTER(watch));
    return watch;
}

RaFileEvents ra_file_watcher_count(RaFileWatcher *watcher, const char *path)
{
    read_queue(watcher);
    int watch = inotify_add_watch(watcher->queue, path, IN_MODIFY | IN_MOVE_SELF | IN_ATTRIB);
    RaFileEvents events = events_of(watcher, watch, "");
    g_autofree char *folder = g_canonicalize_filename(path, NULL);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        watch = watch_folder(watcher, *folder ? folder : "/");
        events.replacements += events_of(watcher, watch, slash + 1).replacements;
    }
    return events;
}
