/* Traces each thread named by an argument, as a debugger would, and lets them run. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (ptrace(PTRACE_SEIZE, strtol(argv[i], NULL, 10), NULL, NULL) < 0)
			perror(argv[i]);
	dprintf(STDOUT_FILENO, "READY\n");
	return pause();
}
