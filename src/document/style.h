#pragma once

/* How a piece of text is emphasised. The last three are coloured where the output has colour, and
 * are bold outside tables. Colour only repeats what the words say. */
typedef enum { RA_PLAIN, RA_STRONG, RA_CODE, RA_FAINT, RA_GOOD, RA_WARNING, RA_BAD } RaStyle;

/* Text from the input is cut to this many characters in table cells and excerpts. */
#define RA_MAX_EXCERPT 1000
