import java.util.concurrent.CountDownLatch;

/** Nothing records that the owner waits for the producer. */
public class Main {
    static volatile long steps;

    public static void main(String[] args) {
        Object monitor = new Object();
        CountDownLatch produced = new CountDownLatch(1);
        Scene.start("producer", () -> {
            while (steps >= 0)
                steps++;
            produced.countDown();
        });
        Scene.start("owner", () -> {
            synchronized (monitor) {
                Scene.meet();
                produced.await();
            }
        });
        Scene.start("waiter", () -> {
            Scene.meet();
            synchronized (monitor) {
                monitor.notify();
            }
        });
        Scene.ready();
    }
}
