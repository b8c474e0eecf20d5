import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import java.util.concurrent.*;

public class Main {
    static final ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);

    static void joinBriefly(EventLoop loop) {
        CompletableFuture<Void> closed = new CompletableFuture<>();
        timer.schedule(() -> closed.complete(null), 100, TimeUnit.MILLISECONDS);
        loop.execute(() -> joinBriefly(loop));
        closed.join();
    }

    public static void main(String[] args) {
        for (EventLoop loop : new EventLoop[] {new NioEventLoopGroup(1).next(), new DefaultEventLoop()}) {
            loop.execute(() -> joinBriefly(loop));
            Scene.start("client", () -> { while (true) loop.submit(() -> {}).sync(); });
        }

        EventLoop idle = new DefaultEventLoop();
        idle.execute(() -> {});
        Scene.start("keep-alive", () -> idle.terminationFuture().sync());

        // A lazy task does not wake the loop.
        SingleThreadEventLoop lazy = (SingleThreadEventLoop) new NioEventLoopGroup(1).next();
        lazy.submit(() -> {}).syncUninterruptibly();
        Scene.sleep(200);
        lazy.lazyExecute(() -> {});

        EventLoop dedicated = new DefaultEventLoop();
        dedicated.execute(() -> {
            dedicated.schedule(() -> {}, 1, TimeUnit.DAYS);
            Scene.sleep(Long.MAX_VALUE);
        });
        Scene.ready();
    }
}
