#include "hotspot/needs.h"

#include "base/text.h"

/* More would not fit in a warning. */
#define ENTRIES_NAMED 4

static const char *const consequences[VM_LOSSES] = {
	[LOSS_THREADS] = NATIVE_ONLY,
	[LOSS_THREAD_STATES] = "it is unknown which thread holds up a safepoint",
	[LOSS_THREAD_OBJECTS] = "Java names, joins, pools and the locks of java.util.concurrent are missing",
	[LOSS_OBJECTS] =
		"Java names, joins, pools, class initialisers and java.util.concurrent locks are missing",
	[LOSS_FRAMES] = "Java frames are missing, with the joins, pools and loops that they would show",
	[LOSS_COMPILED_FRAMES] = "Java stacks end at the first compiled frame, and pools were not checked",
	[LOSS_DEOPTIMISED_FRAMES] = "Java stacks end at a deoptimised frame",
	[LOSS_FRAMES_PAST_CALLBACK] = "stacks lack the Java frames beyond native code that calls Java",
	[LOSS_LINES] = "Java frames lack their files or lines",
	[LOSS_VARIABLES] = "what only a frame's variables lead to, such as a socket or a queue, is unknown",
	[LOSS_STATICS] = "what only a static field leads to, such as a virtual thread or a pool, is unknown",
	[LOSS_MONITOR_WAITS] = "waits for Java monitors are not all seen",
	[LOSS_MONITOR_OBJECTS] = "the objects of Java monitors are unknown, as are joins and some owners",
	[LOSS_MONITOR_OWNERS] = "the owners of Java monitors may be unknown",
	[LOSS_CLASS_INIT] = "waits for class initialisers were not checked",
	[LOSS_JNI_CRITICAL] = "it is unknown which threads are in JNI critical regions",
	[LOSS_VIRTUAL_THREADS] = "virtual threads, or some of their frames, are missing",
	[LOSS_POOLS] = "executors, connection pools and queues were not checked",
	[LOSS_HEAP_SIZE] = "it is unknown whether the heap is full",
	[LOSS_COLLECTOR_WORK] = "a collector that gets nowhere may go unnoticed",
	[LOSS_IDENTITY] = "the JVM's name, version or main class may be missing",
};

struct check {
	const struct vm_tables *tables;
	struct arena arena;
	struct {
		size_t count;
		const char *names;
	} missing[VM_LOSSES];
};

/* "A|B" becomes "A or B". */
static const char *in_words(struct arena *arena, const char *names)
{
	const char *bar = strchr(names, '|');
	return bar ? arena_printf(arena, "%.*s or %s", (int)(bar - names), names, in_words(arena, bar + 1))
	           : names;
}

static void need(struct check *check, enum vm_loss loss, const char *const *entries)
{
	for (; *entries; entries++) {
		if (vm_tables_get(check->tables, *entries) != VM_ABSENT ||
		    check->missing[loss].count++ >= ENTRIES_NAMED)
			continue;
		const char *earlier = check->missing[loss].names, *name = in_words(&check->arena, *entries);
		check->missing[loss].names =
			earlier ? arena_printf(&check->arena, "%s, %s", earlier, name) : name;
	}
}
#define NEED(loss, ...) need(check, loss, STRINGS(__VA_ARGS__))
#define HAS(names) (vm_tables_get(check->tables, names) != VM_ABSENT)

/* Fixed: it is placed by neighbours that the tables do list. */
uint64_t vm_critical_depth_offset(const struct vm_tables *tables, int major)
{
	uint64_t before = vm_tables_get(tables, major <= 25 ? "JavaThread::_is_method_handle_return"
	                                                    : "JavaThread::_exception_pc");
	if (before == VM_ABSENT)
		return VM_ABSENT;
	if (major <= 25)
		return before + 4;
	/* If a field has come or gone between these two, the depth may have moved. */
	return vm_tables_get(tables, "JavaThread::_cont_entry") == before + 48 ? before + 16 : VM_ABSENT;
}

