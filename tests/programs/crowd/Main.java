import java.util.concurrent.CountDownLatch;

public class Main {
    static final Object CART = new Object(), STOCK = new Object();
    static final CountDownLatch HELD = new CountDownLatch(2);

    static void take(Object first, Object second) {
        synchronized (first) {
            Scene.meet();
            HELD.countDown();
            synchronized (second) {
                System.out.println("HARMED: the deadlock ended");
            }
        }
    }

    static void serve(int depth) {
        if (depth > 1) {
            serve(depth - 1);
            return;
        }
        synchronized (CART) {
            System.out.println("HARMED: a client was served");
        }
    }

    static void awaitBlocked(Thread thread) {
        while (thread.getState() != Thread.State.BLOCKED)
            Thread.yield();
    }

    public static void main(String[] arguments) throws InterruptedException {
        Scene.start("left", () -> take(CART, STOCK));
        Scene.start("right", () -> take(STOCK, CART));
        HELD.await();
        Thread[] clients = new Thread[Integer.parseInt(arguments[0])];
        for (int i = 0; i < clients.length; i++) {
            int depth = 10 + i % 3;
            clients[i] = Scene.start("client-" + i, () -> serve(depth));
        }
        for (Thread client : clients)
            awaitBlocked(client);
        Scene.ready();
    }
}
