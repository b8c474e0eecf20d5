public class Main {
    static native void open();

    public static void main(String[] args) {
        System.loadLibrary("native");
        open();
        Scene.start("stopper", () -> { Scene.sleep(300); System.exit(0); });
        Scene.ready();
    }
}