static void check_threads(struct check *check, int major)
{
	NEED(LOSS_THREADS, "Abstract_VM_Version::_vm_major_version",
	     "ThreadsSMRSupport::_java_thread_list|Threads::_thread_list",
	     "JavaThread::_osthread|Thread::_osthread", "OSThread::_thread_id");
	if (HAS("ThreadsSMRSupport::_java_thread_list"))
		NEED(LOSS_THREADS, "ThreadsList::_length", "ThreadsList::_threads");
	else if (HAS("Threads::_thread_list"))
		NEED(LOSS_THREADS, "JavaThread::_next");
	NEED(LOSS_THREAD_STATES, "JavaThread::_thread_state");
	NEED(LOSS_THREAD_OBJECTS, "JavaThread::_threadObj");

	if (major <= 25)
		NEED(LOSS_JNI_CRITICAL, "JavaThread::_is_method_handle_return");
	else
		NEED(LOSS_JNI_CRITICAL, "JavaThread::_exception_pc", "JavaThread::_cont_entry");
	if (!check->missing[LOSS_JNI_CRITICAL].count &&
	    vm_critical_depth_offset(check->tables, major) == VM_ABSENT) {
		check->missing[LOSS_JNI_CRITICAL].count = 1;
		check->missing[LOSS_JNI_CRITICAL].names = "a known layout of JavaThread";
	}

	if (major >= 21)
		NEED(LOSS_VIRTUAL_THREADS, "JavaThread::_vthread",
		     "JavaThread::_cont_entry|JavaThread::_is_method_handle_return");
	if (major >= 25)
		NEED(LOSS_VIRTUAL_THREADS, "JavaThread::_cont_entry");
}

static void check_locks(struct check *check, int major)
{
	NEED(LOSS_MONITOR_WAITS, "JavaThread::_current_pending_monitor|Thread::_current_pending_monitor",
	     "JavaThread::_current_waiting_monitor|Thread::_current_waiting_monitor");
	NEED(LOSS_MONITOR_OBJECTS, "ObjectMonitor::_object");
	NEED(LOSS_MONITOR_OWNERS, "ObjectMonitor::_owner");
	if (major <= 25)
		NEED(LOSS_MONITOR_OWNERS, "JavaThread::_stack_base|Thread::_stack_base",
		     "JavaThread::_stack_size|Thread::_stack_size");
	if (major >= 21)
		NEED(LOSS_MONITOR_OWNERS, "JavaThread::_lock_stack", "LockStack::_base[0]",
		     "LockStack::_top");
	if (major >= 24)
		NEED(LOSS_MONITOR_OWNERS, "JavaThread::_monitor_owner_id");
	if (major == 24 || major == 25)
		NEED(LOSS_MONITOR_OWNERS, "ObjectMonitor::_stack_locker");

	NEED(LOSS_CLASS_INIT, "InstanceKlass::_init_state", "InstanceKlass::_init_thread",
	     "InstanceKlass::being_initialized", "Klass::_subklass", "Klass::_next_sibling",
	     "Klass::_java_mirror", "JavaThread::_thread_state");
}

/* Both objects and frames get their names from classes. */
static void check_classes(struct check *check, enum vm_loss loss)
{
	NEED(loss, "Klass::_name", "Symbol::_length", "Symbol::_body", "ConstantPool");
}

static void check_objects(struct check *check, const struct vm_kind *kind)
{
	check_classes(check, LOSS_OBJECTS);
	NEED(LOSS_OBJECTS, "Klass::_super", "Klass::_layout_helper", "InstanceKlass::_constants",
	     "JVMFlag|Flag", "JVMFlag::flags|Flag::flags", "JVMFlag::numFlags|Flag::numFlags",
	     "JVMFlag::_name|Flag::_name", "JVMFlag::_addr|Flag::_addr", REFERENCES_BASE, REFERENCES_SHIFT,
	     CLASSES_BASE, CLASSES_SHIFT);
	if (kind->major <= 20)
		NEED(LOSS_OBJECTS, "InstanceKlass::_fields", "InstanceKlass::_java_fields_count");
	else
		NEED(LOSS_OBJECTS, "InstanceKlass::_fieldinfo_stream",
		     "FieldInfo::FieldFlags::_ff_initialized", "FieldInfo::FieldFlags::_ff_generic",
		     "FieldInfo::FieldFlags::_ff_contended");
	if (kind->compact_headers)
		NEED(LOSS_OBJECTS, "markWord::klass_shift");
	NEED(LOSS_MONITOR_OBJECTS, "java_lang_Class::_klass_offset");

	NEED(LOSS_STATICS, "Klass::_java_mirror", "InstanceKlass::_static_oop_field_count");
	if (kind->major >= 17)
		NEED(LOSS_STATICS, "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]",
		     "Klass::_class_loader_data", "ClassLoaderData::_klasses", "Klass::_next_link");
	if (kind->major >= 21)
		NEED(LOSS_VIRTUAL_THREADS, "Symbol::_vm_symbols[0]");
}

