import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Main {
    static final ExecutorService POOL = Executors.newFixedThreadPool(1, task -> new Thread(task, "worker"));

    public static void main(String[] args) throws Exception {
        ReentrantReadWriteLock cache = new ReentrantReadWriteLock();
        cache.readLock().lock();
        POOL.submit(() -> cache.readLock().lock()).get();
        cache.readLock().unlock();
        if (args[0].equals("ends")) {
            POOL.shutdown();
            POOL.awaitTermination(1, TimeUnit.MINUTES);
        }
        Scene.start("writer", () -> cache.writeLock().lock());
        while (!cache.hasQueuedThreads())
            Scene.sleep(10);
        Scene.start("reader", () -> cache.readLock().lock());
        Scene.ready();
    }
}
