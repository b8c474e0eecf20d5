import java.util.concurrent.locks.ReentrantLock;

public class Main {
    public static void main(String[] args) throws Exception {
        ReentrantLock session = new ReentrantLock();
        Scene.start("short-lived", session::lock).join();
        Scene.start("request-1", session::lock);
        Scene.start("request-2", session::lock);
        Scene.ready();
    }
}
