import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.ServerSocketChannel;

public class Main {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        ServerSocket socket = new ServerSocket(0, 1, loopback);
        ServerSocketChannel channel = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0));
        DatagramSocket datagrams = new DatagramSocket(0, loopback);
        for (int i = 0; i < 3; i++) {
            Scene.start("socket-" + i, socket::accept);
            Scene.start("channel-" + i, channel::accept);
            Scene.start("datagram-" + i, () -> datagrams.receive(new DatagramPacket(new byte[1], 1)));
        }
        Scene.ready();
    }
}
