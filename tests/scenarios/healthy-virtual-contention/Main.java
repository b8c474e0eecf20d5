import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Main {
    static final Scene.Body NAP = () -> Scene.sleep(2);

    static void forever(String name, Scene.Body body) {
        Thread.ofVirtual().name(name).start(() -> {
            try {
                for (;;)
                    body.run();
            } catch (Exception e) {
                System.out.println("HARMED " + name + ": " + e);
            }
        });
    }

    static Scene.Body holding(Lock lock, Scene.Body body) {
        return () -> {
            lock.lock();
            NAP.run();
            body.run();
            lock.unlock();
        };
    }

    static Scene.Body inside(Object monitor, Scene.Body body) {
        return () -> {
            synchronized (monitor) {
                NAP.run();
                body.run();
            }
        };
    }

    static Scene.Body trying(Lock lock) {
        return () -> {
            if (lock.tryLock(5, TimeUnit.MILLISECONDS))
                lock.unlock();
        };
    }

    /** Each half of a cycle shows again and again, but never both at one time. */
    static void behindGate() {
        Lock gate = new ReentrantLock(true), a = new ReentrantLock(true), b = new ReentrantLock(true);
        forever("forwards", holding(gate, holding(a, holding(b, NAP))));
        forever("backwards", holding(gate, holding(b, holding(a, NAP))));
        forever("only-a", holding(a, NAP));
        forever("only-b", holding(b, NAP));
        if (Runtime.version().feature() < 24)
            return;
        Lock door = new ReentrantLock(true);
        forever("in", holding(door, inside(a, inside(b, NAP))));
        forever("out", holding(door, inside(b, inside(a, NAP))));
        for (Object monitor : new Object[] {a, b})
            forever("visitor", () -> {
                inside(monitor, NAP).run();
                NAP.run();
            });
    }

    public static void main(String[] args) {
        behindGate();

        Lock left = new ReentrantLock(), right = new ReentrantLock();
        forever("left", holding(left, trying(right)));
        forever("right", holding(right, trying(left)));

        // The owner takes the lock back before the first waiter has woken.
        Lock unfair = new ReentrantLock();
        for (int i = 0; i < 3; i++)
            forever("barger-" + i, holding(unfair, NAP));

        // Those at the back sleep through any window, and those that are served end.
        Lock queue = new ReentrantLock(true);
        Semaphore places = new Semaphore(3000);
        forever("arrivals", () -> {
            places.acquire();
            Thread.startVirtualThread(() -> {
                queue.lock();
                Scene.sleep(5);
                queue.unlock();
                places.release();
            });
        });

        ReentrantReadWriteLock table = new ReentrantReadWriteLock();
        forever("writer", holding(table.writeLock(), NAP));
        for (int i = 0; i < 3; i++)
            forever("reader-" + i, holding(table.readLock(), NAP));

        forever("joiner", () -> Thread.startVirtualThread(() -> Scene.sleep(5)).join());
        forever("at-semaphore", new Semaphore(0)::acquire);
        Scene.start("at-latch", new CountDownLatch(3)::await);
        Scene.ready();
    }
}
