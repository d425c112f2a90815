/* Counts what this machine does to files. A file's change time moves alike for a write, a chmod and
 * a new hard link, and does not move when its folder is swapped. The counts tell those apart. */
#pragma once

#include <glib.h>

typedef struct RaFileWatcher RaFileWatcher;

/* Both stay 0 where the system cannot watch files. Changes from another machine are not counted. */
typedef struct {
    guint64 replacements; /* writes, and a new file, folder or link anywhere on the file's path */
    guint64 attribute_changes; /* of its permissions, times or number of links */
} RaFileEvents;

RaFileWatcher *ra_file_watcher_new(void);
void ra_file_watcher_free(RaFileWatcher *watcher);

/* The events of a file so far. The first call for a path starts watching it. */
RaFileEvents ra_file_watcher_count(RaFileWatcher *watcher, const char *path);
