public class Main {
    static native void open();

    static native void useSlot();

    static native void useMutex();

    static synchronized void useMonitor() {
        Scene.sleep(5);
    }

    static void repeat(String name, int threads, Runnable turn) {
        for (int i = 0; i < threads; i++)
            Scene.start(name + i, () -> {
                for (;;)
                    turn.run();
            });
    }

    public static void main(String[] args) {
        System.loadLibrary("native");
        open();
        repeat("slot-", 40, () -> { useSlot(); Scene.sleep(1); });
        repeat("mutex-", 4, Main::useMutex);
        repeat("monitor-", 4, Main::useMonitor);
        Scene.ready();
    }
}
