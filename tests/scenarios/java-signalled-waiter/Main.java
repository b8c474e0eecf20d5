import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
    public static void main(String[] args) {
        ReentrantLock ledger = new ReentrantLock(), inbox = new ReentrantLock();
        Condition filled = inbox.newCondition();
        Scene.start("consumer", () -> {
            ledger.lock();
            inbox.lock();
            Scene.meet();
            filled.await(); // @await
        });
        Scene.start("producer", () -> {
            Scene.meet();
            inbox.lock();
            filled.signal();
            ledger.lock();
        });
        Scene.ready();
    }
}