static void check_frames(struct check *check, int major)
{
	check_classes(check, LOSS_FRAMES);
	NEED(LOSS_FRAMES, "JavaThread::_anchor", "JavaFrameAnchor::_last_Java_sp",
	     "JavaFrameAnchor::_last_Java_fp", "JavaFrameAnchor::_last_Java_pc", "AbstractInterpreter::_code",
	     "StubQueue::_stub_buffer", "StubQueue::_buffer_limit", "StubRoutines::_call_stub_return_address",
	     "Method::_constMethod", "Method::_access_flags", "ConstMethod", "ConstMethod::_constants",
	     "ConstMethod::_name_index", "ConstMethod::_code_size", "ConstMethod::_max_locals",
	     "ConstantPool::_pool_holder");
	NEED(LOSS_FRAMES, "CodeHeap::_memory", "CodeHeap::_segmap", "CodeHeap::_log2_segment_size",
	     "VirtualSpace::_low", "VirtualSpace::_high_boundary", "HeapBlock", "CodeBlob::_name",
	     "CodeBlob::_size", "CodeBlob::_frame_size", "CodeBlob::_code_begin|CodeBlob::_code_offset");
	if (major == 8)
		NEED(LOSS_FRAMES, "CodeCache::_heap");
	else
		NEED(LOSS_FRAMES, "CodeCache::_heaps", "GrowableArray<int>::_data",
		     "GrowableArrayBase::_len|GenericGrowableArray::_len");

	NEED(LOSS_FRAMES_PAST_CALLBACK, "JavaCallWrapper::_anchor");
	NEED(LOSS_LINES, "ConstMethod::_flags._flags|ConstMethod::_flags",
	     "ConstantPool::_source_file_name_index|InstanceKlass::_source_file_name_index");
	NEED(LOSS_VARIABLES, "Location::oop", "Location::narrowoop", "PcDesc::_obj_decode_offset",
	     "ConstMethod::_constMethod_size", "ConstMethod::_flags._flags|ConstMethod::_flags",
	     major <= 22 ? "nmethod::_oops_offset" : "CodeBlob::_data_offset");
}

static void check_compiled_frames(struct check *check, int major)
{
	NEED(LOSS_COMPILED_FRAMES, "nmethod::_method|CompiledMethod::_method", "nmethod::_stub_offset",
	     "CodeBlob::_frame_complete_offset", "nmethod::_scopes_pcs_offset",
	     "CompiledMethod::_scopes_data_begin|nmethod::_scopes_data_offset", "PcDesc",
	     "PcDesc::_pc_offset", "PcDesc::_scope_decode_offset");
	if (major <= 22)
		NEED(LOSS_COMPILED_FRAMES, "nmethod::_dependencies_offset", "nmethod::_metadata_offset");
	else if (major <= 24)
		NEED(LOSS_COMPILED_FRAMES, "nmethod::_immutable_data", "nmethod::_metadata_offset",
		     "CodeBlob::_data_offset");
	else
		NEED(LOSS_COMPILED_FRAMES, "nmethod::_immutable_data", "CodeBlob::_mutable_data",
		     "CodeBlob::_relocation_size");

	NEED(LOSS_DEOPTIMISED_FRAMES, "nmethod::_orig_pc_offset",
	     "CompiledMethod::_deopt_handler_begin|" DEOPTIMISATION_HANDLER);
	if (major <= 25)
		NEED(LOSS_DEOPTIMISED_FRAMES,
		     "CompiledMethod::_deopt_mh_handler_begin|" DEOPTIMISATION_HANDLER_OF_HANDLES);
}

