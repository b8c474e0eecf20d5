import java.io.IOException;
import java.net.*;
import java.util.concurrent.CountDownLatch;

/** What a web server's requests call, and the users who make them. */
final class Backend {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final int USERS = 12, REQUESTS = 1000;

    private final ServerSocket listener = new ServerSocket(0, 100, LOOPBACK);
    private final CountDownLatch called = new CountDownLatch(4);

    Backend(boolean answers) throws IOException {
        if (answers)
            Scene.start("backend", () -> {
                while (true)
                    try (Socket caller = listener.accept()) {
                        Scene.sleep(50);
                    }
            });
    }

    void call() throws IOException {
        try (Socket socket = new Socket(LOOPBACK, listener.getLocalPort())) {
            called.countDown();
            socket.getInputStream().read();
        }
    }

    /** Returns once the server has begun to serve them. */
    void startUsers(int port) throws InterruptedException {
        for (int i = 0; i < USERS; i++)
            Scene.start("user", () -> {
                for (int sent = 0; sent < REQUESTS; sent++)
                    try (Socket socket = new Socket(LOOPBACK, port)) {
                        socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes());
                        socket.getInputStream().readAllBytes();
                    }
            });
        called.await();
    }
}
