#pragma once

/* For a JSON object that breaks off: a copy that ends after its last whole inner object, with the brackets
 * closed. NULL if there is none, or the text does not break off. The caller frees it. */
char *json_close_cut_text(const char *text);
