import jakarta.servlet.http.*;
import java.io.IOException;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** With the argument "answers", the backend does. */
public class Main {
    public static void main(String[] args) throws Exception {
        Backend backend = new Backend(args.length > 0);
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("minSpareThreads", "2");
        tomcat.getConnector().setProperty("maxThreads", "6");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                backend.call();
            }
        });
        context.addServletMappingDecoded("/", "shop");
        tomcat.start();
        backend.startUsers(tomcat.getConnector().getLocalPort());
        Scene.ready();
    }
}
