#include "proc/container-names.h"

#include <fcntl.h>
#include <json-c/json.h>
#include <linux/capability.h>
#include <pwd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "proc/view.h"

/* Podman lists all of a user's containers in one file, with about 1 KiB for each. Parsed, a file that was
 * made for the purpose takes 270 times its size. */
#define ROOTS_RECORD_SIZE_MAX (16 * MIB)
#define USERS_RECORD_SIZE_MAX MIB
#define LOOKUP_TIMEOUT_US (3 * SEC)

struct lookup {
	struct view view; /* the node's files, with the rights of the container's maker */
	const char *home; /* that maker's, or NULL for root */
	struct arena *arena;
};

/* Kubernetes. None of its names can hold an underscore. */

/* The start of the first name in the folder that has this end, or NULL. */
static char *find_by_suffix(const struct lookup *lookup, const char *folder, const char *suffix)
{
	_cleanup_(closedirp) DIR *entries = view_open_folder(&lookup->view, folder);
	for (const struct dirent *entry; entries && (entry = readdir(entries));)
		if (ends_with(entry->d_name, suffix))
			return utf8_repair(lookup->arena, entry->d_name,
			                   strlen(entry->d_name) - strlen(suffix));
	return NULL;
}

/* POD_NAMESPACE_CONTAINER-ID.log */
static bool name_from_log_link(const struct lookup *lookup, const char *id, struct placement *place)
{
	char *rest =
		find_by_suffix(lookup, "/var/log/containers", arena_printf(lookup->arena, "-%s.log", id));
	const char *pod = strsep(&rest, "_"), *namespace = strsep(&rest, "_");
	if (rest)
		*place = (struct placement){place->host, rest, pod, namespace};
	return rest;
}

/* NAMESPACE_POD_UID. The link comes only after the container has started, and a long one loses its id. */
static void name_from_log_folder(const struct lookup *lookup, const char *pod_uid, struct placement *place)
{
	char *rest = find_by_suffix(lookup, "/var/log/pods", arena_printf(lookup->arena, "_%s", pod_uid));
	const char *namespace = strsep(&rest, "_");
	if (rest)
		*place = (struct placement){place->host, NULL, rest, namespace};
}

/* Docker and Podman. */

static json_object *read_record(const struct lookup *lookup, const char *path)
{
	_cleanup_(closep) int fd = view_open_file(&lookup->view, path);
	_cleanup_(freep) char *text = NULL;
	size_t size_max = lookup->home ? USERS_RECORD_SIZE_MAX : ROOTS_RECORD_SIZE_MAX;
	int r = fd < 0 ? fd : read_all(fd, size_max, &text, NULL);
	if (r < 0 && r != -ENOENT)
		log_debug("no container's name is read from %s: %s", path, strerror(-r));
	return r < 0 ? NULL : json_tokener_parse(text);
}

/* A copy of the string that a JSON pointer leads to, or NULL. */
static const char *text_at(const struct lookup *lookup, json_object *record, const char *pointer)
{
	json_object *value;
	if (json_pointer_get(record, pointer, &value) < 0 || !json_object_is_type(value, json_type_string))
		return NULL;
	return utf8_repair_string(lookup->arena, json_object_get_string(value));
}

static const char *read_text(const struct lookup *lookup, const char *path, const char *pointer)
{
	json_object *record = read_record(lookup, path);
	const char *text = text_at(lookup, record, pointer);
	json_object_put(record);
	return text;
}

/* Where a runtime keeps a file: in one place for root, and below the home of anyone else. */
static const char *path_for_maker(const struct lookup *lookup, const char *roots, const char *below_home)
{
	return lookup->home ? arena_printf(lookup->arena, "%s/%s", lookup->home, below_home) : roots;
}

static const char *name_from_docker(const struct lookup *lookup, const char *id)
{
	const char *settings =
		path_for_maker(lookup, "/etc/docker/daemon.json", ".config/docker/daemon.json");
	const char *data = read_text(lookup, settings, "/data-root")
	                           ?: path_for_maker(lookup, "/var/lib/docker", ".local/share/docker");
	const char *record = arena_printf(lookup->arena, "%s/containers/%s/config.v2.json", data, id);
	return starts_with(read_text(lookup, record, "/Name"), "/");
}

