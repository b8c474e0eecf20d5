public class Main {
    static final class Session {}

    static final Session SESSION = new Session();

    static native void lockEngine();

    static void query() {
        synchronized (SESSION) {
            lockEngine(); // @query
        }
    }

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
        } else {
            Scene.sleep(50);
            query();
        }
    }

    public static void main(String[] args) {
        System.loadLibrary("native");
        Scene.start("reporter", () -> {
            lockEngine();
            Thread.ofVirtual().name("querier").start(() -> descend(40)); // @start
            Scene.sleep(500);
            query();
        });
        Scene.ready();
    }
}
