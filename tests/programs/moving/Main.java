import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Main {
    static volatile Object garbage;

    static void takeBoth(Object first, Object second, CyclicBarrier both) throws Exception {
        synchronized (first) {
            both.await();
            synchronized (second) {
                System.out.println("HARMED the cycle was broken");
            }
        }
    }

    static void deadlockMonitors(int pairs) {
        for (int i = 0; i < pairs; i++) {
            Object left = new Object(), right = new Object();
            CyclicBarrier both = new CyclicBarrier(2);
            Scene.start("left-" + i, () -> takeBoth(left, right, both));
            Scene.start("right-" + i, () -> takeBoth(right, left, both));
        }
        Scene.start("allocator", () -> {
            for (;; Scene.sleep(2))
                for (int i = 0; i < 3000; i++)
                    garbage = new byte[1000];
        });
    }

    static void starvePool() {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.submit(() -> pool.submit(() -> 0).get());
        Scene.start("collector", () -> {
            for (;; Scene.sleep(1))
                System.gc();
        });
    }

    static void collectAllTheTime() {
        Object[] kept = new Object[500_000];
        Arrays.setAll(kept, i -> new byte[20]);
        Scene.start("collector", () -> {
            for (;; garbage = kept)
                System.gc();
        });
    }

    public static void main(String[] args) {
        if (args[0].equals("pool"))
            starvePool();
        else
            deadlockMonitors(Integer.parseInt(args[1]));
        if (args[0].equals("collections"))
            collectAllTheTime();
        Scene.ready();
    }
}
