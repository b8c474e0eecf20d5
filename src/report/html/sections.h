/* The parts of an article, in their order. Each writes nothing if it has nothing to show. */
#pragma once

#include "report/html/article.h"

void write_findings(struct article *article);
void write_graph(struct article *article);
void write_pools(struct article *article);
void write_threads(struct article *article);
