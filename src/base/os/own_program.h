/* Finds reproaudit and its plugins, which are installed in the same folder. */
#pragma once

/* The path of `name` in the folder of the running executable. The caller frees it. */
char *ra_installed_program_path(const char *name);
