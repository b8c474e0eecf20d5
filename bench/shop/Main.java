import com.zaxxer.hikari.HikariDataSource;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

public class Main extends AbstractHandler {
    static final HikariDataSource pool = new HikariDataSource();

    @Override
    public void handle(String path, Request request, HttpServletRequest in, HttpServletResponse out) {
        request.setHandled(true);
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute("select pg_sleep(random() / 10)");
        } catch (SQLException e) {
            out.setStatus(503);
        }
    }

    public static void main(String[] args) throws Exception {
        pool.setJdbcUrl(args[0]);
        pool.setPoolName("orders");
        pool.getConnection().close();
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        server.setHandler(new Main());
        server.start();
        System.out.println("PORT " + server.getURI().getPort());
        if (args.length > 1 && args[1].equals("heartbeat"))
            Heartbeat.serve();
        Scene.ready();
    }
}
