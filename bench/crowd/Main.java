import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Its reading is the heartbeat's longest gap, or the work done. */
public class Main {
    static final AtomicLong rounds = new AtomicLong();

    static native void idle();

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

    static void work() {
        Map<Integer, String> cache = new HashMap<>();
        for (;; rounds.incrementAndGet())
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
            Heartbeat.serve();
        if (args[1].equals("work")) {
            Scene.start("busy", Main::work);
            Scene.start("spinner", Main::spin);
        }
        Heartbeat.answer(rounds);
    }
}
