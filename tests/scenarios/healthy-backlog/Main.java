import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

public class Main {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();

    static void serve() throws Exception {
        ServerSocket server = new ServerSocket(0, 50, HERE);
        int port = server.getLocalPort();
        for (int i = 0; i < 4; i++) {
            Socket client = new Socket(HERE, port);
            Scene.start("client-" + i, () -> client.getInputStream().read());
        }
        for (;;) server.accept().getInputStream().read();
    }

    public static void main(String[] args) {
        Scene.start("server", Main::serve);
        Scene.ready();
    }
}
