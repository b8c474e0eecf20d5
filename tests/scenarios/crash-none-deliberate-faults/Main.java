public class Main {
    static volatile int[] missing;
    static volatile int sink;

    static native void install();

    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    public static void main(String[] args) {
        System.loadLibrary("native");
        install();
        Scene.start("null-checker", () -> {
            for (;;) {
                try {
                    sink = missing.length;
                } catch (NullPointerException expected) {
                    sink++;
                }
            }
        });
        Scene.start("overflower", () -> {
            for (;;) {
                try {
                    descend(0);
                } catch (StackOverflowError expected) {
                    sink++;
                }
            }
        });
        Scene.start("collector", () -> {
            for (;;) {
                System.gc();
                Scene.sleep(100);
            }
        });
        Scene.ready();
    }
}
