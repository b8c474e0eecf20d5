import java.io.*;

public class Main {
    static Object[] cache;
    static volatile Object reserve, scratch;
    static volatile boolean full;

    /** Tries again for as long as memory is short. */
    static void insist(Runnable task) {
        for (;;) {
            try {
                task.run();
                return;
            } catch (OutOfMemoryError again) {
                scratch = null;
            }
        }
    }

    static void query() {
        while (!full)
            Scene.sleep(10);
        for (;;)
            scratch = new byte[4096];
    }

    public static void main(String[] args) throws IOException {
        // Once the heap is full this thread may never get memory again, so announcing must need none.
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        byte[] ready = "READY\n".getBytes();
        out.write(ready, 0, 0);
        Runnable rest = () -> Scene.sleep(Long.MAX_VALUE), query = Main::query;
        Scene.start("query", () -> insist(query));
        Scene.sleep(100);
        reserve = new byte[500][4000];
        try {
            for (;;)
                cache = new Object[] {cache, new int[8], new int[8]};
        } catch (OutOfMemoryError expected) {
            reserve = null;
        }
        full = true;
        out.write(ready, 0, ready.length);
        insist(rest);
    }
}
