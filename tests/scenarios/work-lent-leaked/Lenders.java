import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.*;
import org.apache.commons.pool2.*;
import org.apache.commons.pool2.impl.*;

/** Pools of two objects each, from several libraries. A borrower waits for at most `patience` ms. */
@SuppressWarnings("deprecation")
final class Lenders {
    interface Lender {
        AutoCloseable borrow() throws Exception;
    }

    /** Runs whenever the made-up database is asked for a connection. */
    static volatile Scene.Body onConnect = () -> {};

    static Lender open(String library, int patience) throws Exception {
        switch (library) {
        case "hikari": return hikari(patience);
        case "dbcp": return dbcp(patience);
        case "tomcat": return tomcat(patience);
        case "keyed": return keyed(patience);
        case "http4": return http4(patience);
        case "http5": return http5(patience);
        default: throw new IllegalArgumentException(library);
        }
    }

    /** Answers every call with nothing, or with another of its kind. */
    static <T> T madeUp(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(Lenders.class.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> {
            Class<?> result = method.getReturnType();
            switch (method.getName()) {
            case "equals": return self == args[0];
            case "hashCode": return System.identityHashCode(self);
            case "isClosed": case "isReadOnly": return false;
            case "getConnection": onConnect.run(); return madeUp(Connection.class);
            default: return result == boolean.class ? (Object) true : result == int.class ? (Object) 0 : null;
            }
        }));
    }

    static Lender hikari(int patience) {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(madeUp(DataSource.class));
        pool.setPoolName("orders");
        pool.setMaximumPoolSize(2);
        pool.setConnectionTimeout(patience);
        return pool::getConnection;
    }

    static Lender dbcp(int patience) {
        PoolableConnectionFactory factory = new PoolableConnectionFactory(madeUp(DataSource.class)::getConnection, null);
        GenericObjectPoolConfig<PoolableConnection> config = new GenericObjectPoolConfig<>();
        config.setJmxNamePrefix("orders");
        config.setMaxTotal(2);
        config.setMaxWaitMillis(patience);
        GenericObjectPool<PoolableConnection> pool = new GenericObjectPool<>(factory, config);
        factory.setPool(pool);
        return new PoolingDataSource<>(pool)::getConnection;
    }

    static Lender tomcat(int patience) {
        org.apache.tomcat.jdbc.pool.DataSource pool = new org.apache.tomcat.jdbc.pool.DataSource();
        pool.setDataSource(madeUp(DataSource.class));
        pool.setName("orders");
        pool.setInitialSize(0);
        pool.setMinIdle(0);
        pool.setMaxIdle(2);
        pool.setMaxActive(2);
        pool.setMaxWait(patience);
        return pool::getConnection;
    }

    /** Another key's object is lent and returned all the time. */
    static Lender keyed(int patience) {
        class Item implements AutoCloseable {
            KeyedObjectPool<String, Item> home;
            String key;

            public void close() throws Exception {
                home.returnObject(key, this);
            }
        }
        GenericKeyedObjectPool<String, Item> pool = new GenericKeyedObjectPool<>(new BaseKeyedPooledObjectFactory<String, Item>() {
            public Item create(String key) {
                Item item = new Item();
                item.key = key;
                return item;
            }

            public PooledObject<Item> wrap(Item item) {
                return new DefaultPooledObject<>(item);
            }
        });
        pool.setMaxTotalPerKey(2);
        Scene.start("other-key", () -> {
            for (;; Scene.sleep(50))
                pool.returnObject("other", pool.borrowObject("other"));
        });
        return () -> {
            Item item = pool.borrowObject("wanted", patience);
            item.home = pool;
            return item;
        };
    }

    /** The URL of a server whose replies have a short body. A client keeps its connection until it reads that. */
    static String webServer() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 50);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 1);
            exchange.getResponseBody().write('x');
            exchange.close();
        });
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }

    static Lender http4(int patience) throws Exception {
        String url = webServer();
        org.apache.http.impl.client.CloseableHttpClient client = org.apache.http.impl.client.HttpClients.custom()
            .setDefaultRequestConfig(org.apache.http.client.config.RequestConfig.custom().setConnectionRequestTimeout(patience).build())
            .setMaxConnPerRoute(2).build();
        return () -> client.execute(new org.apache.http.client.methods.HttpGet(url));
    }

    static Lender http5(int patience) throws Exception {
        String url = webServer();
        org.apache.hc.client5.http.impl.classic.CloseableHttpClient client = org.apache.hc.client5.http.impl.classic.HttpClients.custom()
            .setDefaultRequestConfig(org.apache.hc.client5.http.config.RequestConfig.custom()
                .setConnectionRequestTimeout(patience, TimeUnit.MILLISECONDS).build())
            .setConnectionManager(org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(2).build())
            .build();
        return () -> client.execute(new org.apache.hc.client5.http.classic.methods.HttpGet(url));
    }
}
