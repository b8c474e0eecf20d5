import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
    static native void volunteer();

    static native void keepVolunteerAwake();

    public static void main(String[] arguments) {
        System.loadLibrary("native");
        ReentrantLock cart = new ReentrantLock(), stock = new ReentrantLock();
        Thread woken = Scene.start("woken", () -> {
            volunteer();
            cart.lock();
            try {
                Scene.meet();
                stock.lockInterruptibly();
            } finally {
                cart.unlock();
            }
        });
        Scene.start("stubborn", () -> {
            stock.lock();
            Scene.meet();
            cart.lock();
        });
        while (!stock.hasQueuedThread(woken) || woken.getState() != Thread.State.WAITING)
            LockSupport.parkNanos(1_000_000);
        LockSupport.parkNanos(100_000_000);
        keepVolunteerAwake();
        woken.interrupt();
        Scene.ready();
    }
}
