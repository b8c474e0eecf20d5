import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicLong;
import org.sqlite.Function;

public class Main {
    static final AtomicLong statements = new AtomicLong();

    static Connection connect(String database) throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + database + "?journal_mode=WAL&busy_timeout=60000");
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
        statements.incrementAndGet();
    }

    static void repeat(String name, Connection connection, String sql) {
        Scene.start(name, () -> {
            for (;; Scene.sleep(1))
                execute(connection, sql);
        });
    }

    public static void main(String[] args) throws Exception {
        Connection shared = connect("load.db");
        execute(shared, "create table item (id integer primary key, body)");
        for (int i = 0; i < 4; i++) {
            repeat("writer-" + i, connect("load.db"), "replace into item values (random() % 5000, randomblob(200))");
            repeat("reader-" + i, shared, "select sum(length(body)) from item");

            // A slow function leaves a stack through SQLite that stands still long enough to be compared.
            Connection own = connect("slow-" + i + ".db");
            Function.create(own, "slow", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    Scene.sleep(5000);
                    result(1);
                }
            });
            repeat("caller-" + i, own, "select slow()");
        }
        System.out.println("READY");
        System.in.read();
        System.out.println("DONE " + statements);
    }
}
