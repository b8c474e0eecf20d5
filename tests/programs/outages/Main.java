import java.math.BigInteger;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Main {
    static final ExecutorService pool = Executors.newFixedThreadPool(1, task -> new Thread(task, "worker"));
    static volatile BigInteger result = BigInteger.TEN;

    static void compute() {
        for (;;) result = result.multiply(result).mod(BigInteger.valueOf(1_000_003));
    }

    static void awaitAnswer() {
        new CompletableFuture<String>().join();
    }

    /** The worker blocks at once, but work is queued behind it only after a line on stdin. Another frees it. */
    static void saturateLater() throws Exception {
        CountDownLatch backend = new CountDownLatch(1);
        pool.submit(() -> {
            backend.await();
            return null;
        });
        Scene.start("client", () -> {
            System.in.read();
            pool.execute(() -> {});
            System.in.read();
            backend.countDown();
        });
    }

    public static void main(String[] args) throws Exception {
        for (String kind : args) {
            switch (kind) {
                case "starve": pool.submit(() -> pool.submit(() -> 1).get()); break;
                case "saturate-later": saturateLater(); break;
                case "compute": Scene.start("cruncher", Main::compute); break;
                case "await": Scene.start("request", Main::awaitAnswer); break;
                case "slow-batch":
                    for (int i = 0; i < 1000; i++) pool.execute(() -> Scene.sleep(1500));
                    break;
                default: throw new IllegalArgumentException(kind);
            }
        }
        Scene.ready();
    }
}
