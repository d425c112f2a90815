/* Files of a server's replies, and tables that hold nothing but generated answers. */
#pragma once

#include "formats/format.h"

extern const RaFormat ra_format_answers;
