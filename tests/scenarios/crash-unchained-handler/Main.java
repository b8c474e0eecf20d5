public class Main {
    static int[] missing;

    static native void install();

    static int check() {
        return missing.length;
    }

    public static void main(String[] args) {
        System.loadLibrary("native");
        Scene.start("null-checker", () -> { Scene.sleep(500); install(); check(); });
        Scene.ready();
    }
}
