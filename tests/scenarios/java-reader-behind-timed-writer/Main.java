import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Main {
    public static void main(String[] args) {
        ReentrantReadWriteLock table = new ReentrantReadWriteLock();
        Object cursor = new Object();
        Scene.start("scanner", () -> {
            table.readLock().lock();
            Scene.meet();
            synchronized (cursor) {
                table.readLock().unlock();
            }
        });
        Scene.start("lookup", () -> {
            synchronized (cursor) {
                Scene.meet();
                Scene.start("compactor", () -> table.writeLock().tryLock(1, TimeUnit.HOURS));
                while (!table.hasQueuedThreads())
                    Scene.sleep(1);
                table.readLock().lock();
            }
        });
        Scene.ready();
    }
}
