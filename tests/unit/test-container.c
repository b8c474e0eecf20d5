/* A container's id from the cgroups and mounts of each runtime, and its name from the node's files. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "proc/container-names.h"

#define ID "3f2a9c1d5e7b8a6f4c0d2e1b9a8c7d6e5f4a3b2c1d0e9f8a7b6c5d4e3f2a1b0c"
#define OTHER_ID "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"
#define POD_UID "6b1f0c2e-93d4-4a57-8e21-0c5d7f3a9b14"
#define POD_SLICE "kubepods-burstable-pod6b1f0c2e_93d4_4a57_8e21_0c5d7f3a9b14.slice"
#define KUBEPODS "0::/kubepods.slice/kubepods-burstable.slice/" POD_SLICE
#define USER_MANAGER "0::/user.slice/user-65534.slice/user@65534.service"

static struct container parse(const char *cgroups)
{
	struct container container = {0};
	container_parse_cgroups(cgroups, &container);
	return container;
}

static void check_id(const char *cgroups, const char *pod_uid)
{
	struct container container = parse(cgroups);
	assert_int_equal(container.ids.count, 1);
	assert_string_equal(container.ids.items[0].text, ID);
	assert_string_equal(container.pod_uid, pod_uid);
}

static void each_runtime_and_driver_gives_its_id(void **state)
{
	check_id(KUBEPODS "/cri-containerd-" ID ".scope\n", POD_UID);
	check_id(KUBEPODS "/crio-" ID ".scope/container\n", POD_UID);
	check_id(KUBEPODS "/docker-" ID ".scope\n", POD_UID);
	check_id("0::/kubepods/burstable/pod" POD_UID "/" ID "\n", POD_UID);
	check_id("0::/kubepods/pod" POD_UID "/crio-" ID "\n", POD_UID);
	check_id("0::/system.slice/containerd.service/" POD_SLICE ":cri-containerd:" ID "\n", POD_UID);
	check_id("0::/system.slice/docker-" ID ".scope\n", "");
	check_id("0::/docker/" ID "\n", "");
	check_id("0::/machine.slice/libpod-" ID ".scope/container\n", "");
	check_id("0::/machine.slice/machine-libpod_pod_" OTHER_ID ".slice/libpod-" ID ".scope\n", "");
	check_id("0::/libpod_parent/libpod-" ID "\n", "");
	check_id("0::/system.slice/shop.service/libpod-payload-" ID "\n", "");
}

static void version_1_and_a_cgroup_namespace_make_no_difference(void **state)
{
	check_id("12:rdma:/\n4:cpu,cpuacct:/docker/" ID "\n3:memory:/docker/" ID "\n0::/\n", "");
	check_id("0::/../../" POD_SLICE "/cri-containerd-" ID ".scope\n", POD_UID);
	check_id("0::/../" ID "\n", "");
}

static void other_groups_are_no_containers(void **state)
{
	for (const char *const *text =
	             STRINGS("0::/system.slice/shop.service\n", "0::/\n", "nonsense",
	                     "0::/machine.slice/libpod-conmon-" ID ".scope\n",
	                     KUBEPODS "/crio-conmon-" ID ".scope\n", "0::/system.slice/job-" ID ".service\n",
	                     "0::/docker/0" ID "\n", "0::/system.slice/docker-ab12.scope\n");
	     *text; text++)
		assert_int_equal(parse(*text).ids.count, 0);
}

static size_t ids_in_mount(const char *line)
{
	_cleanup_(freep) char *copy = xstrdup(line);
	struct container container = {0};
	container_parse_mount(copy, &container);
	FOREACH (id, container.ids)
		assert_string_equal(id->text, ID);
	return container.ids.count;
}

static void only_a_containers_own_files_give_its_id(void **state)
{
	assert_int_equal(ids_in_mount("9 8 0:4 /containers/overlay-containers/" ID "/userdata/.containerenv "
	                              "/run/.containerenv rw - tmpfs tmpfs rw\n"),
	                 1);
	assert_int_equal(
		ids_in_mount("9 8 8:1 /docker/containers/" ID "/hostname /etc/hostname rw - ext4 a rw\n"), 1);
	assert_int_equal(ids_in_mount("9 8 8:1 /docker/containers/" ID "/mounts /mnt rw - ext4 a rw\n"), 0);
	assert_int_equal(ids_in_mount("9 8 8:1 /sandboxes/" ID "/hostname /etc/hostname rw - ext4 a rw\n"),
	                 0);
	assert_int_equal(ids_in_mount("9 8"), 0);
}

struct node {
	char path[32];
	int fd;
	struct arena arena;
};

static int make_node(void **state)
{
	static struct node node;
	node = (struct node){"/tmp/jhang-test-XXXXXX"};
	assert_non_null(mkdtemp(node.path));
	node.fd = open(node.path, O_RDONLY | O_DIRECTORY);
	*state = &node;
	return fchmod(node.fd, 0755);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *position)
{
	return remove(path);
}

static int remove_node(void **state)
{
	struct node *node = *state;
	close(node->fd);
	arena_done(&node->arena);
	return nftw(node->path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static void put(struct node *node, const char *path, const char *text)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
		mkdirat(node->fd, arena_printf(&node->arena, "%.*s", (int)(slash - path), path), 0755);
	_cleanup_(closep) int fd = openat(node->fd, path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	assert_int_equal(write_all(fd, text, strlen(text)), 0);
}

/* "namespace pod container", with a dash for each that is unknown. */
static void check_names(struct node *node, const char *cgroups, const char *expected)
{
	struct container container = parse(cgroups);
	struct placement place = {0};
	bool named = container_name_below(node->fd, &container, &node->arena, &place);
	assert_int_equal(named, place.container != NULL);
	assert_string_equal(arena_printf(&node->arena, "%s %s %s", place.namespace ?: "-", place.pod ?: "-",
	                                 place.container ?: "-"),
	                    expected);
}

