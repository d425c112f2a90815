#include "tensor/kld/input/folder.h"

#include "base/number.h"
#include "tensor/kld/input/window.h"

#include <string.h>

bool ra_folder_window_number(const char *name, guint *number)
{
    static const char *const prefixes[] = {"",          "logits_", "log_probs_",
                                           "logprobs_", "window_", NULL};
    static const char *const extensions[] = {".safetensors", ".npy", NULL};
    const char *digits = name + strcspn(name, G_CSET_DIGITS);
    size_t length = strspn(digits, G_CSET_DIGITS);
    g_autofree char *prefix = g_strndup(name, (size_t)(digits - name));
    if (length == 0 || length > 9 || !g_strv_contains(prefixes, prefix) ||
        !g_strv_contains(extensions, digits + length))
        return false;
    *number = (guint)g_ascii_strtoull(digits, NULL, 10);
    return true;
}

static guint number_of(const char *name)
{
    guint number = 0;
    ra_folder_window_number(name, &number);
    return number;
}

static int compare_numbers(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int difference = (int)number_of(a) - (int)number_of(b);
    return difference != 0 ? difference : strcmp(a, b);
}

static bool check_sequence(const GPtrArray *names, GError **error)
{
    if (names->len == 0)
        return ra_fail(error, "found no window files. Expected names such as logits_0.safetensors, "
                              "0.safetensors or logits_0.npy");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (number_of(name) < i)
            return ra_fail(error, "window %u has two files: %s and %s", i - 1,
                           (const char *)names->pdata[i - 1], name);
        if (number_of(name) > i)
            return ra_fail(error, "window %u is missing: the next file is %s", i, name);
    }
    return true;
}

GPtrArray *ra_folder_list_windows(const char *folder, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(folder, 0, error);
    if (!directory)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    guint number = 0;
    for (const char *name; (name = g_dir_read_name(directory));) {
        if (ra_folder_window_number(name, &number))
            g_ptr_array_add(names, g_strdup(name));
        if (names->len > RA_MAX_WINDOWS) {
            ra_fail(error, "the folder has more than %s windows, which is the limit",
                    ra_number_count(RA_MAX_WINDOWS).text);
            return NULL;
        }
    }
    g_ptr_array_sort(names, compare_numbers);
    return check_sequence(names, error) ? g_steal_pointer(&names) : NULL;
}
