import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/** A lock that notes who took it, and that any thread may release. */
public final class Baton extends AbstractQueuedSynchronizer {
    protected boolean tryAcquire(int unused) {
        if (!compareAndSetState(0, 1))
            return false;
        setExclusiveOwnerThread(Thread.currentThread());
        return true;
    }

    protected boolean tryRelease(int unused) {
        setExclusiveOwnerThread(null);
        setState(0);
        return true;
    }
}
