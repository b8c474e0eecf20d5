import java.util.concurrent.locks.ReentrantLock;

public class Main {
    static final ReentrantLock POOL = new ReentrantLock();

    static void withLock(String kind, Runnable action) {
        if (kind.equals("monitor")) {
            synchronized (POOL) {
                action.run();
            }
        } else {
            POOL.lock();
            action.run();
        }
    }

    public static void main(String[] args) {
        Thread holder = Thread.ofVirtual().name("holder")
                .start(() -> withLock(args[0], () -> { Scene.meet(); Scene.sleep(3_600_000); }));
        Scene.start("waiter", () -> {
            Scene.meet();
            while (args.length > 1 && holder.getState() != Thread.State.TIMED_WAITING)
                Scene.sleep(10);
            withLock(args[0], () -> System.out.println("HARMED it got the lock"));
        });
        Scene.ready();
    }
}