/* A pool is found through the fields and methods that a waiter's bytecodes name, and read between
 * collections. */
static void check_pools(struct check *check, int major)
{
	NEED(LOSS_POOLS, "Universe::_collectedHeap", "CollectedHeap::_total_collections",
	     "CollectedHeap::_is_stw_gc_active|CollectedHeap::_is_gc_active", "Klass::_secondary_supers",
	     "InstanceKlass::_methods", "ConstMethod::_signature_index", "ConstantPool::_cache");
	if (major >= 10)
		NEED(LOSS_POOLS, "ConstantPool::_resolved_klasses");
	if (major <= 21)
		NEED(LOSS_POOLS, "ConstantPoolCache", "ConstantPoolCacheEntry",
		     "ConstantPoolCacheEntry::_indices");
	else
		NEED(LOSS_POOLS, "ResolvedMethodEntry", "ResolvedMethodEntry::_cpool_index",
		     "ConstantPoolCache::_resolved_method_entries", "ResolvedFieldEntry",
		     "ResolvedFieldEntry::_cpool_index", "ConstantPoolCache::_resolved_field_entries");
}

static void check_heap(struct check *check, const struct vm_kind *kind)
{
	NEED(LOSS_HEAP_SIZE, "Universe::_collectedHeap", "CollectedHeap::_reserved", "MemRegion::_start",
	     "MemRegion::_word_size");
	NEED(LOSS_COLLECTOR_WORK, "CollectedHeap::_total_collections", "Thread::_allocated_bytes",
	     "PerfMemory::_start", "PerfMemory::_top", "PerfDataPrologue::entry_offset",
	     "PerfDataEntry::entry_length", "PerfDataEntry::name_offset", "PerfDataEntry::data_type",
	     "PerfDataEntry::data_offset");
	if (kind->serial)
		NEED(LOSS_HEAP_SIZE,
		     "SerialHeap::_young_gen|GenCollectedHeap::_young_gen|GenCollectedHeap::_gens",
		     "SerialHeap::_old_gen|DefNewGeneration::_old_gen|DefNewGeneration::_next_gen",
		     "DefNewGeneration::_eden_space", "DefNewGeneration::_from_space",
		     "Generation::_reserved",
		     "TenuredGeneration::_the_space|OneContigSpaceCardGeneration::_the_space",
		     "ContiguousSpace::_bottom|Space::_bottom", "ContiguousSpace::_top");
	if (kind->parallel)
		NEED(LOSS_HEAP_SIZE, "ParallelScavengeHeap::_young_gen", "ParallelScavengeHeap::_old_gen",
		     "PSOldGen::_max_gen_size", "PSOldGen::_object_space", "PSYoungGen::_eden_space",
		     "PSYoungGen::_from_space", "MutableSpace::_bottom|ImmutableSpace::_bottom",
		     "MutableSpace::_top");
	if (kind->g1)
		NEED(LOSS_HEAP_SIZE, "G1HeapRegion::GrainBytes|HeapRegion::GrainBytes",
		     "G1CollectedHeap::_hrm", "G1HeapRegionManager::_regions|HeapRegionManager::_regions",
		     "G1HeapRegionTable::_base", "G1HeapRegionTable::_length", G1_REGION_BOTTOM,
		     G1_REGION_TOP);
	if (kind->shenandoah && HAS("ShenandoahGeneration::_used"))
		NEED(LOSS_HEAP_SIZE, "ShenandoahHeap::_global_generation");
	else if (kind->shenandoah && HAS("ShenandoahFreeSet::_total_global_used"))
		NEED(LOSS_HEAP_SIZE, "ShenandoahHeap::_free_set");
	else if (kind->shenandoah)
		NEED(LOSS_HEAP_SIZE,
		     "ShenandoahHeap::_used|ShenandoahGeneration::_used|ShenandoahFreeSet::_total_global_used");
}

