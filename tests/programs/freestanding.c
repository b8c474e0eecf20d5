/* Needs no libc, so it builds as a 32-bit program, or as a library that only has libjvm's name. */
void _start(void)
{
	for (;;)
		__asm__ volatile("mov $29, %%eax; int $0x80" : : : "eax"); /* pause, on i386 */
}
