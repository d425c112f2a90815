/* Where this program is installed. The plugins and reproaudit itself share a folder. */
#pragma once

/* The path of `name` in that folder. The caller frees it. */
char *ra_own_sibling(const char *name);
