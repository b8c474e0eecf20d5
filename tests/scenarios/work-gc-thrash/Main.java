public class Main {
    static Object[] cache;
    static volatile Object reserve, scratch;
    static volatile boolean full;

    /** Tries again for as long as memory is short. */
    static void insist(Runnable task) {
        for (;;) {
            try {
                task.run();
                return;
            } catch (OutOfMemoryError again) {
                scratch = null;
            }
        }
    }

    static void query() {
        while (!full)
            Scene.sleep(10);
        for (;;)
            scratch = new byte[4096];
    }

    public static void main(String[] args) {
        Runnable ready = Scene::ready, query = Main::query;
        Scene.start("query", () -> insist(query));
        Scene.sleep(100);
        reserve = new byte[500][4000];
        try {
            for (;;)
                cache = new Object[] {cache, new int[8], new int[8]};
        } catch (OutOfMemoryError expected) {
            reserve = null;
        }
        full = true;
        insist(ready);
    }
}
