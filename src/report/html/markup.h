/* Writing HTML so that a target's text stays text. */
#pragma once

#include "base/macros.h"

/* Safe in an element and in a quoted attribute. The unprintable is shown as in the text report. */
void html_text(FILE *out, const char *text);

/* As html_text, but no line ends at a hyphen of a command's option. */
void html_prose(FILE *out, const char *text);

/* The template is markup, and every %s in it goes through html_text. It may also hold %d, %zu and %ju. */
void html_write(FILE *out, const char *template, ...) _printf_(2, 3);
