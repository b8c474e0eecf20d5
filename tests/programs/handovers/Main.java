import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/** Threads that wake each other all the time, and so look stuck whenever one of them has no CPU. */
public class Main {
    static volatile long steps;

    /** The task wants the caller's monitor, but only after it has released the caller. */
    static void callWithMonitorHeld() throws Exception {
        Object monitor = new Object();
        ExecutorService executor = Executors.newSingleThreadExecutor();
        for (;;) {
            FutureTask<Long> task = new FutureTask<Long>(() -> steps++) {
                protected void done() {
                    synchronized (monitor) {
                        steps++;
                    }
                }
            };
            executor.submit(() -> steps++).get();
            synchronized (monitor) {
                executor.execute(task);
                task.get();
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 8; i++)
            Scene.start("caller-" + i, Main::callWithMonitorHeld);
        // On JDK 8, each safepoint makes the threads that change state take a SIGSEGV and wait in its handler.
        Scene.start("safepoints", () -> {
            for (;;)
                Thread.getAllStackTraces();
        });
        Scene.ready();
    }
}
