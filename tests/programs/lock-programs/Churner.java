import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A thread of a churning program. It repeats its rounds, in which each step encloses all that follow it. */
final class Churner {
    final List<List<Step>> rounds = new ArrayList<>();
    private final String name;
    private final Map<String, Resource> resources;
    private final ExecutorService helper;
    private final CountDownLatch started = new CountDownLatch(1);
    private Thread thread;
    private volatile boolean stopping;
    private volatile long spins;

    Churner(String name, Map<String, Resource> resources) {
        this.name = name;
        this.resources = resources;
        helper = Executors.newSingleThreadExecutor(work -> new Thread(work, name + "-helper"));
    }

    void start() throws InterruptedException {
        thread = Scene.start(name, () -> {
            started.countDown();
            while (!stopping) {
                for (List<Step> round : rounds)
                    perform(round);
            }
        });
        started.await();
    }

    void askToStop() {
        stopping = true;
    }

    void awaitEnd() throws InterruptedException {
        thread.join();
        helper.shutdown();
        helper.awaitTermination(1, TimeUnit.DAYS);
    }

    private void perform(List<Step> steps) throws Exception {
        Step step = steps.get(0);
        Scene.Body rest = () -> perform(steps.subList(1, steps.size()));
        switch (step.verb) {
        case "take":
            resources.get(step.target).with(step, rest);
            break;
        case "via-future":
            viaFuture(rest);
            break;
        case "via-join":
            Scene.start(name + "-child", rest).join();
            break;
        case "via-condition":
            viaCondition(rest);
            break;
        case "via-notify":
            viaNotify(rest);
            break;
        case "pause":
            resources.get(step.target).pause();
            break;
        case "hammer":
            ((Pthread) resources.get(step.target)).hammer();
            break;
        case "safepoint":
            // On JDK 8 this sends other threads through a deliberate SIGSEGV.
            Thread.getAllStackTraces();
            break;
        case "spin":
            for (int i = 0; i < 3000; i++)
                spins++;
            break;
        case "yield":
            Thread.yield();
            break;
        case "nap":
            Thread.sleep(1);
            break;
        default:
            throw new IllegalArgumentException(step.verb);
        }
    }

    /** Until the woken caller runs, it seems to wait for a helper that waits for its monitor. */
    private void viaFuture(Scene.Body work) throws Exception {
        Object monitor = new Object();
        FutureTask<Void> task = new FutureTask<Void>(() -> {
            work.run();
            return null;
        }) {
            @Override
            protected void done() {
                synchronized (monitor) {
                    spins++;
                }
            }
        };
        synchronized (monitor) {
            helper.execute(task);
            task.get();
        }
    }

    private void viaCondition(Scene.Body work) throws Exception {
        Lock lock = new ReentrantLock();
        Condition changed = lock.newCondition();
        AtomicBoolean done = new AtomicBoolean();
        Future<?> outcome = helper.submit(() -> {
            work.run();
            lock.lock();
            done.set(true);
            changed.signal();
            lock.unlock();
            return null;
        });
        lock.lock();
        while (!done.get())
            changed.await();
        lock.unlock();
        outcome.get();
    }

    private void viaNotify(Scene.Body work) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        Future<?> outcome = helper.submit(() -> {
            work.run();
            synchronized (done) {
                done.set(true);
                done.notify();
            }
            return null;
        });
        synchronized (done) {
            while (!done.get())
                done.wait();
        }
        outcome.get();
    }
}
