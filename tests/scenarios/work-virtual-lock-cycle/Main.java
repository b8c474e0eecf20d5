import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Main {
    static final Lock A = new ReentrantLock(), B = new ReentrantLock();
    static final ExecutorService CREDITS =
            Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("credit").factory());

    static Thread virtual(String name, Scene.Body body) {
        return Thread.ofVirtual().name(name).start(() -> {
            try {
                body.run();
            } catch (Exception e) {
                System.out.println("HARMED " + name + ": " + e);
            }
        });
    }

    static void lockBoth(Lock first, Lock second) {
        first.lock();
        Scene.meet();
        second.lock(); // @lock
    }

    static void enterBoth(Object first, Object second) {
        synchronized (first) {
            Scene.meet();
            synchronized (second) {
                System.out.println("HARMED the cycle was broken");
            }
        }
    }

    static void throughLaterReader() {
        ReentrantReadWriteLock ledger = new ReentrantReadWriteLock();
        ledger.readLock().lock();
        virtual("debit", () -> lockBoth(ledger.readLock(), A));
        Scene.start("credit", () -> lockBoth(A, ledger.writeLock()));
    }

    static void throughJoinAndFuture() {
        Scene.start("teller", () -> {
            A.lock();
            virtual("debit", () -> CREDITS.submit(A::lock).get()).join();
        });
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch started = new CountDownLatch(5000);
        for (int i = 0; i < 5000; i++)
            virtual("idle-" + i, () -> {
                started.countDown();
                for (;;)
                    LockSupport.park();
            });
        started.await();
        switch (args[0]) {
            case "locks" -> {
                virtual("debit", () -> lockBoth(A, B));
                CREDITS.execute(() -> lockBoth(B, A));
            }
            case "monitors" -> {
                virtual("debit", () -> enterBoth(A, B));
                CREDITS.execute(() -> enterBoth(B, A));
            }
            case "reader" -> throughLaterReader();
            default -> throughJoinAndFuture();
        }
        Scene.ready();
    }
}
