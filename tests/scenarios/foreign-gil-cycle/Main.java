/** With an argument, the scripts only compute. */
public class Main {
    static native void startPython();

    static native void runScript(String text);

    static native void holdGilAndCallBack();

    static void calledFromPython() {
        Scene.meet();
        synchronized (Main.class) {}
    }

    public static void main(String[] args) {
        System.loadLibrary("native");
        startPython();
        if (args.length > 0) {
            for (int i = 1; i <= 3; i++)
                Scene.start("script-" + i, () -> runScript("n = 0\nwhile True: n += 1"));
        } else {
            Scene.start("script", Main::holdGilAndCallBack);
            Scene.start("caller", () -> {
                synchronized (Main.class) {
                    Scene.meet();
                    runScript("pass");
                }
            });
        }
        Scene.ready();
    }
}
