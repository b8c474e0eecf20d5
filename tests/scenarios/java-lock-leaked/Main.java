import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
    public static void main(String[] args) throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Executors.newFixedThreadPool(1).submit(lock::lock).get();
        Scene.start("waiter", lock::lock);
        Scene.ready();
    }
}
