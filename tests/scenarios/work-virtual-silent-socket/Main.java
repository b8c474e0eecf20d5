import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.locks.ReentrantLock;

public class Main {
    static final ReentrantLock CONNECTION = new ReentrantLock();
    static Socket backend;

    static void forever(String name, Scene.Body body) {
        Thread.ofVirtual().name(name).start(() -> {
            try {
                for (;;)
                    body.run();
            } catch (Exception e) {
                System.out.println("HARMED " + name + ": " + e);
            }
        });
    }

    /** It allocates nothing, and takes the lock again at once, so it looks the same in every read. */
    static void readUnderLock(InputStream in, byte[] buffer) throws Exception {
        CONNECTION.lock();
        in.read(buffer); // @read
        CONNECTION.unlock();
    }

    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        InputStream in = new Socket(server.getInetAddress(), server.getLocalPort()).getInputStream();
        backend = server.accept();
        backend.setTcpNoDelay(true);
        if (args[0].equals("answers"))
            forever("backend", () -> {
                backend.getOutputStream().write(1);
                Scene.sleep(10);
            });

        byte[] buffer = new byte[1];
        forever("ticker", () -> Scene.sleep(5));
        forever("reader", () -> readUnderLock(in, buffer));
        while (!CONNECTION.isLocked())
            Scene.sleep(10);
        for (int i = 0; i < 3; i++)
            forever("client-" + i, () -> {
                CONNECTION.lock();
                CONNECTION.unlock();
                Scene.sleep(1);
            });
        Scene.ready();
    }
}
