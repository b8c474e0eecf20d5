import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Half of one wait and half of the next would make an untimed wait for the stock, and so a deadlock. */
public class Main {
    public static void main(String[] arguments) {
        ReentrantLock cart = new ReentrantLock(), stock = new ReentrantLock();
        SynchronousQueue<String> ticks = new SynchronousQueue<>();
        Scene.start("retrier", () -> {
            cart.lock();
            Scene.meet();
            while (!stock.tryLock(2, TimeUnit.MILLISECONDS))
                ticks.take();
        });
        Scene.start("stubborn", () -> {
            stock.lock();
            Scene.meet();
            cart.lock();
        });
        Scene.start("ticker", () -> {
            for (;;) {
                LockSupport.parkNanos(3_000_000);
                ticks.put("tick");
            }
        });
        Scene.ready();
    }
}
