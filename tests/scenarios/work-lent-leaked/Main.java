import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Arguments: what goes on, then the libraries whose pools it happens to. */
public class Main {
    static final List<AutoCloseable> leaked = new ArrayList<>();

    /** Reads from a peer that says nothing. */
    static void awaitReply(CountDownLatch asked) throws Exception {
        try (ServerSocket peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket socket = new Socket(peer.getInetAddress(), peer.getLocalPort())) {
            asked.countDown();
            socket.getInputStream().read();
        }
    }

    static void use(Lenders.Lender pool, Scene.Body work) throws Exception {
        try (AutoCloseable lent = pool.borrow()) {
            work.run();
        }
    }

    /** Threads that time out and come back. */
    static void startRequests(String prefix, Lenders.Lender pool, Scene.Body work) {
        for (int i = 1; i <= 4; i++)
            Scene.start(prefix + i, () -> {
                for (;;)
                    try {
                        use(pool, work);
                    } catch (Exception timedOut) {
                    }
            });
    }

    /** A thread that still has a variable with what it gave back, and holds nothing. */
    static void startBystander(Lenders.Lender pool) {
        Scene.start("bystander", () -> {
            AutoCloseable lent = pool.borrow();
            lent.close();
            Scene.meet();
            Scene.sleep(Long.MAX_VALUE);
        });
        Scene.meet();
    }

    static void stage(String shape, String library) throws Exception {
        Lenders.Lender pool = Lenders.open(library, shape.equals("nested") ? 600_000 : 300);
        CountDownLatch staged = new CountDownLatch(2);
        switch (shape) {
        case "busy":
            startRequests(library + "-", pool, () -> Scene.sleep(40));
            return;
        case "leaked":
            startBystander(pool);
            leaked.add(pool.borrow());
            leaked.add(pool.borrow());
            break;
        case "silent":
            startBystander(pool);
            for (int i = 1; i <= 2; i++)
                Scene.start("holder-" + i, () -> use(pool, () -> awaitReply(staged)));
            staged.await();
            break;
        case "nested":
            pool.borrow().close();
            for (int i = 1; i <= 2; i++)
                Scene.start("holder-" + i, () -> use(pool, () -> {
                    Scene.meet();
                    staged.countDown();
                    use(pool, () -> {});
                }));
            staged.await();
            break;
        case "connecting":
            Lenders.onConnect = () -> awaitReply(staged);
            for (int i = 1; i <= 2; i++)
                Scene.start("maker-" + i, () -> use(pool, () -> {}));
            staged.await();
            break;
        default:
            throw new IllegalArgumentException(shape);
        }
        startRequests("request-", pool, () -> {});
    }

    public static void main(String[] args) throws Exception {
        for (int i = 1; i < args.length; i++)
            stage(args[0], args[i]);
        Scene.ready();
    }
}
