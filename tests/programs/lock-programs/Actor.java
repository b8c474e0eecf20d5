import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A thread of a staged program. It takes its holds, and then makes one request, sleeps, or ends. */
final class Actor {
    private enum Stage { STARTING, HOLDING, REQUESTING, ANSWERED }

    final String name;
    private final List<Step> holds;
    private final Step last;
    private final Map<String, Resource> resources;
    private final Semaphore turn = new Semaphore(0);
    private final Semaphore dismissal = new Semaphore(0);
    private Thread thread;
    private volatile Stage stage = Stage.STARTING;
    private volatile boolean dismissed;
    private volatile int tid;
    private volatile long nativeCall;

    Actor(String name, List<Step> steps, Map<String, Resource> resources) {
        this.name = name;
        this.holds = steps.subList(0, steps.size() - 1);
        this.last = steps.get(steps.size() - 1);
        this.resources = resources;
    }

    private void run() throws Exception {
        tid = Pthread.ownTid();
        nativeCall = Pthread.ownCall();
        if (!last.verb.equals("end")) {
            holdFrom(0);
            return;
        }
        for (Step hold : holds)
            resources.get(hold.target).acquire(hold);
        stage = Stage.HOLDING;
    }

    private void holdFrom(int index) throws Exception {
        if (index < holds.size()) {
            Step hold = holds.get(index);
            resources.get(hold.target).with(hold, () -> holdFrom(index + 1));
            return;
        }
        stage = Stage.HOLDING;
        if (last.verb.equals("request"))
            request();
        dismissal.acquireUninterruptibly();
    }

    private void request() throws Exception {
        turn.acquireUninterruptibly();
        Resource wanted = resources.get(last.target);
        Scene.Body nothing = () -> {};
        boolean granted = false;
        stage = Stage.REQUESTING;
        try {
            granted = wanted.with(last, nothing);
        } catch (InterruptedException e) {
            // cancelTimedWait did this.
        }
        stage = Stage.ANSWERED;
        while (last.patience == Step.Patience.TRY && !granted && !dismissed) {
            Thread.sleep(5);
            granted = wanted.with(last, nothing);
        }
    }

    void takeHolds() {
        thread = Scene.start(name, this::run);
        resources.put(name, new Resource.Join(thread));
        await(() -> stage != Stage.STARTING);
        if (last.verb.equals("end"))
            awaitEnd();
    }

    /** Returns whether the request made it queue. */
    boolean makeRequest() {
        if (!last.verb.equals("request"))
            return false;
        turn.release();
        await(() -> stage == Stage.ANSWERED || isQueued());
        return stage != Stage.ANSWERED;
    }

    void cancelTimedWait() {
        if (last.patience != Step.Patience.TIMED)
            return;
        if (wantsPthreadLock())
            Pthread.expire(nativeCall, tid);
        else
            thread.interrupt();
        await(() -> stage == Stage.ANSWERED);
    }

    void dismiss() {
        dismissed = true;
        dismissal.release();
    }

    /** The kernel's thread outlives Java's, and only its end frees a robust mutex. */
    void awaitEnd() {
        await(() -> !Files.exists(taskFolder()));
    }

    /** Waits until it has ended or is queued, and returns whether it is queued. */
    boolean isLeftQueued() {
        await(() -> !thread.isAlive() || isQueued());
        return thread.isAlive();
    }

    private boolean wantsPthreadLock() {
        return resources.get(last.target) instanceof Pthread;
    }

    private boolean isQueued() {
        // It also sleeps before and after the request, so ask on both sides of the kernel's answer.
        return isInRequest() && isAsleep() && isInRequest();
    }

    private boolean isInRequest() {
        if (stage != Stage.REQUESTING)
            return false;
        return wantsPthreadLock() ? Pthread.isUnderWay(nativeCall) : thread.getState() != Thread.State.RUNNABLE;
    }

    private boolean isAsleep() {
        try {
            return new String(Files.readAllBytes(taskFolder().resolve("stat"))).contains(") S ");
        } catch (IOException e) {
            return false;
        }
    }

    private Path taskFolder() {
        return Paths.get("/proc/self/task", Integer.toString(tid));
    }

    private static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean())
            LockSupport.parkNanos(300_000);
    }
}
