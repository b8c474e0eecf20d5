/** Crashes in the way that its second argument names, two JNI calls deep. */
public class Crasher {
    static native void enter(String how);

    static native void crash(String how);

    static void callback(String how) {
        crash(how);
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        Thread worker = new Thread(() -> enter(args[1]), "crash \"test\" worker");
        worker.start();
        worker.join();
    }
}
