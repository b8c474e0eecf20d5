#include "journal/confirm.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <systemd/sd-journal.h>

#include "base/alloc.h"
#include "base/timespan.h"

#define PATIENCE_US (3 * SEC)
#define POLL_US (5 * MSEC)

static int connect_to_journald(void)
{
	const struct sockaddr_un address = {AF_UNIX, "/run/systemd/journal/socket"};
	_cleanup_(closep) int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof(address)) < 0)
		return negative_errno();
	return TAKE_FD(fd);
}

bool journal_is_available(void)
{
	_cleanup_(closep) int fd = connect_to_journald();
	return fd >= 0;
}

/* journald takes one datagram at a time and ignores an empty one. Once that has left the queue, it is done
 * with all before it. Unlike 'journalctl --sync', this takes no privilege and flushes no disk. */
static bool journald_catches_up(void)
{
	_cleanup_(closep) int fd = connect_to_journald();
	bool sent = false;
	for (uint64_t start = monotonic_us(); fd >= 0 && monotonic_us() - start < PATIENCE_US;) {
		int unread;
		sent = sent || send(fd, "", 0, MSG_NOSIGNAL) == 0;
		if (sent && ioctl(fd, SIOCOUTQ, &unread) == 0 && unread == 0)
			return true;
		sleep_us(POLL_US);
	}
	return false;
}

static bool is_readable(sd_journal *journal)
{
	if (sd_journal_has_runtime_files(journal) > 0 || sd_journal_has_persistent_files(journal) > 0)
		return true;
	/* A journald that is out of room may be left with no file at all. */
	return geteuid() == 0 && access("/run/log/journal", F_OK) == 0;
}

static bool add_match(sd_journal *journal, const char *name, const char *value)
{
	if (!value)
		return true;
	_cleanup_(freep) char *match = xasprintf("%s=%s", name, value);
	return sd_journal_add_match(journal, match, 0) >= 0;
}

static bool has_entry(sd_journal *journal, const struct entry_key *key)
{
	_cleanup_(freep) char *uid = xasprintf("%u", getuid());
	return add_match(journal, "_UID", uid) && add_match(journal, "JHANG_ID", key->id) &&
	       add_match(journal, "JHANG_KIND", key->kind) &&
	       add_match(journal, "JHANG_FINGERPRINT", key->fingerprint) && sd_journal_next(journal) > 0;
}

enum entry_fate journal_confirm(const struct entry_key *key)
{
	bool caught_up = journald_catches_up();
	_cleanup_(sd_journal_closep) sd_journal *journal = NULL;
	if (sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY) < 0 || !is_readable(journal))
		return ENTRY_UNREADABLE;
	if (has_entry(journal, key))
		return ENTRY_STORED;
	return caught_up ? ENTRY_MISSING : ENTRY_PENDING;
}
