import java.io.BufferedReader;
import java.io.InputStreamReader;

/** A line on stdin names a method. It runs in a thread of the same name, and "DOING" and the line are printed. */
public class Main {
    public static native void exit();

    public static native void exec();

    public static native void forkOften();

    public static native void crash();

    public static native void deadlock();

    public static native void corruptStack();

    public static native void corruptThreadList();

    static native void startBadlyNamed();

    public static void takeBadNames() {
        startBadlyNamed();
        Thread.currentThread().setName("java \u001b[2J\u009b1m \ud800 \0\n\"\\");
        deadlock();
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        for (int i = 0; i < 100; i++)
            Scene.start("idle-" + i, () -> Scene.sleep(Long.MAX_VALUE));
        System.out.println("READY");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null;) {
            java.lang.reflect.Method action = Main.class.getMethod(line);
            String announcement = "DOING " + line;
            Scene.start(line, () -> { System.out.println(announcement); action.invoke(null); });
        }
    }
}
