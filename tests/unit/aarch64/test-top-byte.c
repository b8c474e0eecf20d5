/* The kernel ignores the top byte of an address in another process. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <sys/uio.h>
#include <unistd.h>

#include "hotspot/tables.h"

static bool can_read(uint64_t address)
{
	char byte;
	return process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1, &(struct iovec){(void *)address, 1},
	                        1, 0) == 1;
}

static void a_field_that_the_jvm_lacks_cannot_be_read(void **state)
{
	uint64_t structure = (uintptr_t)state;
	assert_true(can_read(structure));
	assert_false(can_read(structure + VM_ABSENT));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_field_that_the_jvm_lacks_cannot_be_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
