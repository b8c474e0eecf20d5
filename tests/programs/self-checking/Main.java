import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Each worker repeats one checked step. A line on stdin is answered, once all have gone on, with their counts. */
public class Main {
    static final Map<String, AtomicLong> STEPS = new TreeMap<>();
    static volatile Object sink;

    static native void open();

    static native void sendSignal();

    static native void takeSignals();

    static native void compute();

    static native void pollEvents();

    static native void awaitSignal();

    static native void receive();

    static native void nap();

    static native void writeBlock();

    static native void readBlock();

    static native void reloadLibrary();

    static void repeat(String name, long pauseMillis, Scene.Body step) {
        AtomicLong steps = new AtomicLong();
        STEPS.put(name, steps);
        Scene.start(name, () -> {
            for (;; steps.incrementAndGet()) {
                step.run();
                if (pauseMillis > 0)
                    Scene.sleep(pauseMillis);
            }
        });
    }

    static synchronized void contend() {
        Scene.sleep(1);
    }

    static void overflow() {
        overflow();
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        open();
        repeat("signal-taker", 0, Main::takeSignals);
        repeat("signal-sender", 0, Main::sendSignal);
        repeat("computer", 0, Main::compute);
        repeat("epoll", 0, Main::pollEvents);
        repeat("sigtimedwait", 0, Main::awaitSignal);
        repeat("recv", 0, Main::receive);
        repeat("nanosleep", 0, Main::nap);
        repeat("write", 0, Main::writeBlock);
        repeat("read", 10, Main::readBlock);
        Transfers transfers = new Transfers();
        AtomicInteger turn = new AtomicInteger();
        repeat("transfers", 10, () -> transfers.check(Transfers.CALLS[turn.getAndIncrement() % Transfers.CALLS.length]));
        repeat("dlopen", 2, Main::reloadLibrary);
        repeat("threads", 2, () -> Scene.start("short-lived", () -> sink = new byte[1 << 18]).join());
        repeat("collections", 200, System::gc);
        for (int i = 0; i < 3; i++)
            repeat("monitor-" + i, 1, Main::contend);
        repeat("overflows", 20, () -> {
            try {
                overflow();
            } catch (StackOverflowError expected) {
                sink = expected;
            }
        });

        System.out.println("READY");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String request; (request = requests.readLine()) != null;) {
            for (AtomicLong steps : STEPS.values())
                for (long before = steps.get(); steps.get() == before;)
                    Scene.sleep(1);
            System.out.println(request + STEPS);
        }
    }
}
