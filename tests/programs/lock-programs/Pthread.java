/** A pthread mutex or rwlock. */
final class Pthread extends Resource {
    static {
        System.loadLibrary("native");
    }

    private final long handle;

    Pthread(String kind) {
        handle = allocate(kind);
    }

    @Override
    boolean acquire(Step step) {
        return lock(handle, step.read, step.patience.ordinal(), step.timeoutMillis);
    }

    @Override
    void release(Step step) {
        unlock(handle);
    }

    /** Locks and unlocks a mutex so often that its holder may be preempted while glibc records no owner. */
    void hammer() {
        lockRepeatedly(handle);
    }

    private static native long allocate(String kind);

    private static native boolean lock(long handle, boolean read, int patience, long millis);

    private static native void unlock(long handle);

    private static native void lockRepeatedly(long handle);

    static native int ownTid();

    /** A handle on this thread's calls to lock, valid until the thread ends. */
    static native long ownCall();

    static native boolean isUnderWay(long call);

    /** Makes a timed call time out now. */
    static native void expire(long call, int tid);
}
