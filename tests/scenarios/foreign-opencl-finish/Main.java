/** It is ready once the device is. */
public class Main {
    static native void first();

    static native void second();

    public static void main(String[] args) {
        System.loadLibrary("native");
        Scene.start("renderer", Main::first);
        second();
        Scene.ready();
    }
}
