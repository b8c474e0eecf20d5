import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.Map;

public class Main {
    static volatile boolean stopped;
    static volatile long found;
    static long ticks;

    static void poll() {
        while (!stopped) {}
    }

    static void tick() {
        for (;;)
            ticks++;
    }

    /** The map's order is circular, but a look-up does not follow that. */
    static void lookUp() throws Exception {
        Map<Integer, String> map = new LinkedHashMap<>();
        map.put(1, "a");
        Object entry = map.entrySet().iterator().next();
        Field after = entry.getClass().getDeclaredField("after");
        after.setAccessible(true);
        after.set(entry, entry);
        for (;;)
            found += map.get(1).length();
    }

    public static void main(String[] args) {
        Scene.start("poller", Main::poll);
        Scene.start("ticker", Main::tick);
        Scene.start("reader", Main::lookUp);
        Scene.ready();
    }
}
