public class Main {
    static native void holding();
    static native void nested();
    static native void jumping();
    static native void lockOnly();
    static native void writeOnly();

    public static void main(String[] arguments) {
        System.loadLibrary("native");
        Scene.start("holding", Main::holding);
        Scene.start("nested", Main::nested);
        Scene.start("jumping", Main::jumping);
        Scene.start("returned", () -> { lockOnly(); writeOnly(); });
        Scene.ready();
    }
}
