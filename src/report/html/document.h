/* The page around the reports of one run. */
#pragma once

#include <stdio.h>

void html_begin_document(const char *title, FILE *out);
void html_list_errors(const char *const *messages, size_t count, FILE *out);
void html_end_document(FILE *out);
