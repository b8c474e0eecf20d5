#include "scene.h"

#include <signal.h>
#include <sys/mman.h>

#define PAGE 4096
#define POLLS 1000

static volatile char *page;

static void fetch_page(int signal)
{
	for (int i = 0; i < POLLS; i++)
		usleep(10000);
	mprotect((void *)page, PAGE, PROT_READ);
}

NATIVE(first)
{
	page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){.sa_handler = fetch_page}, NULL);
	while (*page == 0)
		mprotect((void *)page, PAGE, PROT_NONE);
}
