import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Shows how long the JVM was paused. */
final class Heartbeat {
    static final AtomicLong longestGap = new AtomicLong();

    static void beat() {
        for (long last = System.nanoTime(), now;; last = now) {
            LockSupport.parkNanos(100_000);
            now = System.nanoTime();
            longestGap.accumulateAndGet(now - last, Math::max);
        }
    }

    static void start() {
        Scene.start("heartbeat", Heartbeat::beat);
    }

    static void serve() throws IOException {
        start();
        answer(longestGap);
    }

    /** Announces the scenario, and answers each line on stdin with the reading since the last. */
    static void answer(AtomicLong reading) throws IOException {
        System.out.println("READY");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        while (requests.readLine() != null)
            System.out.println("READING " + reading.getAndSet(0));
    }
}
