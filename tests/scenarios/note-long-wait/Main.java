import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

public class Main {
    static void checkOut() {
        new CompletableFuture<String>().join();
    }

    public static void main(String[] args) throws Exception {
        Executors.newFixedThreadPool(1, task -> new Thread(task, "request")).execute(Main::checkOut);
        Scene.start("consumer", () -> new LinkedBlockingQueue<String>().take());
        Scene.start("acceptor", () -> new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept());
        System.out.println("READY");
    }
}
