/* The commands. Each takes its own name as argv[0] and returns the exit status. */
#pragma once

int verb_dump(int argc, char **argv);
int verb_watch(int argc, char **argv);
int verb_ps(int argc, char **argv);
int verb_list(int argc, char **argv);
int verb_info(int argc, char **argv);
int verb_explain(int argc, char **argv);
