public class Main {
    static native void first();

    public static void main(String[] args) {
        System.loadLibrary("native");
        Scene.start("victim", Main::first);
        Scene.sleep(1500);
        Scene.ready();
    }
}
