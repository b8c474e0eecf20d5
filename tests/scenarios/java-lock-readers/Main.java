import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Main {
    public static void main(String[] args) {
        ReentrantReadWriteLock table = new ReentrantReadWriteLock();
        Scene.start("scanner", () -> { table.readLock().lock(); Scene.meet(); Scene.sleep(Long.MAX_VALUE); });
        Scene.start("compactor", () -> { Scene.meet(); table.writeLock().lock(); });
        Scene.ready();
    }
}
