#include "report/html/document.h"

#include "report/html/assets.h"
#include "report/html/markup.h"

void html_begin_document(const char *title, FILE *out)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n", out);
	html_write(
		out,
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src '%s'; "
		"script-src '%s'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'\">\n",
		page_css.hash, page_js.hash);
	html_write(out,
	           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	           "<meta name=\"color-scheme\" content=\"light dark\">\n"
	           "<meta name=\"generator\" content=\"jhang " JHANG_VERSION "\">\n"
	           "<title>%s</title>\n",
	           title);
	fprintf(out, "<style>%s</style>\n</head>\n<body>\n<main>\n", page_css.text);
}

void html_list_errors(const char *const *messages, size_t count, FILE *out)
{
	html_write(
		out,
		"<aside class=\"card notice errors\">\n<h2>%zu %s, so this page may be incomplete</h2>\n<ul>\n",
		count, count == 1 ? "error" : "errors");
	for (size_t i = 0; i < count; i++)
		html_write(out, "<li>%s</li>\n", messages[i]);
	fputs("</ul>\n</aside>\n", out);
}

void html_end_document(FILE *out)
{
	fprintf(out, "</main>\n<script>%s</script>\n</body>\n</html>\n", page_js.text);
}
