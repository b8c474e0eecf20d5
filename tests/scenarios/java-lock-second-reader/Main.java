import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Main {
    public static void main(String[] args) {
        ReentrantReadWriteLock table = new ReentrantReadWriteLock();
        Object cursor = new Object();
        table.readLock().lock();
        Scene.start("scanner", () -> {
            table.readLock().lock();
            Scene.meet();
            synchronized (cursor) {
                table.readLock().unlock();
            }
        });
        Scene.start("compactor", () -> {
            synchronized (cursor) {
                Scene.meet();
                table.writeLock().lock();
            }
        });
        Scene.ready();
    }
}
