/* Protects a program from the state that it is started in. */
#pragma once

/* Call this first in main(). From then on:
 *
 * - No file takes the number of a closed standard stream, so a report cannot land in a journal.
 *   Using that stream still fails.
 * - When memory runs out, the program says so and exits with 2. That needs a dynamically linked
 *   glibc and no sanitizer. In other builds GLib aborts, or a reader reports an error. */
void ra_guard_process(void);
