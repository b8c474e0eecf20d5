import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Answers each line on stdin with a reading since the last: the heartbeat's longest gap, or the work done. */
public class Main {
    static final AtomicLong reading = new AtomicLong();

    static native void idle();

    static native void takePriority();

    static native void spin();

    static void descend(int depth, boolean inNative) {
        if (depth > 0)
            descend(depth - 1, inNative);
        else if (inNative)
            idle();
        else
            for (;;)
                LockSupport.park();
    }

    static void beat() {
        takePriority();
        for (long last = System.nanoTime(), now;; last = now) {
            LockSupport.parkNanos(100_000);
            now = System.nanoTime();
            reading.accumulateAndGet(now - last, Math::max);
        }
    }

    static void work() {
        Map<Integer, String> cache = new HashMap<>();
        for (;; reading.incrementAndGet())
            for (int i = 0; i < 1000; i++)
                cache.put(i, Integer.toString(i * cache.size()));
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            boolean inNative = i % 4 == 0;
            Scene.start("worker-" + i, () -> descend(30, inNative));
        }
        if (args[1].equals("heartbeat"))
            Scene.start("heartbeat", Main::beat);
        if (args[1].equals("work")) {
            Scene.start("busy", Main::work);
            Scene.start("spinner", Main::spin);
        }
        System.out.println("READY");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        while (requests.readLine() != null)
            System.out.println("READING " + reading.getAndSet(0));
    }
}
