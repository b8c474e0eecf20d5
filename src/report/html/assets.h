/* page.css and page.js, which the build embeds with embed.py. */
#pragma once

struct asset {
	const char *text;
	const char *hash; /* as a Content-Security-Policy names it: "sha256-..." */
};

extern const struct asset page_css, page_js;
