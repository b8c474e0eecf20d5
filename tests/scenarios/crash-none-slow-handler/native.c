#include "scene.h"

#include <signal.h>
#include <sys/mman.h>

#define PAGE 4096

static volatile char *page;
static struct sigaction jvm_handler;

static void fetch_page(int signal, siginfo_t *info, void *context)
{
	if (info->si_addr != page) {
		jvm_handler.sa_sigaction(signal, info, context);
		return;
	}
	usleep(150000);
	mprotect((void *)page, PAGE, PROT_READ);
}

NATIVE(first)
{
	page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = fetch_page, .sa_flags = SA_SIGINFO},
	          &jvm_handler);
	while (*page == 0) {
		mprotect((void *)page, PAGE, PROT_NONE);
		usleep(1000);
	}
}
