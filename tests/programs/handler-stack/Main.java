public class Main {
    static native void handling();

    public static void main(String[] arguments) {
        System.loadLibrary("native");
        Scene.start("handling", Main::handling);
        Scene.ready();
    }
}
