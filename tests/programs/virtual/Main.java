import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A deadlock in each place where the JDK keeps virtual threads, among more idle ones than jhang follows. */
public class Main {
    static final ExecutorService PER_TASK = Executors.newVirtualThreadPerTaskExecutor();
    static final ExecutorService POOL = Executors.newFixedThreadPool(2, Thread.ofVirtual().factory());
    static volatile Object garbage;

    interface Task extends Runnable, Callable<Object> {
        void perform() throws Exception;

        default Object call() throws Exception {
            perform();
            return null;
        }

        default void run() {
            try {
                perform();
            } catch (Exception e) {
                System.out.println("HARMED " + e);
            }
        }
    }

    static Task half(String name, Lock first, Lock second, CountDownLatch both) {
        return () -> {
            Thread.currentThread().setName(name);
            if (name.startsWith("monitor")) {
                synchronized (first) {
                    both.countDown();
                    both.await();
                    synchronized (second) {
                        System.out.println("HARMED the cycle was broken");
                    }
                }
            }
            first.lock();
            both.countDown();
            both.await();
            second.lock();
        };
    }

    static Task[] deadlock(String name) {
        Lock a = new ReentrantLock(), b = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        return new Task[] {half(name + "-a", a, b, both), half(name + "-b", b, a, both)};
    }

    /** By reflection, since it is a preview whose shape differs between versions. */
    static Task scope(Task... tasks) {
        return () -> {
            Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
            Object scope = type.isInterface() ? type.getMethod("open").invoke(null) : type.getConstructor().newInstance();
            for (Task task : tasks)
                type.getMethod("fork", Callable.class).invoke(scope, task);
            type.getMethod("join").invoke(scope);
        };
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch started = new CountDownLatch(3000);
        for (int i = 0; i < 3000; i++)
            Thread.ofVirtual().name("idle").start(() -> {
                started.countDown();
                for (;;)
                    LockSupport.park();
            });
        started.await();

        for (Task task : deadlock("root"))
            Thread.startVirtualThread(task);
        for (Task task : deadlock("task"))
            PER_TASK.execute(task);
        for (Task task : deadlock("pool"))
            POOL.execute(task);
        new Thread(scope(scope(deadlock("scope")))).start();
        if (Runtime.version().feature() >= 24)
            for (Task task : deadlock("monitor"))
                Thread.startVirtualThread(task);

        Scene.sleep(500);
        System.gc();
        Scene.start("allocator", () -> {
            for (; args.length > 0; Scene.sleep(10))
                garbage = new byte[100_000];
        });
        Scene.ready();
    }
}
