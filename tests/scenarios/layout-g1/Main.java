import java.util.concurrent.locks.ReentrantLock;

public class Main {
    static final class Session {}

    static volatile Object sink;

    static native void lockEngine();

    public static void main(String[] args) {
        System.loadLibrary("native");
        Session session = new Session();
        ReentrantLock pool = new ReentrantLock();
        Scene.start("querier", () -> {
            synchronized (session) {
                Scene.meet();
                pool.lock(); // @pool
            }
        });
        Scene.start("pool-user \u03c0", () -> {
            pool.lock();
            Scene.start("reporter", () -> {
                lockEngine();
                Scene.meet();
                synchronized (session) {
                    System.out.println("HARMED the cycle was broken");
                }
            });
            while (!pool.hasQueuedThreads())
                Scene.sleep(10);
            lockEngine();
        });
        Scene.sleep(300);
        for (int i = 0; i < 1 << 18; i++)
            sink = new byte[1024];
        System.gc();
        Scene.ready();
    }
}
