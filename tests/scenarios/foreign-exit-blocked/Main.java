/** Starts a native thread that attaches itself. The argument "stays" keeps it, and "serves" adds a server. */
public class Main {
    static native void startAttachedThread(boolean stays);

    public static void main(String[] args) {
        System.loadLibrary("native");
        startAttachedThread(java.util.Arrays.asList(args).contains("stays"));
        Scene.sleep(200);
        if (java.util.Arrays.asList(args).contains("serves"))
            Scene.start("server", () -> Scene.sleep(Long.MAX_VALUE));
        System.out.println("READY");
    }
}