static const char *name_from_podman_list(const struct lookup *lookup, const char *path, const char *id)
{
	json_object *list = read_record(lookup, path);
	size_t count = json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
	const char *name = NULL;
	for (size_t i = 0; i < count && !name; i++) {
		json_object *record = json_object_array_get_idx(list, i);
		if (streq(json_object_get_string(json_object_object_get(record, "id")), id))
			name = text_at(lookup, record, "/names/0");
	}
	json_object_put(list);
	return name;
}

static const char *name_from_podman(const struct lookup *lookup, const char *id)
{
	const char *storage =
		path_for_maker(lookup, "/var/lib/containers/storage", ".local/share/containers/storage");
	const char *name = NULL;
	for (const char *const *driver = STRINGS("overlay", "vfs", "btrfs", "zfs"); *driver; driver++)
		/* The second has those that were started with --rm. */
		for (const char *const *list = STRINGS("containers", "volatile-containers"); *list && !name;
		     list++)
			name = name_from_podman_list(lookup,
			                             arena_printf(lookup->arena, "%s/%s-containers/%s.json",
			                                          storage, *driver, *list),
			                             id);
	return name;
}

static bool name_id(const struct lookup *lookup, const struct container *container, const char *id,
                    struct placement *place)
{
	if (!container->maker && name_from_log_link(lookup, id, place))
		return true;
	/* The runtime's own name for a pod's container is not one that people know. */
	if (*container->pod_uid)
		return false;
	const char *name = name_from_docker(lookup, id) ?: name_from_podman(lookup, id);
	/* No runtime allows a slash, with which it would pass for a pod's container. */
	place->container = name && *name && !contains(name, "/") ? name : NULL;
	return place->container;
}

bool container_name_below(int root_fd, const struct container *container, struct arena *arena,
                          struct placement *place)
{
	struct lookup lookup = {{root_fd, {.capabilities = 1 << CAP_DAC_READ_SEARCH}}, .arena = arena};
	if (container->maker) {
		const struct passwd *account = getpwuid(container->maker);
		if (!account)
			return false;
		lookup.view.user = (struct task_status){.fs_uid = account->pw_uid, .fs_gid = account->pw_gid};
		lookup.home = arena_strdup(arena, account->pw_dir);
	}
	FOREACH (id, container->ids)
		if (name_id(&lookup, container, id->text, place))
			return true;
	if (*container->pod_uid && !container->maker)
		name_from_log_folder(&lookup, container->pod_uid, place);
	return false;
}

/* The child's answer. */
struct names {
	char container[256], pod[256], namespace[256];
};

static int look_up(void *context, void *answer)
{
	_cleanup_(arena_done) struct arena arena = {0};
	struct placement place = {0};
	/* A pod has a root of its own, and the service's sandbox hides the homes. */
	for (const char *const *root = STRINGS("/", "/proc/1/root"); *root; root++) {
		_cleanup_(closep) int root_fd = open(*root, O_PATH | O_CLOEXEC);
		if (root_fd >= 0 && container_name_below(root_fd, context, &arena, &place))
			break;
	}
	struct names *names = answer;
	COPY_TEXT(names->container, place.container);
	COPY_TEXT(names->pod, place.pod);
	COPY_TEXT(names->namespace, place.namespace);
	return EXIT_SUCCESS;
}

static const char *copy_if_known(struct arena *arena, const char *name)
{
	return *name ? utf8_repair_string(arena, name) : NULL;
}

void container_name(struct container *container, struct arena *arena, struct placement *place)
{
	const char *id = container->ids.items[0].text;
	place->container_id = arena_strdup(arena, id);
	struct names names;
	struct child_task task = {look_up, container, sizeof(names)};
	if (child_ask(&task, LOOKUP_TIMEOUT_US, &names) == EXIT_SUCCESS) {
		place->container = copy_if_known(arena, names.container);
		place->pod = copy_if_known(arena, names.pod);
		place->namespace = copy_if_known(arena, names.namespace);
	} else {
		log_debug("the node's files on container %s could not be read in time", id);
	}
	if (place->container)
		return;
	log_debug("the node has no name for container %s", id);
	place->container = arena_printf(arena, "%.*s", CONTAINER_ID_SHOWN, id);
}
