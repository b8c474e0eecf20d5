import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
    static final long DAY = TimeUnit.DAYS.toMillis(1);
    static final CyclicBarrier INITIALISERS = new CyclicBarrier(2);

    interface Side {
        void run(int own, int other, CyclicBarrier both) throws Exception;
    }

    static class First {
        static {
            meet(INITIALISERS);
            new Second();
        }
    }

    static class Second {
        static {
            meet(INITIALISERS);
            new First();
        }
    }

    static void meet(CyclicBarrier both) {
        try {
            both.await();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void pair(String name, Side side) {
        CyclicBarrier both = new CyclicBarrier(2);
        Scene.start(name + "-0", () -> side.run(0, 1, both));
        Scene.start(name + "-1", () -> side.run(1, 0, both));
    }

    static void joins(String name, long limit) {
        Thread[] threads = new Thread[2];
        pair(name, (own, other, both) -> {
            threads[own] = Thread.currentThread();
            meet(both);
            threads[other].join(limit);
        });
    }

    static void locks(String name, boolean timed) {
        ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
        pair(name, (own, other, both) -> {
            locks[own].lock();
            meet(both);
            if (timed)
                locks[other].tryLock(1, TimeUnit.DAYS);
            else
                locks[other].lock();
        });
    }

    static void monitors() {
        Object[] monitors = {new Object(), Main.class};
        pair("monitor", (own, other, both) -> {
            synchronized (monitors[own]) {
                meet(both);
                synchronized (monitors[other]) {
                    System.out.println("HARMED");
                }
            }
        });
    }

    /** Each gives up the monitor that it waits on. */
    static void waits() {
        Object shared = new Object();
        pair("wait", (own, other, both) -> {
            synchronized (shared) {
                shared.wait();
            }
        });
    }

    public static void main(String[] args) throws Exception {
        joins("timed-join", DAY);
        locks("timed-lock", true);
        waits();
        ExecutorService idle = Executors.newFixedThreadPool(1);
        idle.submit(() -> 0).get();
        if (args.length > 0) {
            joins("join", 0);
            locks("lock", false);
            monitors();
            Scene.start("class-0", () -> new First());
            Scene.start("class-1", () -> new Second());
        }
        Scene.ready();
    }
}
