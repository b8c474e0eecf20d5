/** For scenarios with no Java of their own: the arguments name the threads that call first and second. */
public class Main {
    static native void first();

    static native void second();

    public static void main(String[] names) {
        System.loadLibrary("native");
        Scene.start(names[0], () -> { Scene.sleep(100); first(); });
        if (names.length > 1)
            Scene.start(names[1], Main::second);
        Scene.ready();
    }
}
