import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.ReentrantLock;

/** Obeys its arguments and then the lines of its stdin. */
public class Main {
    private static final Object MONITOR = new Object();
    private static final List<Thread> threads = new ArrayList<>();

    static native void lockEngine();
    static native void unlockEngine();
    static native void crash();
    static native void crashAndStick();
    static native void abort();
    static native void crashUnhandled();
    static native void exitNatively();
    static native void leak();
    static native void enterJail();
    static native void exec();
    static native void compute();

    static void start(String name, Scene.Body body) {
        threads.add(Scene.start(name, () -> {
            try {
                body.run();
            } catch (InterruptedException released) {
                // That is how a hang ends.
            }
        }));
    }

    static void takeBoth(ReentrantLock first, ReentrantLock second) throws InterruptedException {
        first.lock();
        try {
            Scene.meet();
            second.lockInterruptibly();
            second.unlock();
        } finally {
            first.unlock();
        }
    }

    static void doze() throws InterruptedException {
        Scene.meet();
        new CountDownLatch(1).await();
    }

    static void descend(int depth) throws InterruptedException {
        if (depth == 0)
            new CountDownLatch(1).await();
        else
            descend(depth - 1);
    }

    static void spin() {
        while (!Thread.interrupted())
            continue;
    }

    static void queue(String name) {
        start(name, () -> { synchronized (MONITOR) { MONITOR.notify(); } });
    }

    static void obey(String command) throws InterruptedException {
        switch (command) {
        case "deadlock":
            ReentrantLock a = new ReentrantLock(), b = new ReentrantLock();
            start("left", () -> takeBoth(a, b));
            start("right", () -> takeBoth(b, a));
            break;
        case "stall":
            start("owner", () -> { synchronized (MONITOR) { doze(); } });
            Scene.meet();
            queue("waiter");
            break;
        case "queue":
            queue("latecomer");
            break;
        case "native-stall":
            start("owner", () -> { lockEngine(); try { doze(); } finally { unlockEngine(); } });
            Scene.meet();
            start("waiter", () -> { lockEngine(); unlockEngine(); });
            break;
        case "spin":
            start("owner", () -> { lockEngine(); Scene.meet(); spin(); unlockEngine(); });
            Scene.meet();
            start("waiter", () -> { lockEngine(); unlockEngine(); });
            break;
        case "compute":
            start("computer", Main::compute);
            break;
        case "future":
            start("asker", () -> new FutureTask<>(() -> 1).get());
            break;
        case "crowd":
            for (int i = 0; i < 300; i++)
                Scene.start("idle-" + i, () -> new CountDownLatch(1).await());
            break;
        case "deep":
            for (int i = 0; i < 100; i++)
                Scene.start("deep-" + i, () -> descend(4000));
            break;
        case "release":
            for (Thread thread : threads)
                thread.interrupt();
            for (Thread thread : threads)
                thread.join();
            threads.clear();
            System.out.println("RELEASED");
            break;
        case "crash":
            crash();
            break;
        case "stuck-crash":
            start("victim", Main::crashAndStick);
            break;
        case "abort":
            abort();
            break;
        case "unhandled-crash":
            crashUnhandled();
            break;
        case "native-exit":
            exitNatively();
            break;
        case "leak":
            leak();
            break;
        case "jail":
            enterJail();
            System.out.println("JAILED");
            break;
        case "exec":
            exec();
            break;
        case "exit":
            System.exit(3);
            break;
        default:
            throw new IllegalArgumentException(command);
        }
    }

    public static void main(String[] commands) throws Exception {
        System.loadLibrary("native");
        for (String command : commands)
            obey(command);
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;)
            obey(line);
        Scene.sleep(Long.MAX_VALUE);
    }
}
