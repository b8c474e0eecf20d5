import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
    public static void main(String[] arguments) {
        ReentrantLock cart = new ReentrantLock(), stock = new ReentrantLock();
        Scene.start("patient", () -> {
            cart.lock();
            Scene.meet();
            stock.tryLock(1, TimeUnit.HOURS);
            cart.unlock();
        });
        Scene.start("stubborn", () -> {
            stock.lock();
            Scene.meet();
            cart.lock();
        });
        Scene.ready();
    }
}
