/* Guesses what names the systems in a set of files. */
#pragma once

#include "readers/systems/names/labels.h"

/* A new array of RaLabelSet for an array of RaPart, with the most trusted set first. It is empty if
 * nothing tells two systems apart. */
GPtrArray *ra_labels_guess(const GPtrArray *parts);

/* The same, from the files' names alone. */
GPtrArray *ra_labels_guess_from_files(const GPtrArray *parts);