/* JDK 21 to 23 have both collectors, and there the older one's names have an X for each Z. */
static void need_of_zgc(struct check *check, const struct vm_kind *kind, enum vm_loss loss,
                        const char *const *entries)
{
	for (; *entries; entries++) {
		char *name = arena_strdup(&check->arena, *entries);
		for (char *c = name; kind->older_zgc && kind->major >= 21 && (c = strchr(c, 'Z'));)
			*c = 'X';
		NEED(loss, name);
	}
}
#define NEED_OF_ZGC(loss, ...) need_of_zgc(check, kind, loss, STRINGS(__VA_ARGS__))

/* A reference that cannot be followed to where its object has moved may lead to another object. */
static void check_zgc(struct check *check, const struct vm_kind *kind)
{
	NEED_OF_ZGC(LOSS_OBJECTS, "ZGlobalsForVMStructs::_instance_p", "Universe::_collectedHeap",
	            "ZCollectedHeap::_heap");
	if (kind->generational_zgc)
		NEED(LOSS_OBJECTS, "ZGlobalsForVMStructs::_ZPointerLoadGoodMask", "ZHeap",
		     "ZHeap::_page_allocator", "ZHeap::_page_table");
	else
		NEED_OF_ZGC(LOSS_OBJECTS, "ZGlobalsForVMStructs::_ZAddressGoodMask",
		            "ZGlobalsForVMStructs::_ZAddressBadMask");

	if (kind->major <= 12)
		NEED(LOSS_OBJECTS, "ZHeap::_pagetable", "ZAddressRangeMapForPageTable::_map", "ZPage::_type",
		     "ZPage::_virtual", "ZPage::_forwarding");
	if (kind->major >= 17)
		NEED_OF_ZGC(LOSS_OBJECTS, "ZGlobalsForVMStructs::_ZAddressOffsetMask", "ZForwarding",
		            "ZForwarding::_virtual", "ZForwarding::_object_alignment_shift",
		            "ZForwarding::_entries");
	if (kind->major >= 17 && kind->older_zgc)
		NEED_OF_ZGC(LOSS_OBJECTS, "ZHeap::_forwarding_table", "ZGranuleMapForForwarding::_map");

	NEED_OF_ZGC(LOSS_HEAP_SIZE, "ZCollectedHeap::_heap", "ZHeap::_page_allocator",
	            "ZPageAllocator::_max_capacity|ZPhysicalMemoryManager::_max_capacity");
	if (kind->major <= 24)
		NEED_OF_ZGC(LOSS_HEAP_SIZE, "ZPageAllocator::_used");
	else
		NEED(LOSS_HEAP_SIZE, "ZPageAllocator::_partitions", "ZPerNUMAZPartition::_addr",
		     "ZNUMA::_count", "ZPartition::_used");
}

static void check_all(struct check *check, const struct vm_kind *kind)
{
	check_threads(check, kind->major);
	check_locks(check, kind->major);
	check_objects(check, kind);
	check_frames(check, kind->major);
	check_compiled_frames(check, kind->major);
	check_pools(check, kind->major);
	check_heap(check, kind);
	if (kind->generational_zgc || kind->older_zgc)
		check_zgc(check, kind);
	NEED(LOSS_IDENTITY, "Abstract_VM_Version::_s_internal_vm_info_string",
	     "Abstract_VM_Version::_s_vm_release", "Arguments::_java_command");
}

void vm_needs_check(const struct vm_tables *tables, const struct vm_kind *kind, struct report *report,
                    bool lost[static VM_LOSSES])
{
	struct check check = {tables};
	check_all(&check, kind);
	/* Without threads, no other loss is worth a word. */
	for (enum vm_loss loss = 0; loss < VM_LOSSES && !lost[LOSS_THREADS]; loss++) {
		size_t count = check.missing[loss].count;
		lost[loss] = count;
		if (!count)
			continue;
		const char *more = count > ENTRIES_NAMED ? arena_printf(&check.arena, " and %zu more",
		                                                        count - ENTRIES_NAMED)
		                                         : "";
		report_warn_partial(report, "this HotSpot's tables lack %s%s, so %s",
		                    check.missing[loss].names, more, consequences[loss]);
	}
	arena_done(&check.arena);
}
