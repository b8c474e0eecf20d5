import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.*;
import java.util.concurrent.*;

public class Main {
    static final CountDownLatch connected = new CountDownLatch(2), handling = new CountDownLatch(1);
    static long handlerMillis;

    @ChannelHandler.Sharable
    static class Handler extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        public void channelActive(ChannelHandlerContext context) {
            connected.countDown();
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
            handling.countDown();
            Scene.sleep(handlerMillis);
            context.writeAndFlush(request.retain());
        }
    }

    static void ask(Socket socket) throws Exception {
        do socket.getOutputStream().write('?');
        while (socket.getInputStream().read() >= 0);
    }

    public static void main(String[] args) throws Exception {
        handlerMillis = Long.parseLong(args[0]);
        EventLoopGroup loop = new NioEventLoopGroup(1, (ThreadFactory) task -> new Thread(task, "event-loop"));
        Channel server = new ServerBootstrap().group(loop).channel(NioServerSocketChannel.class)
            .childHandler(new Handler()).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        InetSocketAddress address = (InetSocketAddress) server.localAddress();
        Socket first = new Socket(address.getAddress(), address.getPort());
        Socket second = new Socket(address.getAddress(), address.getPort());
        connected.await();
        loop.submit(() -> {}).sync();
        Scene.start("first", () -> ask(first));
        handling.await();
        Scene.start("second", () -> ask(second));
        Scene.ready();
    }
}