static void the_kubelet_names_a_pod_before_its_container(void **state)
{
	const char *cgroups = KUBEPODS "/docker-" ID ".scope\n";
	put(*state, "var/log/containers/db-0_prod_main-" OTHER_ID ".log", "");
	put(*state, "var/lib/docker/containers/" ID "/config.v2.json", "{\"Name\": \"/k8s_app_shop\"}");
	check_names(*state, cgroups, "- - -");
	put(*state, "var/log/pods/prod_shop-7d9f_" POD_UID "/web-app/0.log", "");
	check_names(*state, cgroups, "prod shop-7d9f -");
	put(*state, "var/log/containers/shop-7d9f_prod_web-app-" ID ".log", "");
	check_names(*state, cgroups, "prod shop-7d9f web-app");
}

static void a_link_to_the_logs_stays_on_the_node(void **state)
{
	struct node *node = *state;
	put(node, "data/log/containers/shop_prod_app-" ID ".log", "");
	put(node, "var/empty", "");
	assert_int_equal(symlinkat("/data/log", node->fd, "var/log"), 0);
	check_names(node, KUBEPODS "/crio-" ID ".scope\n", "prod shop app");
}

static void docker_is_followed_to_its_data_root(void **state)
{
	put(*state, "var/lib/docker/containers/" ID "/config.v2.json",
	    "{\"Config\": {}, \"Name\": \"/old\"}");
	check_names(*state, "0::/docker/" ID "\n", "- - old");
	put(*state, "etc/docker/daemon.json", "{\r\n  \"data-root\": \"/data/docker\"\r\n}\r\n");
	put(*state, "data/docker/containers/" ID "/config.v2.json", "{\"Name\": \"/shop\"}");
	check_names(*state, "0::/docker/" ID "\n", "- - shop");
}

#define PODMAN_LIST \
	"[{\"id\": \"" OTHER_ID "\", \"names\": [\"db\"]}, {\"id\": \"" ID "\", \"names\": [\"shop\"]}]"

static void podman_has_a_second_list_for_rm(void **state)
{
	put(*state, "var/lib/containers/storage/overlay-containers/containers.json", "[]");
	put(*state, "var/lib/containers/storage/overlay-containers/volatile-containers.json", PODMAN_LIST);
	check_names(*state, "0::/libpod_parent/libpod-" ID "\n", "- - shop");
}

static void a_damaged_record_gives_no_name(void **state)
{
	const char *nameless = "[{\"id\": \"" ID "\", \"names\": []}]";
	for (const char *const *text =
	             STRINGS("", "null", "{\"Name\": 7}", "{\"Name\": \"/sh", "[7, null, {\"id\": 7}]",
	                     "{\"Name\": \"/\"}", "{\"Name\": \"/prod/shop-0/app\"}", nameless);
	     *text; text++) {
		put(*state, "var/lib/docker/containers/" ID "/config.v2.json", *text);
		put(*state, "var/lib/containers/storage/vfs-containers/containers.json", *text);
		check_names(*state, "0::/docker/" ID "\n", "- - -");
	}
}

static void the_outermost_container_with_a_name_counts(void **state)
{
	const char *cgroups = "0::/docker/" OTHER_ID "/kubepods/pod" POD_UID "/" ID "\n";
	put(*state, "var/log/containers/shop_prod_app-" ID ".log", "");
	check_names(*state, cgroups, "prod shop app");
	put(*state, "var/lib/docker/containers/" OTHER_ID "/config.v2.json", "{\"Name\": \"/worker\"}");
	check_names(*state, cgroups, "- - worker");
}

static void a_users_cgroup_cannot_pass_for_a_pod(void **state)
{
	put(*state, "var/log/containers/shop_prod_app-" ID ".log", "");
	put(*state, "var/log/pods/prod_shop_" POD_UID "/app/0.log", "");
	put(*state, "var/lib/docker/containers/" ID "/config.v2.json", "{\"Name\": \"/shop\"}");
	check_names(*state, USER_MANAGER "/" POD_SLICE "/cri-containerd-" ID ".scope\n", "- - -");
	check_names(*state, USER_MANAGER "/user.slice/docker-" ID ".scope\n", "- - -");
}

#define ON_A_NODE(test) cmocka_unit_test_setup_teardown(test, make_node, remove_node)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_runtime_and_driver_gives_its_id),
		cmocka_unit_test(version_1_and_a_cgroup_namespace_make_no_difference),
		cmocka_unit_test(other_groups_are_no_containers),
		cmocka_unit_test(only_a_containers_own_files_give_its_id),
		ON_A_NODE(the_kubelet_names_a_pod_before_its_container),
		ON_A_NODE(a_link_to_the_logs_stays_on_the_node),
		ON_A_NODE(docker_is_followed_to_its_data_root),
		ON_A_NODE(podman_has_a_second_list_for_rm),
		ON_A_NODE(a_damaged_record_gives_no_name),
		ON_A_NODE(the_outermost_container_with_a_name_counts),
		ON_A_NODE(a_users_cgroup_cannot_pass_for_a_pod),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
