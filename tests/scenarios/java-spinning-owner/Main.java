import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

public class Main {
    static final Queue<Object> inbox = new ConcurrentLinkedQueue<>();

    static synchronized void await() {
        while (inbox.isEmpty()) {}
    }

    public static void main(String[] args) {
        Scene.start("poller", Main::await);
        Scene.sleep(300);
        Scene.start("user", Main::await);
        Scene.ready();
    }
}
