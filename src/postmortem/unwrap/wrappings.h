/* Each of these undoes one wrapping in place, if the text has it, and returns the new size. */
#pragma once

#include "base/macros.h"

size_t unwrap_log_records(char *text, size_t size);
size_t unwrap_quoted_printable(char *text, size_t size);
size_t unwrap_html(char *text, size_t size);

/* Only if every line is a JSON record, and their times show that they are reversed. */
void put_oldest_record_first(char *text, size_t size);
