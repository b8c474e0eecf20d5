import java.io.IOException;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** With the argument "answers", the backend does. */
public class Main {
    public static void main(String[] args) throws Exception {
        Backend backend = new Backend(args.length > 0);
        Server server = new Server(new QueuedThreadPool(9, 2));
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        server.setHandler(new AbstractHandler() {
            @Override
            public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response) throws IOException {
                Thread.currentThread().setName("request-" + Thread.currentThread().getId());
                backend.call();
                base.setHandled(true);
            }
        });
        server.start();
        backend.startUsers(connector.getLocalPort());
        Scene.ready();
    }
}
