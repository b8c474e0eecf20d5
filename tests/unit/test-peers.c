/* The other ends of sockets and pipes, and the detector of blocked children. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "capture/kernel.h"
#include "made-up-process.h"

#define LISTENER(queue) "0: 00000000:1F90 00000000:0000 0A 00000000:0000000" #queue " 00:0 0 0 0 7\n"
#define SERVER_END(port, inode) \
	"0: 0100007F:1F90 0100007F:" #port " 01 00000000:00000005 00:0 0 0 0 " #inode "\n"

static void parse(struct socket_table *table, const char *file, const char *lines)
{
	_cleanup_(freep) char *text = xstrdup(lines);
	socket_table_parse(table, file, text);
}

static void a_mapped_client_finds_its_server(void **state)
{
	_cleanup_(socket_table_done) struct socket_table table = {0};
	parse(&table, "tcp", LISTENER(1) SERVER_END(A001, 0));
	parse(&table, "tcp6",
	      "0: 0000000000000000FFFF00000100007F:A001 0000000000000000FFFF00000100007F:1F90 01 "
	      "00000010:00000000 04:0 0 0 0 9\n");
	const struct socket_row *client = socket_table_find(&table, 9);
	assert_true(client->window_closed);
	assert_int_equal(client->unacknowledged, 16);

	const struct socket_row *server = socket_table_find_tcp(&table, &client->remote, &client->local);
	assert_true(socket_row_awaits_accept(server));
	assert_int_equal(server->unread, 5);
	assert_int_equal(socket_table_listener(&table, &server->local)->inode, 7);
}

static bool accepted_none(const char *first, const char *second)
{
	_cleanup_(socket_table_done) struct socket_table before = {0}, after = {0};
	parse(&before, "tcp", first);
	parse(&after, "tcp", second);
	return socket_accepted_none(&before, &after, 7);
}

static void a_backlog_is_the_same_connections_still_waiting(void **state)
{
	const char *one = LISTENER(1) SERVER_END(A001, 0);
	assert_true(accepted_none(one, one));
	assert_true(accepted_none(one, LISTENER(2) SERVER_END(A001, 0) SERVER_END(A002, 0)));
	assert_false(accepted_none(one, LISTENER(1) SERVER_END(A001, 8) SERVER_END(A002, 0)));
	assert_false(accepted_none(one, LISTENER(1) SERVER_END(A002, 0)));
	assert_false(accepted_none(one, ""));
	assert_false(accepted_none(LISTENER(1), LISTENER(1)));
}

static void a_socket_is_not_copied_into_another_traffic_class(void **state)
{
	assert_true(cgroups_mark_sockets_alike("0::/a\n", "0::/net_cls\n"));
	assert_true(
		cgroups_mark_sockets_alike("3:net_cls,net_prio:/\n0::/a\n", "3:net_cls,net_prio:/\n0::/b\n"));
	assert_false(cgroups_mark_sockets_alike("3:net_cls,net_prio:/\n", "3:net_cls,net_prio:/pod\n"));
	assert_false(cgroups_mark_sockets_alike("4:net_cls:/\n3:net_prio:/a", "4:net_cls:/\n3:net_prio:/b"));
}

static void a_unix_socket_names_its_peer_and_no_copy_is_kept(void **state)
{
	int pair[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
	assert_int_equal(write(pair[0], "?", 1), 1);
	_cleanup_(closep) int proc_fd = proc_open(getpid()), other = pair[1];
	_cleanup_(connection_reader_done) struct connection_reader reader = {0};
	struct channel socket;
	struct connection connection;
	assert_true(channel_read(proc_fd, getpid(), pair[0], &socket));
	if (!connection_read(&reader, proc_fd, getpid(), &socket, &connection) && reader.pidfd < 0)
		skip(); /* the kernel or a container's filter refuses pidfd_getfd */
	assert_int_equal(connection.peer, getpid());
	assert_true(connection.peer_is_behind);

	socket.id++;
	assert_false(connection_read(&reader, proc_fd, getpid(), &socket, &connection));
	close(pair[0]);
	char text[2];
	assert_int_equal(recv(other, text, sizeof(text), MSG_DONTWAIT), 1);
	assert_int_equal(recv(other, text, sizeof(text), MSG_DONTWAIT), 0);
}

static struct actor *add_parent(struct play *play, const char *name, enum wait_kind kind)
{
	struct actor *actor = add_waiter(play, name, kind, 0, NULL);
	actor->now.wait =
		(struct wait){kind, .owner_state = OWNER_PROCESS, .owner_pid = 900, .owner_name = "seq"};
	actor->now.sign = (struct sign){SIGN_BLOCKED_CHILD, 1, "which is blocked"};
	return actor;
}

static void the_wait_for_the_end_is_blamed_first(void **state)
{
	PLAY(play);
	add_parent(&play, "reader", WAIT_IO);
	add_parent(&play, "build", WAIT_CHILD);
	assert_verdict(&play, "stall/none build < reader");
}

static void a_child_that_ran_in_the_window_is_not_blocked(void **state)
{
	PLAY(play);
	struct actor *parent = add_parent(&play, "build", WAIT_CHILD);
	take_look(&play);
	parent->now.sign.mark++;
	assert_verdict(&play, "");
}

static void a_held_or_ignored_waiter_is_excused(void **state)
{
	PLAY(play);
	add_parent(&play, "stopped", WAIT_CHILD)->observed.held = true;
	add_parent(&play, "build", WAIT_CHILD);
	VECTOR_ADD(&play.rules, (struct rule){RULE_IGNORE_THREAD, "build"});
	assert_verdict(&play, "");
}

/* One inspection by a watcher, which then lets a threshold pass. */
static size_t inspect(struct standstills *standstills, uint64_t mark)
{
	PLAY(play);
	play.analysis.threshold_us = MINUTE;
	play.analysis.standstills = standstills;
	struct actor *parent = add_parent(&play, "build", WAIT_CHILD);
	set_age(parent, HOUR, HOUR);
	parent->now.sign =
		mark ? (struct sign){SIGN_BLOCKED_CHILD, mark, "which is blocked"} : (struct sign){0};
	size_t findings = run_window(&play);

	assert_int_equal(standstills->noted.count, 1);
	struct standstill *earlier, noted = standstills->noted.items[0];
	MAP_RECALL(&standstills->earlier, noted.key, earlier);
	*earlier = noted;
	earlier->age_us += MINUTE;
	return findings;
}

static void a_watcher_times_the_child_and_not_the_wait(void **state)
{
	_cleanup_(standstills_done) struct standstills standstills = {0};
	assert_int_equal(inspect(&standstills, 0), 0);
	assert_int_equal(inspect(&standstills, 0), 0);
	assert_int_equal(inspect(&standstills, 1), 0);
	assert_int_equal(inspect(&standstills, 3), 0);
	assert_int_equal(inspect(&standstills, 3), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mapped_client_finds_its_server),
		cmocka_unit_test(a_backlog_is_the_same_connections_still_waiting),
		cmocka_unit_test(a_socket_is_not_copied_into_another_traffic_class),
		cmocka_unit_test(a_unix_socket_names_its_peer_and_no_copy_is_kept),
		cmocka_unit_test(the_wait_for_the_end_is_blamed_first),
		cmocka_unit_test(a_child_that_ran_in_the_window_is_not_blocked),
		cmocka_unit_test(a_held_or_ignored_waiter_is_excused),
		cmocka_unit_test(a_watcher_times_the_child_and_not_the_wait),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
