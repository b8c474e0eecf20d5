import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

public class Main {
    static final Semaphore permits = new Semaphore(0);
    static CountDownLatch arrived;

    static void await(int kind) throws Exception {
        arrived.countDown();
        switch (kind) {
            case 0 -> Thread.sleep(Duration.ofDays(1));
            case 1 -> new LinkedBlockingQueue<>().take();
            case 2 -> permits.acquire();
            default -> new CompletableFuture<>().get();
        }
    }

    /** Each bit of the request picks one of two calls, so the stacks differ. */
    static void route(int request, int steps) throws Exception {
        if (steps == 0)
            await(request & 3);
        else if ((request & 1) == 0)
            read(request >> 1, steps - 1);
        else
            write(request >> 1, steps - 1);
    }

    static void read(int request, int steps) throws Exception {
        route(request, steps);
    }

    static void write(int request, int steps) throws Exception {
        route(request, steps);
    }

    static void serve(int request) {
        try {
            route(request, 8);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        arrived = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            int request = i;
            Thread.ofVirtual().name("request-" + i).start(() -> serve(request));
        }
        arrived.await();
        Heartbeat.serve();
    }
}
