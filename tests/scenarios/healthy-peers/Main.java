import java.io.FileInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

public class Main {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();
    static final List<Object> kept = new ArrayList<>();

    static Socket connect(ServerSocket server) throws Exception {
        Socket client = new Socket(HERE, server.getLocalPort());
        kept.add(client);
        return client;
    }

    static void sockets() throws Exception {
        ServerSocket server = new ServerSocket(0, 50, HERE);
        Socket asking = connect(server), served = server.accept();
        asking.getOutputStream().write('?');
        served.getInputStream().read();
        asking.setSoTimeout(3600000);
        Scene.start("asks", () -> asking.getInputStream().read());
        Scene.start("serves", () -> served.getInputStream().read());

        SocketChannel channel = SocketChannel.open(new InetSocketAddress(HERE, server.getLocalPort()));
        kept.add(server.accept());
        Scene.start("floods", () -> {
            for (;;) channel.write(ByteBuffer.allocate(1 << 16));
        });
        kept.add(server);
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        kept.add(pipe);
        Scene.start("own-pipe", () -> pipe.source().read(ByteBuffer.allocate(1)));

        Path fifo = Files.createTempDirectory("peers").resolve("fifo");
        new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor();
        kept.add(new ProcessBuilder("sh", "-c", "exec cat >" + fifo).start());
        FileInputStream input = new FileInputStream(fifo.toFile());
        Files.delete(fifo);
        Files.delete(fifo.getParent());
        Scene.start("fifo", input::read);
    }

    /** Its queue is never empty, and always as long. */
    static void busyServer() throws Exception {
        ServerSocket server = new ServerSocket(0, 50, HERE);
        for (int i = 0; i < 30; i++) connect(server);
        Scene.start("busy-server", () -> {
            for (;; Scene.sleep(50)) {
                new Socket(HERE, server.getLocalPort()).close();
                server.accept().close();
            }
        });
    }

    public static void main(String[] args) throws Exception {
        sockets();
        pipes();
        busyServer();
        Scene.ready();
    }
}
