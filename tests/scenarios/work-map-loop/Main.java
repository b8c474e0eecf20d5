import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;

public class Main {
    static final class Key {
        @Override public int hashCode() { return 7; }
    }

    static final Map<Key, String> registry = new HashMap<>();
    static volatile long listed;

    /** Leaves the bucket as a race between two writers can: its last entry leads to its first. */
    static void corrupt() throws Exception {
        Object first = registry.entrySet().iterator().next();
        Field next = first.getClass().getDeclaredField("next");
        next.setAccessible(true);
        next.set(next.get(first), first);
    }

    static synchronized void lookUp() {
        registry.get(new Key()); // @get
    }

    static void list() {
        for (Key key : registry.keySet())
            listed++;
    }

    public static void main(String[] args) throws Exception {
        registry.put(new Key(), "a");
        registry.put(new Key(), "b");
        corrupt();
        Scene.start("lister", Main::list);
        Scene.start("reader", () -> {
            synchronized (Main.class) {
                Scene.meet();
                lookUp();
            }
        });
        Scene.meet();
        Scene.start("next-reader", Main::lookUp);
        Scene.ready();
    }
}
