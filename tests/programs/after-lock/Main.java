public class Main {
    static native void holding();
    static native void nested();
    static native void jumping();
    static native void allocating();
    static native void allocatingOutside();
    static native void pushing();
    static native void entering();
    static native void jumpingDeep();
    static native void reentered();
    static native void switching();
    static native void handling();
    static native void lockOnly();
    static native void writeOnly();

    public static void main(String[] arguments) {
        System.loadLibrary("native");
        Scene.start("holding", Main::holding);
        Scene.start("nested", Main::nested);
        Scene.start("jumping", Main::jumping);
        Scene.start("allocating", Main::allocating);
        Scene.start("allocatingOutside", Main::allocatingOutside);
        Scene.start("pushing", Main::pushing);
        Scene.start("entering", Main::entering);
        Scene.start("jumpingDeep", Main::jumpingDeep);
        Scene.start("reentered", Main::reentered);
        Scene.start("switching", Main::switching);
        Scene.start("handling", Main::handling);
        Scene.start("returned", () -> { lockOnly(); writeOnly(); });
        Scene.ready();
    }
}
